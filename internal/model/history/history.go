package history

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
)

// history reads the epochs and the events between them. It returns the last step.
func (r *reader) history(list *yaml.Node) (last *yaml.Node) {
	steps := r.Items(list, maxSteps)
	r.Require(len(steps) > 0, r.File.Root, "a model needs a history: a list of epochs from the present backwards")
	var start modelkit.Start
	for i, node := range steps {
		step := r.Record(node, "duration", "until", "coal_rate", "migration", "merge", "pulse")
		oldest := i == len(steps)-1
		if step["merge"] != nil || step["pulse"] != nil {
			r.Require(len(step) == 1, node, "a merge or pulse is an item of its own, between two epochs; start it with a dash")
			r.Require(i > 0, node, "the history starts with an epoch, not with a merge or pulse")
			r.Require(!oldest, node, "an epoch must follow, such as - coal_rate: ancestral_rate")
			r.merge(step["merge"])
			r.pulse(step["pulse"])
			continue
		}
		r.epoch(node, step, start)
		start, last = r.end(node, step, oldest), node
	}
	return last
}

// end reads when an epoch ends, which is when the next one starts.
func (r *reader) end(node *yaml.Node, step modelkit.Record, oldest bool) modelkit.Start {
	duration, until := step["duration"], step["until"]
	switch {
	case oldest:
		r.Require(duration == nil && until == nil, node, "the oldest epoch lasts for ever; remove its end, or add an epoch after it")
	case duration != nil && until == nil:
		length := r.number(duration, demography.Time)
		return func(params []float64, recent float64) float64 { return recent + length(params) }
	case r.Require(until != nil && duration == nil, node, "every epoch but the oldest needs one of duration and until"):
		time := r.number(until, demography.Time)
		if r.Err == nil && numberAndUnit.MatchString(until.Value) {
			r.Require(time(nil) >= r.reached, until, "%s is more recent than the end of an epoch above; list epochs from the present backwards", until.Value)
			r.reached = time(nil)
		}
		return func(params []float64, _ float64) float64 { return time(params) }
	}
	return nil
}

func (r *reader) epoch(node *yaml.Node, step modelkit.Record, start modelkit.Start) {
	if rates := step["coal_rate"]; rates != nil && rates.Kind == yaml.MappingNode {
		for _, entry := range r.Entries(rates) {
			r.setSize(entry.Value, r.population(entry.KeyNode.Value, entry.KeyNode))
		}
	} else if rates != nil {
		r.setSize(rates, r.living...)
	}
	immigration := map[string][]modelkit.Source{}
	for _, f := range r.flows(step["migration"], demography.MigrationRate) {
		immigration[f.into] = append(immigration[f.into], f.Source)
	}
	r.Check(node, r.timeline.Epoch(start, func(name string) modelkit.Conditions {
		r.Require(r.coalRates[name] != nil, node, "%s has no size yet; add coal_rate: {%[1]s: ...} to this epoch", name)
		r.sizes.enter(name)
		return modelkit.Conditions{CoalRate: r.coalRates[name], Immigration: immigration[name]}
	}))
}

// flow is genes moving, forwards in time, from a source into a population.
type flow struct {
	modelkit.Source
	into string
}

var arrow = regexp.MustCompile(`^(.+?)\s*(<->|->|<-)\s*(.+)$`)

func (r *reader) flows(node *yaml.Node, kind demography.Kind) (flows []flow) {
	const form = "write SOURCE -> RECIPIENT: value, with the arrow forwards in time"
	if node == nil || !r.Require(node.Kind == yaml.MappingNode, node, form) {
		return nil
	}
	for _, entry := range r.Entries(node) {
		key := entry.KeyNode
		parts := arrow.FindStringSubmatch(key.Value)
		if !r.Require(parts != nil, key, "%q has no arrow; "+form, key.Value) {
			return nil
		}
		left := r.population(parts[1], key)
		right := r.population(parts[3], key)
		amount := r.number(entry.Value, kind)
		r.Require(left != right, key, "%s cannot get genes from itself", left)
		r.Require(parts[2] != "<->" || kind == demography.MigrationRate, key, "a pulse goes one way; "+form)
		add := func(from, into string) {
			repeated := slices.ContainsFunc(flows, func(f flow) bool { return f.Population == from && f.into == into })
			r.Require(!repeated, key, "%s -> %s is given twice", from, into)
			flows = append(flows, flow{modelkit.Source{Population: from, Amount: amount}, into})
		}
		if parts[2] != "<-" {
			add(left, right)
		}
		if parts[2] != "->" {
			add(right, left)
		}
	}
	return flows
}

func (r *reader) pulse(node *yaml.Node) {
	flows := r.flows(node, demography.Proportion)
	var sources []modelkit.Source
	for _, f := range flows {
		r.Require(f.into == flows[0].into, node, "a pulse has one recipient; give %s and %s a pulse each, the more recent first", flows[0].into, f.into)
		sources = append(sources, f.Source)
	}
	if sources != nil {
		r.timeline.Draw(flows[0].into, sources, flows[0].into)
	}
}

// merge reads [A, B], which go on as A, or {ancestor: [A, B]}.
func (r *reader) merge(node *yaml.Node) {
	if node == nil || node.Kind != yaml.MappingNode {
		if members := r.members(node); members != nil {
			r.join(members, members[0])
		}
		return
	}
	for _, entry := range r.Entries(node) {
		members := r.members(entry.Value)
		if r.findLiving(entry.KeyNode.Value) < 0 {
			r.addPopulations(entry.KeyNode, 1)
		}
		r.join(members, r.population(entry.KeyNode.Value, entry.KeyNode))
	}
}

func (r *reader) members(list *yaml.Node) (names []string) {
	for _, node := range r.Items(list, maxNames) {
		name := r.population(r.Text(node), node)
		r.Require(!slices.Contains(names, name), node, "%s is listed twice", name)
		names = append(names, name)
	}
	r.Require(list == nil || len(names) > 1, list, "a merge lists two or more populations, as [A, B] or {ancestor: [A, B]}")
	return names
}

func (r *reader) join(members []string, ancestor string) {
	r.sizes.merge(members, ancestor)
	for _, name := range members {
		if name != ancestor {
			r.timeline.Draw(name, nil, ancestor)
			r.living = slices.DeleteFunc(r.living, func(living string) bool { return living == name })
			delete(r.coalRates, name)
		}
	}
}
