package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search/auto"
)

// fewParameters is the most for which ascents from guesses can stand in for the whole search.
const fewParameters = 6

// Check refuses what Run would refuse at once, and returns the history at which a search starts.
func (j Job) Check() (demography.Demography, error) {
	f, err := j.prepare()
	if err != nil {
		return demography.Demography{}, err
	}
	return f.Model.Build(f.values(f.start())), nil
}

// Refit is the search alone, made cheap enough to repeat on many data sets. If
// simpler is a fit of a smaller model to the same data, parameters of the same
// name start from it. Unlike Run, Refit has no result if ctx ends.
func (j Job) Refit(ctx context.Context, simpler *Result) (*Result, error) {
	f, err := j.newFitter()
	if err != nil {
		return nil, err
	}
	starts := f.startsNear(simpler)
	feasible := false
	for _, start := range starts {
		_, invalid := f.Model.Resolve(f.values(start))
		feasible = feasible || invalid == nil
	}
	if len(f.free) > fewParameters || !feasible {
		err = f.search(ctx)
	} else {
		err = f.race(ctx, starts)
	}
	if err != nil {
		return nil, err
	}
	return f.result(), nil
}

func (f *fitter) race(ctx context.Context, starts [][]float64) error {
	optimum, err := auto.Climb(ctx, f.runStage, starts[0], f.Settings.Optimizers.Auto, starts[1:]...)
	if err != nil {
		return err
	}
	return f.follow(ctx, optimum)
}

// startsNear gives the usual start and, beside a simpler fit, one in which the
// other times are longer.
func (s *space) startsNear(simpler *Result) [][]float64 {
	const longer = 4
	if simpler == nil {
		return [][]float64{s.start()}
	}
	near, far := s.values(s.start()), s.values(s.start())
	for i, p := range s.parameters {
		if known, shared := simpler.Parameters[p.Name]; shared && !known.Fixed {
			near[i], far[i] = known.MLE, known.MLE
		} else if p.Kind == demography.Time {
			far[i] *= longer
		}
	}
	return [][]float64{s.point(near), s.point(far)}
}
