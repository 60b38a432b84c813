package demes

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// resolver follows the specification's rules of resolution and validation.
type resolver struct {
	modelkit.Reader
	graph
	spent int
}

func resolve(file *yamlfile.File) (*graph, error) {
	r := &resolver{Reader: modelkit.Reader{File: file}, graph: graph{byName: map[string]*deme{}}}
	top := r.record(file.Root, graphSchema, nil)
	if !r.requireKeys(file.Root, top, "time_units", "demes") {
		return nil, r.Err
	}
	r.generationTime = numberOr(top["generation_time"], 1)
	if strings.EqualFold(top["time_units"].Value, "generations") {
		r.Require(r.generationTime == 1, top["generation_time"], "generation_time must be 1 when time_units is generations")
	} else {
		r.Require(top["generation_time"] != nil, top["time_units"], "time_units of %q need a generation_time", top["time_units"].Value)
	}
	defaults := r.Record(top["defaults"], "deme", "epoch", "migration", "pulse")
	demeDefaults, epochDefaults := r.record(defaults["deme"], demeDefaultSchema, nil), r.record(defaults["epoch"], epochSchema, nil)
	migrationDefaults, pulseDefaults := r.record(defaults["migration"], migrationSchema, nil), r.record(defaults["pulse"], pulseSchema, nil)
	for _, node := range r.items(top["demes"]) {
		r.addDeme(node, r.record(node, demeSchema, demeDefaults), epochDefaults)
	}
	r.Require(len(r.demes) > 0, top["demes"], "a model needs at least one deme")
	for _, node := range r.items(top["migrations"]) {
		r.addMigrations(node, r.record(node, migrationSchema, migrationDefaults))
	}
	for _, node := range r.items(top["pulses"]) {
		r.addPulse(node, r.record(node, pulseSchema, pulseDefaults))
	}
	for _, d := range r.demes {
		r.checkImmigration(d)
	}
	if metadata := top["metadata"]; metadata != nil && r.Err == nil {
		r.readMetadata(metadata)
	}
	return &r.graph, r.Err
}

// readMetadata takes what Encode leaves there, and ignores the rest.
func (r *resolver) readMetadata(metadata *yaml.Node) {
	for pair := range slices.Chunk(metadata.Content, 2) {
		switch pair[0].Value {
		case "recombination_rate":
			r.recombination = number(pair[1])
		case "sampled_demes":
			for _, node := range r.items(pair[1]) {
				r.sampled = append(r.sampled, node.Value)
			}
		}
	}
}

func (r *resolver) requireKeys(node *yaml.Node, record modelkit.Record, keys ...string) bool {
	for _, key := range keys {
		r.Require(record[key] != nil, node, "%s is missing", key)
	}
	return r.Err == nil
}

func (g *graph) names() (names []string) {
	for _, d := range g.demes {
		names = append(names, d.name)
	}
	return names
}

// lookUp finds distinct demes among those read so far. It returns nil after a mistake.
func (r *resolver) lookUp(nodes ...*yaml.Node) (demes []*deme) {
	listed := map[*deme]bool{}
	for _, node := range nodes {
		d := r.byName[node.Value]
		if d == nil && r.Err == nil {
			r.Require(false, node, "no deme %s is listed above; %s", node.Value, yamlfile.Suggest(node.Value, r.names()))
		}
		if !r.Require(!listed[d], node, "%s is named twice here", node.Value) {
			return nil
		}
		demes, listed[d] = append(demes, d), true
	}
	return demes
}

// shares pairs sources that exist at a time with their proportions, and gives their sum.
func (r *resolver) shares(node *yaml.Node, sources []*deme, proportions *yaml.Node, time float64) (shares []share, total float64) {
	values := []float64{1}
	if proportions != nil || len(sources) != 1 {
		values = nil
		for _, item := range r.items(proportions) {
			values = append(values, number(item))
		}
	}
	if !r.Require(len(values) == len(sources), node, "%d demes need as many proportions, not %d", len(sources), len(values)) {
		return nil, 0
	}
	for i, source := range sources {
		r.Require(time < source.start && time >= source.end(), node, "%s does not exist at time %g", source.name, time)
		shares, total = append(shares, share{source, values[i]}), total+values[i]
	}
	return shares, total
}

func (r *resolver) addDeme(node *yaml.Node, record, epochDefaults modelkit.Record) {
	if !r.requireKeys(node, record, "name") {
		return
	}
	d := &deme{name: record["name"].Value, node: node, start: math.Inf(1)}
	r.Require(r.byName[d.name] == nil, node, "there is already a deme %s", d.name)
	ancestors := r.lookUp(r.items(record["ancestors"])...)
	if len(ancestors) == 1 && ancestors[0].end() > 0 {
		d.start = ancestors[0].end()
	}
	d.start = numberOr(record["start_time"], d.start)
	r.Require(ancestors == nil || !math.IsInf(d.start, 1), node, "%s needs the start_time at which it leaves its ancestors", d.name)
	r.Require(ancestors != nil || math.IsInf(d.start, 1), node, "%s has a start_time, so it needs ancestors", d.name)
	var total float64
	d.ancestry, total = r.shares(node, ancestors, record["proportions"], d.start)
	r.Require(ancestors == nil || math.Abs(total-1) <= tolerance, node, "the proportions of %s sum to %g, not 1", d.name, total)

	epochDefaults = r.record(r.Record(record["defaults"], "epoch")["epoch"], epochSchema, epochDefaults)
	if record["epochs"] == nil {
		r.addEpoch(d, node, epochDefaults, true)
	}
	epochs := r.items(record["epochs"])
	for i, item := range epochs {
		r.addEpoch(d, item, r.record(item, epochSchema, epochDefaults), i == len(epochs)-1)
	}
	if r.Require(d.epochs != nil, node, "%s needs at least one epoch", d.name) {
		r.demes, r.byName[d.name] = append(r.demes, d), d
	}
}

func (r *resolver) addEpoch(d *deme, node *yaml.Node, record modelkit.Record, last bool) {
	e := epoch{
		node: node, start: d.start, end: numberOr(record["end_time"], 0),
		selfing: numberOr(record["selfing_rate"], 0), cloning: numberOr(record["cloning_rate"], 0),
	}
	inherited := record["end_size"]
	if n := len(d.epochs); n > 0 {
		e.start, inherited = d.end(), d.epochs[n-1].endSize.node
	}
	startSize := cmp.Or(record["start_size"], inherited)
	endSize := cmp.Or(record["end_size"], startSize)
	r.Require(last || record["end_time"] != nil, node, "every epoch of %s but the last needs an end_time", d.name)
	r.Require(e.end < e.start, node, "this epoch of %s starts at %g, so its end_time must be smaller; list the oldest epoch first", d.name, e.start)
	if !r.Require(startSize != nil, node, "the first epoch of %s needs a start_size", d.name) {
		return
	}
	e.startSize, e.endSize = field{number(startSize), startSize}, field{number(endSize), endSize}
	unchanged := e.startSize.value == e.endSize.value
	switch {
	case record["size_function"] != nil:
		e.sizeFunction = record["size_function"].Value
	case unchanged:
		e.sizeFunction = "constant"
	default:
		e.sizeFunction = "exponential"
	}
	r.Require(e.sizeFunction != "constant" || unchanged, node, "a constant epoch needs equal start_size and end_size")
	r.Require(unchanged || !math.IsInf(e.start, 1), node, "the first epoch of %s has no start, so its size must be constant", d.name)
	d.epochs = append(d.epochs, e)
}

func (r *resolver) addMigrations(node *yaml.Node, record modelkit.Record) {
	source := record["source"]
	dest := record["dest"]
	symmetric := record["demes"] != nil
	oneWay := source != nil && dest != nil
	r.Require(oneWay && !symmetric || symmetric && cmp.Or(source, dest) == nil, node, "a migration needs either source and dest, or demes")
	if !r.requireKeys(node, record, "rate") {
		return
	}
	names := []*yaml.Node{source, dest}
	if symmetric {
		names = r.items(record["demes"])
	}
	demes := r.lookUp(names...)
	if !r.Require(len(demes) > 1, node, "a migration needs two or more demes") || !r.spend(len(demes)*len(demes), node) {
		return
	}
	for i, from := range demes {
		for j, into := range demes {
			if i == j || i > j && !symmetric {
				continue
			}
			oldest, latest := min(from.start, into.start), max(from.end(), into.end())
			m := migration{node, symmetric, from, numberOr(record["start_time"], oldest), numberOr(record["end_time"], latest), number(record["rate"])}
			r.Require(m.start <= oldest && m.end >= latest && oldest > latest, node, "%s and %s do not both exist throughout this migration", from.name, into.name)
			r.Require(m.start > m.end, node, "a migration's start_time is its older end, so it must be larger than its end_time")
			into.migrations = append(into.migrations, m)
		}
	}
}

// checkImmigration sweeps back through the times at which migrations into a deme change.
func (r *resolver) checkImmigration(d *deme) {
	type change struct {
		time, sign float64
		migration
	}
	var changes []change
	for _, m := range d.migrations {
		changes = append(changes, change{m.end, 1, m}, change{m.start, -1, m})
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.sign, b.sign)) })
	total, open := 0.0, map[*deme]float64{}
	for _, c := range changes {
		total += c.sign * c.rate
		open[c.source] += c.sign
		r.Require(open[c.source] <= 1, c.node, "two migrations from %s to %s overlap at time %g", c.source.name, d.name, c.time)
		r.Require(total <= 1+tolerance, c.node, "the rates into %s sum to %g at time %g; the most is 1", d.name, total, c.time)
	}
}

func (r *resolver) addPulse(node *yaml.Node, record modelkit.Record) {
	if !r.requireKeys(node, record, "sources", "dest", "time", "proportions") {
		return
	}
	demes := r.lookUp(append(r.items(record["sources"]), record["dest"])...)
	if !r.Require(len(demes) > 1, node, "a pulse needs at least one source") {
		return
	}
	dest, time := demes[len(demes)-1], number(record["time"])
	shares, total := r.shares(node, demes[:len(demes)-1], record["proportions"], time)
	r.Require(time <= dest.start && time > dest.end(), node, "%s does not exist just after time %g", dest.name, time)
	r.Require(total <= 1+tolerance, node, "the proportions sum to %g; the most is 1", total)
	r.pulses = append(r.pulses, pulse{dest, time, shares})
}
