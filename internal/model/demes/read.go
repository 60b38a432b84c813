package demes

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// GrowthNote begins the note of a model with growth.
const GrowthNote = "the likelihood approximates growth"

// Holds reports whether a file is meant as Demes.
func Holds(file *yamlfile.File) bool {
	entries, _ := file.Entries(file.Root) // whichever reader gets the file reports the error
	return slices.ContainsFunc(entries, func(e yamlfile.Entry) bool { return e.Key == "demes" || e.Key == "time_units" })
}

// Read turns a Demes file into a model, which the caller names. Each number of
// the file that bears on the sampled demes becomes a fixed parameter; only
// recomb_rate, which Demes lacks, is free. Without names, the sampled demes are
// those that Encode recorded, or else all that live at present.
func Read(file *yamlfile.File, sampled []string, mu float64) (*modelkit.Template, error) {
	g, err := resolve(file)
	if err != nil {
		return nil, err
	}
	if mu == 0 {
		return nil, fmt.Errorf("%s: a Demes model counts individuals and generations, so it needs --mu, the mutation rate per site per generation", file.Path)
	}
	sampled, err = g.sample(sampled)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	c := &converter{
		Reader: modelkit.Reader{File: file}, graph: g, mu: mu,
		timeline: modelkit.NewTimeline(sampled), parameters: parameters{indices: map[any]int{}, sizes: map[*deme][]int{}},
	}
	for time := 0.0; c.Err == nil && !math.IsInf(time, 1); time = c.nextEvent(time) {
		c.applyEvents(time)
		c.addEpoch(time)
	}
	if c.Err != nil {
		return nil, c.Err
	}
	recombRate := c.recombRate()
	template, err := c.timeline.Template(c.finish(), recombRate)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	template.TimesAreOrdered = true
	template.Model.Neighbours = c.neighbours(g.demes)
	if c.growing != nil {
		template.Model.Notes = []string{fmt.Sprintf(GrowthNote+" in %s by %d constant steps in each epoch",
			strings.Join(c.growing, ", "), demography.GrowthSteps)}
	}
	return template, nil
}

func (g *graph) sample(names []string) ([]string, error) {
	var living []string
	for _, d := range g.demes {
		if d.end() == 0 {
			living = append(living, d.name)
		}
	}
	if living == nil {
		return nil, errors.New("no deme lives at time 0, and ancient samples are not supported")
	}
	if len(names) == 0 && g.sampled != nil {
		names, err := g.sample(g.sampled)
		if err != nil {
			return nil, fmt.Errorf("sampled_demes in the metadata: %w", err)
		}
		return names, nil
	} else if len(names) == 0 {
		names = living
	}
	if len(names) > demography.MaxPopulations {
		return nil, fmt.Errorf("at most %d demes can be sampled; choose among %s with the option demes", demography.MaxPopulations, strings.Join(living, ", "))
	}
	for i, name := range names {
		switch d := g.byName[name]; {
		case d == nil:
			return nil, fmt.Errorf("there is no deme %q to sample; %s", name, yamlfile.Suggest(name, living))
		case d.end() > 0:
			return nil, fmt.Errorf("%s ends at time %g, and ancient samples are not supported", name, d.end())
		case slices.Contains(names[:i], name):
			return nil, fmt.Errorf("%s is sampled twice", name)
		}
	}
	return names, nil
}

// converter walks a graph from the present backwards.
type converter struct {
	modelkit.Reader
	*graph
	parameters
	mu       float64
	timeline *modelkit.Timeline
	growing  []string
}

func (c *converter) follows(d *deme) bool { return slices.Contains(c.timeline.Followed(), d.name) }

// epochAt is the epoch that runs back from a time at which the deme exists.
func (d *deme) epochAt(time float64) *epoch {
	return &d.epochs[slices.IndexFunc(d.epochs, func(e epoch) bool { return e.end <= time })]
}

// nextEvent is the next older time at which something happens to a followed
// deme. It names that time's parameter after the weightiest such event.
func (c *converter) nextEvent(after float64) float64 {
	next, stem := math.Inf(1), ""
	consider := func(time float64, event string, d *deme) {
		if time > after && time < next {
			next, stem = time, event+"_time_"+d.name
		}
	}
	followed := c.timeline.Followed()
	for _, name := range followed {
		consider(c.byName[name].start, "start", c.byName[name])
	}
	for _, p := range c.pulses {
		if slices.Contains(followed, p.dest.name) {
			consider(p.time, "pulse", p.dest)
		}
	}
	for _, name := range followed {
		d := c.byName[name]
		consider(d.epochAt(after).start, "size", d)
		for _, m := range d.migrations {
			consider(m.end, "migration", d)
			consider(m.start, "migration", d)
		}
	}
	if stem != "" {
		c.time(next)
		c.list[c.indices[next]].Name = stem
	}
	return next
}

// applyEvents undoes what happens at a time: the pulses from last to first, then the births of demes.
func (c *converter) applyEvents(time float64) {
	for _, p := range slices.Backward(c.pulses) {
		if p.time == time && c.follows(p.dest) {
			c.timeline.Draw(p.dest.name, c.sources(p.dest, p.shares), p.dest.name)
		}
	}
	// An ancestor is older than its descendant's start, so one pass is enough.
	for _, name := range c.timeline.Followed() {
		if d := c.byName[name]; d.start == time {
			last := len(d.ancestry) - 1
			c.timeline.Draw(name, c.sources(d, d.ancestry[:last]), d.ancestry[last].source.name)
		}
	}
}

func (c *converter) sources(into *deme, shares []share) (sources []modelkit.Source) {
	for i := range shares {
		s := &shares[i]
		amount := c.fixed(s, "proportion_"+s.source.name+"_to_"+into.name, demography.Proportion, s.proportion)
		sources = append(sources, modelkit.Source{Population: s.source.name, Amount: amount})
	}
	return sources
}

func (c *converter) addEpoch(time float64) {
	start := c.time(time)
	err := c.timeline.Epoch(func(params []float64, _ float64) float64 { return start(params) }, func(name string) modelkit.Conditions {
		d := c.byName[name]
		conditions := c.size(d, d.epochAt(time), start)
		for _, m := range d.migrations {
			if m.end <= time && time < m.start {
				stem := "migration_rate_" + m.source.name + "_to_" + name
				if m.symmetric {
					stem = "migration_rate_" + name + "_" + m.source.name
				}
				rate := c.fixed(m.node, stem, demography.MigrationRate, m.rate/c.mu)
				conditions.Immigration = append(conditions.Immigration, modelkit.Source{Population: m.source.name, Amount: rate})
			}
		}
		return conditions
	})
	if err != nil && c.Err == nil {
		c.Err = fmt.Errorf("%s: at time %g: %w", c.File.Path, time, err)
	}
}

// size gives a deme's coalescence rate at a time within one of its epochs, and its growth.
func (c *converter) size(d *deme, e *epoch, time modelkit.Number) modelkit.Conditions {
	c.Require(e.selfing == 0, e.node, "%s has a selfing_rate, which cannot be represented", d.name)
	c.Require(e.cloning == 0, e.node, "%s has a cloning_rate, which cannot be represented", d.name)
	if e.startSize.value == e.endSize.value {
		// A size that the next older epoch hands down is one parameter in both.
		c.share(sizeKey{d, e.startSize.node}, sizeKey{d, e.endSize.node})
		return modelkit.Conditions{CoalRate: c.coalRate(d, e.startSize)}
	}
	if !slices.Contains(c.growing, d.name) {
		c.growing = append(c.growing, d.name)
	}
	change := sizeChange{
		recentRate: c.coalRate(d, e.endSize), oldRate: c.coalRate(d, e.startSize),
		recentTime: c.time(e.end), oldTime: c.time(e.start),
	}
	if e.sizeFunction == "linear" {
		return change.linear(time)
	}
	return change.exponential(time)
}

// sizeKey keeps apart the demes that take their size from one default.
type sizeKey struct {
	deme *deme
	node *yaml.Node
}

func (c *converter) coalRate(d *deme, size field) modelkit.Number {
	return c.fixedSize(sizeKey{d, size.node}, 1/(2*size.value*c.mu))
}

// time makes one parameter of all the events at one time, so that they move together.
func (c *converter) time(time float64) modelkit.Number {
	if time == 0 {
		return modelkit.Constant(0)
	}
	return c.fixed(time, "time", demography.Time, time/c.generationTime*c.mu)
}

func (c *converter) recombRate() modelkit.Number {
	p := modelkit.Parameter{Parameter: demography.Parameter{Name: "recomb_rate", Kind: demography.RecombRate}}
	if rate := c.recombination / c.mu; p.Check(rate) == nil {
		p.Value, p.HasValue = rate, true
	}
	c.list = append(c.list, p)
	return modelkit.ValueOf(len(c.list) - 1)
}
