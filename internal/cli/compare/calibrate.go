package compare

import (
	"context"
	"fmt"
	"iter"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/replica"
)

// These keep the simulations apart from each other, and from those of the null's own fit.
const seedStream, fieldStream = -1000, -1001

// simulation gives the ratio of the simulated data set with some index.
type simulation func(ctx context.Context, index, threads int) (float64, error)

func (j Job) simulator() replica.Simulator {
	if j.Backend.Simulator == nil {
		return replica.SimulateHere
	}
	return j.Backend.Simulator
}

func (j Job) simulatedRatio(
	ctx context.Context, layout *replica.Layout, s statistic, truth demography.Demography, index, threads int,
) (float64, error) {
	seed := sim.Seed(sim.Seed(j.Shared.Seed, seedStream), index)
	data, err := j.simulator()(ctx, layout, replica.Request{Truth: truth, Seed: seed}, threads)
	if err != nil {
		return 0, err
	}
	if _, unfit := fit.MeanTime(data); unfit != nil {
		return 0, nil //nolint:nilerr // very short data may come out without a difference, and so favour neither model
	}
	fitted, err := s.measure(ctx, data, j.Backend, nil)
	if err != nil {
		return 0, err
	}
	return fitted.ratio(), nil
}

// calibrate adds simulated ratios to r until it has enough. They are computed
// side by side, but journalled and counted in order, so that neither the
// result nor the moment of stopping depends on which finishes first.
func (j Job) calibrate(ctx context.Context, r *Result, simulate simulation) error {
	// The simulations start at the first that the journal lacks.
	next, stop := iter.Pull2(func(yield func(float64, error) bool) {
		most, _ := r.Plan()
		j.simulatedRatios(len(r.Simulated), most, simulate).All(ctx)(yield)
	})
	defer stop()
	for j.Observe(r); r.Stop == ""; j.Observe(r) {
		index := len(r.Simulated)
		ratio, err := j.Journal.Recall(fmt.Append(nil, "simulated ratio ", index), func() ([]float64, error) {
			ratio, err, _ := next() // r stops at the last simulation, if not sooner
			return []float64{ratio}, err
		})
		if err != nil {
			return fmt.Errorf("simulation %d: %w", index+1, err)
		}
		r.add(ratio[0])
	}
	return nil
}

// simulatedRatios are those of the simulations from first up to end.
func (j Job) simulatedRatios(first, end int, simulate simulation) parallel.Ordered[float64] {
	concurrency := j.Concurrency()
	threads := (parallel.Threads(j.Shared.Threads) + concurrency - 1) / concurrency
	return parallel.Ordered[float64]{
		Threads: concurrency, Jobs: end - first, JobsAhead: end, ValuesAhead: 1,
		Job: func(ctx context.Context, i int, send func(float64) error) error {
			ratio, err := simulate(ctx, first+i, threads)
			if err != nil {
				return err
			}
			return send(ratio)
		},
	}
}
