package simulators

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// coalescent simulates data sets of one design, and summarises them.
type coalescent struct {
	design    summary.Design
	loci      int
	sites     int64
	tally     *summary.Tally
	simulator sim.Simulator
	reader    historyReader
	values    []float64 // to which the simulator was last reset
	linked    bool      // whether they have recombination
	source    rand.PCG
	random    *rand.Rand
	add       func(sim.Set, int)
}

func newCoalescent(request aml.Request) (aml.Simulator, error) {
	c := &coalescent{}
	c.random, c.add = rand.New(&c.source), c.addSites
	err := json.Unmarshal(request.Settings, &c.design)
	if err == nil {
		c.tally, err = c.design.Tally()
	}
	if err != nil {
		return nil, fmt.Errorf("malformed design: %w", err)
	}
	if !slices.Equal(c.tally.Names(), request.Summaries) ||
		slices.ContainsFunc(c.design.Loci, func(l summary.Locus) bool { return len(l.Callable) < 2 }) {
		return nil, errors.New("malformed design: it has an empty locus, or other summaries than were asked for")
	}
	c.loci, c.sites = c.design.Size()
	return c, nil
}

func (c *coalescent) Simulate(ctx context.Context, values []float64, seed uint64, summaries []float64) error {
	if len(values) == 0 || !(values[0] >= 1 && values[0] <= float64(c.loci)) {
		return errors.New("the values do not begin with a thinning that the loci allow")
	}
	if err := c.reset(values[1:]); err != nil {
		return err
	}
	c.tally.Reset()
	c.source.Seed(seed, 0)
	// The seed picks the first locus, so that each is as likely to be simulated.
	thinning := int(values[0])
	number, end := int(seed%uint64(thinning)), 0
	var sites int64
	for _, locus := range c.design.Loci {
		for end += locus.Copies; number < end; number += thinning {
			if err := errors.Join(ctx.Err(), c.addLocus(locus, sim.Seed(seed, number))); err != nil {
				return err
			}
			c.tally.EndLocus()
			sites += locus.Sites()
		}
	}
	if thinning > 1 {
		c.tally.StandFor(c.loci, float64(sites)/float64(c.sites))
	}
	c.tally.AppendValues(summaries[:0])
	return nil
}

func (c *coalescent) reset(values []float64) error {
	if len(values) > 0 && slices.Equal(values, c.values) {
		return nil
	}
	c.values = c.values[:0]
	history, err := c.reader.read(values)
	if err == nil {
		err = c.simulator.Reset(history, c.design.Haplotypes)
	}
	if err == nil {
		c.values, c.linked = append(c.values, values...), history.RecombRate > demography.MinRate
	}
	return err
}

// addLocus needs positions only if there are both gaps and recombination.
func (c *coalescent) addLocus(locus summary.Locus, seed uint64) error {
	if !c.linked || len(locus.Callable) == 2 {
		return c.simulator.Patterns(float64(locus.Sites()), seed, c.add)
	}
	passed := 0 // of the ends of stretches
	return c.simulator.Sites(float64(locus.Span()), seed, func(position float64, carriers sim.Set) {
		for passed < len(locus.Callable) && float64(locus.Callable[passed]) <= position {
			passed++
		}
		if passed%2 == 1 {
			c.addSites(carriers, 1)
		}
	})
}

func (c *coalescent) addSites(carriers sim.Set, sites int) {
	missing, unpolarised := c.design.Missing, c.design.Unpolarised
	if len(missing) == 0 && unpolarised == 0 {
		c.tally.Add(carriers, summary.Coverage{}, sites)
		return
	}
	for range sites {
		coverage := summary.Coverage{Unpolarised: unpolarised > 0 && c.random.Float64() < unpolarised}
		if len(missing) > 0 {
			coverage.Missing = missing[c.random.IntN(len(missing))]
		}
		c.tally.Add(carriers, coverage, 1)
	}
}
