package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/search"
)

// parameter is a declared name. Its settings are read last, when its uses have shown its kind.
type parameter struct {
	modelkit.Parameter
	node, settings *yaml.Node
	used           bool
	// aloneAt is where it first stands by itself, which settles its kind.
	aloneAt *yaml.Node
}

var parameterName = regexp.MustCompile(`^[a-zA-Z]\w{0,99}$`)

// declare reads a mapping from names to settings, or a list of names and such mappings.
func (r *reader) declare(list *yaml.Node) {
	for _, item := range r.Items(list, maxParameters) {
		if item.Kind != yaml.MappingNode {
			r.addParameter(item, nil)
			continue
		}
		for _, entry := range r.Entries(item) {
			r.addParameter(entry.KeyNode, entry.Value)
		}
	}
}

func (r *reader) newName(node *yaml.Node) string {
	name := r.Text(node)
	_, taken := r.byName[strings.ToLower(name)]
	r.Require(parameterName.MatchString(name), node, "%q is not a parameter's name; use letters, digits and _, and list several as [a, b]", name)
	r.Require(!taken, node, "there is already a parameter %s", name)
	return name
}

func (r *reader) addParameter(node, settings *yaml.Node) {
	p := &parameter{node: node, settings: settings}
	p.Name = r.newName(node)
	r.Require(len(r.parameters) < maxParameters, node, "a model may have at most %d parameters", maxParameters)
	r.byName[strings.ToLower(p.Name)] = len(r.parameters)
	r.parameters = append(r.parameters, p)
}

// lookUp finds a declared parameter. Names must be declared, or a slip of the
// keyboard would quietly turn one shared parameter into two.
func (r *reader) lookUp(name string, node *yaml.Node) (index int, found bool) {
	index, found = r.byName[strings.ToLower(name)]
	if !found && r.Err == nil {
		var names []string
		for _, p := range r.parameters {
			names = append(names, p.Name)
		}
		r.Require(false, node, "%s is not listed under parameters; %s", name, yamlfile.Suggest(name, names))
	}
	return index, found
}

var kinds = []string{
	string(demography.Time), string(demography.CoalRate), string(demography.MigrationRate),
	string(demography.RecombRate), string(demography.Proportion), string(demography.Ratio),
}

func (r *reader) settle() (parameters []modelkit.Parameter) {
	for _, p := range r.parameters {
		r.Require(p.used, p.node, "%s is not used in the history; use it or remove it", p.Name)
		if s := p.settings; s != nil {
			r.Require(s.Kind != yaml.ScalarNode || s.Tag == "!!null", s, "write %s: {start: %s} or %[1]s: {fixed: %[2]s}", p.Name, s.Value)
		}
		settings := r.Record(p.settings, "start", "fixed", "bounds", "prior", "kind")
		if node := settings["kind"]; node != nil {
			kind := strings.ToLower(r.Text(node))
			r.Require(slices.Contains(kinds, kind), node, "unknown kind %q; %s", kind, yamlfile.Suggest(kind, kinds))
			r.Require(p.aloneAt == nil || kind == string(p.Kind), node, "%s is used as a %s, not a %s", p.Name, p.Kind, kind)
			p.Kind = demography.Kind(kind)
		}
		r.Require(p.Kind != "", p.node, "the formulas do not show what %s measures; write %[1]s: {kind: ratio}, or another of %s", p.Name, strings.Join(kinds, ", "))
		r.Require(settings["start"] == nil || settings["fixed"] == nil, p.node, "%s has a start and a fixed value; keep one", p.Name)
		if node := cmp.Or(settings["fixed"], settings["start"]); node != nil {
			p.Value = r.quantity(node, p.Parameter.Parameter)
			p.HasValue = true
			p.Fixed = settings["fixed"] != nil
		}
		if node := settings["bounds"]; node != nil {
			r.bound(&p.Parameter, node)
		}
		if node := settings["prior"]; node != nil {
			p.Prior = r.prior(p.Parameter.Parameter, node)
		}
		parameters = append(parameters, p.Parameter)
	}
	return parameters
}

func (r *reader) bound(p *modelkit.Parameter, node *yaml.Node) {
	ends := yamlfile.Items(node)
	if !r.Require(len(ends) == 2, node, "write bounds: [low, high], with a point for decimals") {
		return
	}
	// Sizes in rising order are rates in falling order.
	a, b := r.quantity(ends[0], p.Parameter), r.quantity(ends[1], p.Parameter)
	bound := search.Between(min(a, b), max(a, b))
	p.Bound = &bound
	r.Require(a != b, node, "the bounds of %s are equal; write fixed: %s", p.Name, ends[0].Value)
	r.Require(!p.HasValue || p.Value >= p.Bound.Low && p.Value <= p.Bound.High, node, "the value of %s is outside its bounds", p.Name)
}

// derive reads the quantities to report with the estimates.
func (r *reader) derive(node *yaml.Node) (derived []demography.Derived) {
	for _, entry := range r.Entries(node) {
		name, sum := r.newName(entry.KeyNode), r.formula(entry.Value)
		if sum.factors != nil { // a ratio is like a constant
			sum.names = slices.DeleteFunc(slices.Clone(sum.factors), func(i int) bool { return r.parameters[i].Kind == demography.Ratio })
			sum.terms = sum.names[:min(len(sum.names), 1)]
		}
		isSum := len(sum.terms) > 0 && len(sum.terms) == len(sum.names)
		if !r.Require(isSum, entry.Value, "%s must be a sum of parameters, such as a + b or (a + b) / 2, or a parameter times a ratio", name) {
			return nil
		}
		first := r.parameters[sum.terms[0]]
		for _, i := range sum.terms {
			p := r.parameters[i]
			r.Require(p.Kind == first.Kind, entry.Value, "%s is a %s, but %s is a %s", first.Name, first.Kind, p.Name, p.Kind)
		}
		derived = append(derived, demography.Derived{Parameter: demography.Parameter{Name: name, Kind: first.Kind}, Value: sum.value})
	}
	return derived
}
