package history

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// numberAndUnit matches 0.001, 2e4 years and 1e-4 per generation.
var numberAndUnit = regexp.MustCompile(`(?i)^([-+]?[\d.]+(?:e[-+]?\d+)?)\s*([a-z][a-z ]*)?$`)

// number reads a constant or a formula, and learns the kinds of its parameters.
func (r *reader) number(node *yaml.Node, kind demography.Kind) modelkit.Number {
	place := demography.Parameter{Name: "the " + string(kind), Kind: kind}
	if numberAndUnit.MatchString(r.Text(node)) {
		return modelkit.Constant(r.quantity(node, place))
	}
	f := r.formula(node)
	if r.Err != nil {
		return nil
	}
	if len(f.names) == 0 {
		r.check(node, place, f.value(nil))
	}
	for _, i := range f.names {
		r.parameters[i].used = true
	}
	for _, i := range f.terms {
		switch p := r.parameters[i]; {
		case !strings.EqualFold(node.Value, p.Name):
			if p.Kind == "" {
				p.Kind = kind
			}
		case p.aloneAt == nil:
			p.Kind, p.aloneAt = kind, node
		default:
			r.Require(p.Kind == kind, node, "%s is a %s here but a %s on line %d; give one of them another name", p.Name, kind, p.Kind, p.aloneAt.Line)
		}
	}
	return f.value
}

var unitsOf = map[demography.Kind][]string{
	demography.Time:          {"generations", "years"},
	demography.CoalRate:      {"individuals"},
	demography.MigrationRate: {"per generation"},
	demography.RecombRate:    {"per generation"},
}

// quantity reads a value of p, which may carry a unit.
func (r *reader) quantity(node *yaml.Node, p demography.Parameter) float64 {
	parts := numberAndUnit.FindStringSubmatch(r.Text(node))
	if !r.Require(parts != nil, node, "%s needs a number such as 0.001 or 1e-3, not %q", p.Name, node.Value) {
		return 0
	}
	value, err := strconv.ParseFloat(parts[1], 64)
	r.Require(err == nil, node, "%q is not a number", parts[1])
	if unit := strings.ToLower(parts[2]); unit != "" {
		value = r.convert(node, value, unit, p.Kind)
	}
	r.check(node, p, value)
	return value
}

const unitAdvice = "a number may have a unit, as in 1000 generations or 25000 years"

func (r *reader) check(node *yaml.Node, p demography.Parameter, value float64) {
	r.Check(node, modelkit.CheckTyped(p, value, unitAdvice))
}

func (r *reader) convert(node *yaml.Node, value float64, unit string, kind demography.Kind) float64 {
	units := unitsOf[kind]
	if !r.Require(units != nil, node, "a %s has no unit", kind) {
		return 0
	}
	r.Require(r.scale.Mu != 0, node, "%s needs --mu, the mutation rate per site per generation", node.Value)
	switch singular := strings.TrimSuffix(unit, "s"); {
	case kind == demography.Time && singular == "generation":
		return value * r.scale.Mu
	case kind == demography.Time && singular == "year":
		r.Require(r.scale.GenerationTime != 0, node, "%s needs --generation-time", node.Value)
		return value * r.scale.Mu / r.scale.GenerationTime
	case kind == demography.CoalRate && singular == "individual":
		return 1 / (2 * value * r.scale.Mu)
	}
	r.Require(unit == units[0], node, "%q is not a unit of a %s; %s", unit, kind, yamlfile.Suggest(unit, units))
	return value / r.scale.Mu
}
