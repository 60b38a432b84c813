// Package modelcheck asks whether data look like simulations of the history
// that was fitted to them.
//
// The genome is cut into long regions, and each is simulated again with its own
// pairs and mask. If the history is true, nothing tells a region's real version
// from its simulated ones, so a permutation test is exact whatever the linkage
// within regions and the haplotypes that pairs share. Fitting the history to
// the same data only makes it more lenient.
package modelcheck

import (
	"context"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/replica"
)

// Level is the p-value at or below which a curve fails.
const Level = 0.02

// Run compares data with simulations of a history and its genome, both read by the data's treatment.
// The result does not depend on the threads.
func Run(ctx context.Context, data *align.Dataset, history demography.Demography, seed uint64, threads int) (*Result, error) {
	return RunWith(ctx, replica.SimulateHere, data, history, seed, threads)
}

// RunWith is [Run] with a simulator that may work elsewhere.
func RunWith(
	ctx context.Context, simulate replica.Simulator, data *align.Dataset, history demography.Demography, seed uint64, threads int,
) (*Result, error) {
	s := newSample(data.OfTriples(), mixingRate(history))
	scales := newScales(s.data)
	tallies := make([]tally, 1+s.replicas(history.Genome.HasClasses()))
	summaries := make([][]float64, len(scales.all)) // by scale and data set
	for k := range summaries {
		summaries[k] = make([]float64, len(tallies))
	}
	measure := func(i int, data *align.Dataset) {
		tallies[i] = scales.count(data, s)
		for k, scale := range scales.all {
			summaries[k][i] = scale.summarise(data, s)
		}
	}
	measure(0, s.data)
	layout := replica.NewLayout(s.data)
	// Either there are many replicas, or each has many parts.
	outer, inner := threads, 1
	if len(tallies) == 2 {
		outer, inner = 1, threads
	}
	err := parallel.Each(ctx, outer, len(tallies)-1, func(i int) error {
		simulated, err := simulate(ctx, layout, replica.Request{Truth: history, Seed: sim.Seed(seed, i)}, inner)
		if err == nil {
			measure(1+i, simulated)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &Result{Status: Passed, P: 1, Regions: s.regions, Replicas: len(tallies) - 1, CalledSites: s.data.Counts().Called()}
	t := newTest(tallies, seed)
	for k, scale := range scales.all {
		curve := scale.curve(t)
		switch scale.statistic {
		case Spacing:
			curve.Barren = newSummary(summaries[k])
		case Windows:
			curve.Spread = newSummary(summaries[k])
		}
		r.Curves = append(r.Curves, curve)
		r.P = math.Min(r.P, curve.P)
		if curve.Failed() {
			r.Status = Failed
		}
	}
	return r, nil
}

// mixingRate is the recombination rate that sets the length of regions. Recombination does
// not end a class of rates or an identical stretch, so those need the longest regions.
func mixingRate(history demography.Demography) float64 {
	if g := history.Genome; g.HasClasses() || g.IdenticalShare > 0 || slices.Max(g.MutationField[:]) > 0 {
		return demography.MinRate
	}
	return history.RecombRate
}
