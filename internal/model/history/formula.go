package history

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/model/modelkit"
)

// maxFormula is the longest formula, in bytes. It also bounds the nesting.
const maxFormula = 1000

// formula is arithmetic on parameters.
type formula struct {
	value modelkit.Number
	// names are the parameters in it. terms are those that are only added or
	// scaled by constants, and so measure the same thing as the whole.
	names, terms []int
	// factors is nil unless it is the product of two parameters.
	factors []int
}

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD: func(a, b float64) float64 { return a + b },
	token.SUB: func(a, b float64) float64 { return a - b },
	token.MUL: func(a, b float64) float64 { return a * b },
	token.QUO: func(a, b float64) float64 { return a / b },
}

var functions = map[string]func(float64) float64{"ln": math.Log, "exp": math.Exp}

var word = regexp.MustCompile(`\w+`)

func (r *reader) formula(node *yaml.Node) formula {
	text := r.Text(node)
	if !r.Require(len(text) <= maxFormula, node, "a formula may have at most %d characters", maxFormula) {
		return formula{}
	}
	// Names have no letter case, so one that Go reserves, such as range, can pass in capitals.
	tree, err := parser.ParseExpr(word.ReplaceAllStringFunc(text, func(name string) string {
		if token.IsKeyword(name) {
			return strings.ToUpper(name)
		}
		return name
	}))
	// Go would take the rest of a//2 for a comment.
	if err != nil || strings.Contains(text, "//") {
		tree = nil
	}
	return r.compile(tree, node)
}

func (r *reader) compile(tree ast.Expr, node *yaml.Node) formula {
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return r.compile(e.X, node)
	case *ast.BasicLit:
		if value, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return formula{value: modelkit.Constant(value)}
		}
	case *ast.Ident:
		if i, found := r.lookUp(e.Name, node); found {
			return formula{value: modelkit.ValueOf(i), names: []int{i}, terms: []int{i}}
		}
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && functions[name.Name] != nil && len(e.Args) == 1 {
			function, x := functions[name.Name], r.compile(e.Args[0], node)
			return formula{value: func(p []float64) float64 { return function(x.value(p)) }, names: x.names}
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return r.combine(e.Op, formula{value: modelkit.Constant(0)}, r.compile(e.X, node), node)
		}
	case *ast.BinaryExpr:
		if operators[e.Op] != nil {
			return r.combine(e.Op, r.compile(e.X, node), r.compile(e.Y, node), node)
		}
	}
	r.Require(false, node, "cannot read %q; write a number, a parameter, or a formula of them with + - * / ( ) ln exp", node.Value)
	return formula{value: modelkit.Constant(1)}
}

func (r *reader) combine(op token.Token, x, y formula, node *yaml.Node) formula {
	operator := operators[op]
	f := formula{value: func(p []float64) float64 { return operator(x.value(p), y.value(p)) }, names: slices.Concat(x.names, y.names)}
	if op == token.ADD || op == token.SUB || len(y.names) == 0 || op == token.MUL && len(x.names) == 0 {
		f.terms = slices.Concat(x.terms, y.terms)
	} else if op == token.MUL && len(f.names) == 2 && len(x.terms) == 1 && len(y.terms) == 1 {
		f.factors = f.names
	}
	r.Require(op != token.QUO || len(y.names) > 0 || y.value(nil) != 0, node, "%q divides by zero", node.Value)
	return f
}
