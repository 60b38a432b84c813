package amlrun

import (
	"context"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
)

// runner stands between the search, which knows only the free parameters, and
// the workers.
type runner struct {
	job     *Job
	workers aml.Runner
	// thinning is how many loci each simulated one stands for.
	thinning int
}

func (r *runner) Run(ctx context.Context, draws []aml.Draw) ([]float64, error) {
	complete := make([]aml.Draw, len(draws))
	var values []float64
	for i, draw := range draws {
		if i == 0 || !slices.Equal(draw.Values, draws[i-1].Values) {
			var err error
			values, err = r.workersValues(draw.Values, len(values))
			if err != nil {
				return nil, err
			}
		}
		complete[i] = aml.Draw{Values: values, Seed: draw.Seed}
	}
	return r.workers.Run(ctx, complete)
}

// workersValues are what the simulator takes, about size of them.
func (r *runner) workersValues(free []float64, size int) ([]float64, error) {
	j := r.job
	values := j.model.parameters.Values(free)
	if j.model.history == nil {
		return values, nil
	}
	history := j.model.history.Build(values)
	if err := history.Validate(); err != nil {
		return nil, fmt.Errorf("the bounds allow a history that cannot be simulated, at %s: %w", j.problem.Describe(free), err)
	}
	return simulators.AppendDraw(make([]float64, 0, size), history, r.thinning), nil
}

// checkSeeding refuses a program that ignores its seed, since a run with it
// could be neither repeated nor recovered after a fault.
func (r *runner) checkSeeding(ctx context.Context) error {
	const seeds, repeats = 2, 3
	var middle []float64
	for _, p := range r.job.problem.Parameters {
		middle = append(middle, p.FromUnit(0.5))
	}
	draws := make([]aml.Draw, seeds*repeats)
	for i := range draws {
		draws[i] = aml.Draw{Values: middle, Seed: uint64(i % seeds)}
	}
	summaries, err := r.Run(ctx, draws)
	if err != nil {
		return err
	}
	if first := summaries[:len(summaries)/repeats]; !slices.Equal(summaries, slices.Repeat(first, repeats)) {
		return fmt.Errorf("the program %s gave different answers to the same request; it must seed its random numbers afresh from each line's seed", r.job.Name())
	}
	return nil
}
