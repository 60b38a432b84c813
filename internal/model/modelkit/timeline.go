package modelkit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
)

// Source is a population from which another gets genes, and the share or rate.
type Source struct {
	Population string
	Amount     Number
}

// Conditions are those of one population during one epoch.
type Conditions struct {
	CoalRate Number
	// Growth is nil for a constant size.
	Growth Number
	// Linear means that the size changes linearly, with that growth at the epoch's start.
	Linear      bool
	Immigration []Source
}

// Start gives the time at which an epoch starts, from the start of the more recent one.
type Start func(params []float64, recent float64) float64

// Timeline is built from the present backwards. It follows only the populations
// that can hold an ancestor of the sample, since each one makes the HMM dearer.
type Timeline struct {
	sampled []string
	epochs  []epoch
	// seen lists the last epoch's populations and then those that joined since.
	seen  []string
	ended map[string]bool
	draws []draw
}

type epoch struct {
	start       Start
	populations []string
	conditions  []Conditions
	// The draws that lead into the epoch move lineages among seen.
	seen  []string
	draws []draw
}

type draw struct {
	population, rest string
	sources          []Source
}

// NewTimeline starts at the present, with the sampled populations.
func NewTimeline(sampled []string) *Timeline {
	return &Timeline{sampled: sampled, seen: slices.Clone(sampled), ended: map[string]bool{}}
}

// Followed lists the populations that can hold lineages at the time reached.
func (t *Timeline) Followed() []string {
	return slices.DeleteFunc(slices.Clone(t.seen), func(name string) bool { return t.ended[name] })
}

func (t *Timeline) follow(name string) {
	delete(t.ended, name)
	if !slices.Contains(t.seen, name) {
		t.seen = append(t.seen, name)
	}
}

// Draw sends shares of a population's lineages to its sources, and the others
// to rest. In a pulse, rest is the population itself; otherwise it ends here.
func (t *Timeline) Draw(population string, sources []Source, rest string) {
	if !slices.Contains(t.Followed(), population) {
		return
	}
	t.ended[population] = true
	t.follow(rest)
	for _, source := range sources {
		t.follow(source.Population)
	}
	t.draws = append(t.draws, draw{population, rest, sources})
}

// Epoch adds an epoch. It asks for the conditions of each population it follows.
func (t *Timeline) Epoch(start Start, conditionsOf func(population string) Conditions) error {
	if len(t.epochs) == demography.MaxEpochs {
		return fmt.Errorf("a model may have at most %d epochs", demography.MaxEpochs)
	}
	found := map[string]Conditions{}
	for followed := t.Followed(); len(found) < len(followed); followed = t.Followed() {
		if len(followed) > demography.MaxPopulations {
			return fmt.Errorf("the sample's ancestors can be in %s at once, but the limit is %d populations",
				strings.Join(followed, ", "), demography.MaxPopulations)
		}
		for _, name := range followed {
			if _, done := found[name]; !done {
				found[name] = conditionsOf(name)
				for _, source := range found[name].Immigration {
					t.follow(source.Population)
				}
			}
		}
	}
	e := epoch{start: start, populations: t.Followed(), seen: t.seen, draws: t.draws}
	for _, name := range e.populations {
		e.conditions = append(e.conditions, found[name])
	}
	t.epochs = append(t.epochs, e)
	t.seen = t.Followed()
	t.ended = map[string]bool{}
	t.draws = nil
	return nil
}

// Template ends the timeline with its latest epoch, which lasts for ever.
func (t *Timeline) Template(parameters []Parameter, recombRate Number) (*Template, error) {
	if last := t.epochs[len(t.epochs)-1]; !last.connected() {
		return nil, fmt.Errorf("lineages in %s may never find a common ancestor; merge these populations, or join them by migration that lasts for ever",
			strings.Join(last.populations, ", "))
	}
	model := &demography.Model{Populations: t.sampled, Build: func(params []float64) demography.Demography {
		d := demography.Demography{RecombRate: recombRate(params), Epochs: make([]demography.Epoch, len(t.epochs))}
		for i := range t.epochs {
			d.Epochs[i] = t.epochs[i].build(params)
			if i > 0 {
				recent := &d.Epochs[i-1]
				d.Epochs[i].Start = t.epochs[i].start(params, recent.Start)
				d.Epochs[i].Origins = t.epochs[i].origins(params, recent.Populations())
			}
		}
		return d
	}}
	for _, p := range parameters {
		model.Parameters = append(model.Parameters, p.Parameter)
	}
	return &Template{Model: model, Parameters: parameters}, nil
}

// connected reports whether migration can take every lineage to one population.
func (e *epoch) connected() bool {
	return slices.ContainsFunc(e.populations, func(meeting string) bool {
		reach := map[string]bool{meeting: true}
		for range e.populations {
			for i, name := range e.populations {
				if slices.ContainsFunc(e.conditions[i].Immigration, func(s Source) bool { return reach[s.Population] }) {
					reach[name] = true
				}
			}
		}
		return len(reach) == len(e.populations)
	})
}

func (e *epoch) build(params []float64) demography.Epoch {
	n := len(e.populations)
	built := demography.Epoch{CoalRates: make([]float64, n)}
	for i, c := range e.conditions {
		built.CoalRates[i] = c.CoalRate(params)
		if c.Growth != nil {
			if built.GrowthRates == nil {
				built.GrowthRates = make([]float64, n)
			}
			built.GrowthRates[i] = c.Growth(params)
			built.Linear[i] = c.Linear
		}
		for _, source := range c.Immigration {
			if built.Migration == nil {
				built.Migration = zeros(n, n)
			}
			// Backwards in time, a lineage moves to where the genes came from.
			built.Migration[i][slices.Index(e.populations, source.Population)] = source.Amount(params)
		}
	}
	return built
}

func (e *epoch) origins(params []float64, recent int) [][]float64 {
	if n := len(e.populations); n == 1 || n == recent && e.draws == nil {
		return nil
	}
	origins := zeros(recent, len(e.populations))
	for from, row := range origins {
		shares := map[string]float64{e.seen[from]: 1}
		for _, d := range e.draws {
			moving, left := shares[d.population], 1.0
			shares[d.population] = 0
			for _, source := range d.sources {
				share := source.Amount(params)
				shares[source.Population] += moving * share
				left -= share
			}
			if left > -1e-9 { // Rounding is forgiven; more than the whole is left for Validate.
				left = max(left, 0)
			}
			shares[d.rest] += moving * left
		}
		for to, name := range e.populations {
			row[to] = min(shares[name], 1)
		}
	}
	return origins
}

func zeros(rows, columns int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*columns), columns))
}
