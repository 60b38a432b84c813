package demes

import (
	"maps"
	"math"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// maxItems limits each list, and the epochs, migrations and sources of a whole file.
const maxItems = 20_000

// tolerance is the specification's allowance for sums of proportions.
const tolerance = 1e-9

// check is the rule for one key's value.
type check func(r *resolver, node *yaml.Node)

// schema gives the keys of one kind of mapping, and their rules.
type schema map[string]check

var (
	epochSchema = schema{
		"end_time": finite, "start_size": positive, "end_size": positive,
		"size_function": sizeFunction, "selfing_rate": fraction, "cloning_rate": fraction,
	}
	migrationSchema = schema{
		"rate": fraction, "start_time": startTime, "end_time": finite, "source": name, "dest": name, "demes": listOf(name),
	}
	pulseSchema       = schema{"sources": listOf(name), "dest": name, "time": positive, "proportions": listOf(proportion)}
	demeDefaultSchema = schema{"description": text, "ancestors": listOf(name), "proportions": listOf(proportion), "start_time": startTime}
	demeSchema        = overlay(demeDefaultSchema, schema{"name": name, "epochs": listOf(nil), "defaults": mapping})
	graphSchema       = schema{
		"description": text, "doi": listOf(text), "metadata": mapping, "time_units": text, "generation_time": positive,
		"defaults": mapping, "demes": listOf(nil), "migrations": listOf(nil), "pulses": listOf(nil),
	}
)

var (
	finite     = numberThat("0 or more", func(x float64) bool { return x >= 0 && x <= math.MaxFloat64 })
	positive   = numberThat("above 0", func(x float64) bool { return x > 0 && x <= math.MaxFloat64 })
	startTime  = numberThat("above 0", func(x float64) bool { return x > 0 })
	fraction   = numberThat("from 0 to 1", func(x float64) bool { return x >= 0 && x <= 1 })
	proportion = numberThat("above 0 and at most 1", func(x float64) bool { return x > 0 && x <= 1 })
)

func numberThat(rule string, holds func(float64) bool) check {
	return func(r *resolver, node *yaml.Node) {
		quoted := node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
		r.Require(!quoted || node.Value == "Infinity", node, "in Demes a number has no quotes")
		r.Require(holds(number(node)), node, "expected a number that is %s, not %q", rule, node.Value)
	}
}

// number is NaN for a node that holds anything else.
func number(node *yaml.Node) float64 {
	if node.Value == "Infinity" {
		return math.Inf(1)
	}
	decimal := *node
	decimal.Value = yamlfile.Decimal(node.Value)
	value := math.NaN()
	if node.Kind != yaml.ScalarNode || decimal.Decode(&value) != nil {
		return math.NaN()
	}
	return value
}

func numberOr(node *yaml.Node, otherwise float64) float64 {
	if node == nil {
		return otherwise
	}
	return number(node)
}

func text(r *resolver, node *yaml.Node) {
	r.Require(node.Tag == "!!str", node, "expected some text")
}

func sizeFunction(r *resolver, node *yaml.Node) {
	known := []string{"constant", "exponential", "linear"}
	r.Require(slices.Contains(known, node.Value), node, "unknown size_function %q; %s", node.Value, yamlfile.Suggest(node.Value, known))
}

var identifier = regexp.MustCompile(`^[\pL\p{Nl}_][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}]*$`)

func name(r *resolver, node *yaml.Node) {
	r.Require(node.Tag == "!!str" && identifier.MatchString(node.Value), node, "expected a deme's name, of letters, digits and _, not %q", node.Value)
}

func mapping(r *resolver, node *yaml.Node) {
	r.Require(node.Kind == yaml.MappingNode, node, "expected lines of the form key: value")
}

func listOf(each check) check {
	return func(r *resolver, node *yaml.Node) {
		r.Require(node.Kind == yaml.SequenceNode, node, "expected a list, such as [a, b]")
		if each != nil {
			for _, item := range r.items(node) {
				each(r, item)
			}
		}
	}
}

// record reads a mapping by its schema, over some defaults.
func (r *resolver) record(node *yaml.Node, keys schema, defaults modelkit.Record) modelkit.Record {
	if node != nil {
		mapping(r, node)
	}
	known := slices.Sorted(maps.Keys(keys))
	record := r.Record(node, known...)
	for _, key := range known {
		if record[key] != nil {
			keys[key](r, record[key])
		}
	}
	return overlay(defaults, record)
}

// items lists a sequence, and counts it against the limit: YAML's aliases let a short file stand for a huge one.
func (r *resolver) items(list *yaml.Node) []*yaml.Node {
	items := r.Items(list, maxItems)
	if !r.spend(len(items), list) {
		return nil
	}
	return items
}

func (r *resolver) spend(items int, node *yaml.Node) bool {
	r.spent += items
	return r.Require(r.spent <= 10*maxItems, node, "the model has more than %d epochs, migrations and names in all", 10*maxItems)
}

func overlay[Map ~map[string]Value, Value any](under, over Map) Map {
	both := Map{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}
