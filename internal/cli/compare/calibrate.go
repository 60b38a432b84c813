package compare

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/replica"
)

// seedStream keeps the simulations apart from those of the null's own fit.
const seedStream = -1000

// simulation gives the ratio of the simulated data set with some index.
type simulation func(ctx context.Context, index, threads int) (float64, error)

func (j Job) simulatedRatio(ctx context.Context, layout *replica.Layout, s statistic, truth demography.Demography, index, threads int) (float64, error) {
	data, err := layout.Simulate(ctx, replica.Request{Truth: truth, Seed: sim.Seed(sim.Seed(j.Shared.Seed, seedStream), index)}, threads)
	if err != nil {
		return 0, err
	}
	if _, unfit := fit.MeanTime(data); unfit != nil {
		return 0, nil //nolint:nilerr // very short data may come out without a difference, and so favour neither model
	}
	fitted, err := s.measure(ctx, data, j.Backend, nil)
	return fitted.ratio(), err
}

// calibrate adds simulated ratios to r until it has enough. They are computed
// side by side, but journalled and counted in order, so that neither the
// result nor the moment of stopping depends on which finishes first.
func (j Job) calibrate(ctx context.Context, r *Result, simulate simulation) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	var outcomes []chan outcome
	for j.Observe(r); r.Stop == ""; j.Observe(r) {
		index := len(r.Simulated)
		ratio, err := j.Journal.Recall(fmt.Append(nil, "simulated ratio ", index), func() ([]float64, error) {
			if outcomes == nil {
				outcomes = j.launch(ctx, &running, index, simulate)
			}
			select {
			case o := <-outcomes[index]:
				return []float64{o.ratio}, o.err
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		})
		if err != nil {
			return fmt.Errorf("simulation %d: %w", index+1, err)
		}
		r.add(ratio[0])
	}
	return nil
}

type outcome struct {
	ratio float64
	err   error
}

// launch starts on the simulations from first onwards, and returns a channel for each index.
func (j Job) launch(ctx context.Context, running *sync.WaitGroup, first int, simulate simulation) []chan outcome {
	outcomes := make([]chan outcome, j.Simulations)
	for i := range outcomes {
		outcomes[i] = make(chan outcome, 1)
	}
	abreast, threads := j.Abreast(), j.Shared.Threads
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	// The simulator runs in this process, however many workers do the fitting.
	threads = (threads + abreast - 1) / abreast
	running.Go(func() {
		_ = parallel.Each(ctx, abreast, len(outcomes)-first, func(i int) error { // its only error is the end of ctx
			ratio, err := simulate(ctx, first+i, threads)
			outcomes[first+i] <- outcome{ratio, err}
			return nil
		})
	})
	return outcomes
}
