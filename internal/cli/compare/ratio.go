package compare

import (
	"context"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// tolerance ends a search when a step would add less than this to the log-likelihood.
const tolerance = 0.01

// statistic turns a data set into a likelihood ratio. It takes nothing from any
// other data set, so observed and simulated ratios are comparable even where
// the search misses a peak.
type statistic struct {
	null, alternative hypothesis
	// Both models are searched on one number of states, and their best points
	// scored on another. Each model lays out its own grid, and on a coarse one
	// the difference between their errors would blur the ratio.
	searchGrid, scoreGrid likelihood.Options
}

// newStatistic takes the null's full fit, and a history shaped like the alternative's.
func (t *Test) newStatistic(null *fit.Result, alternative demography.Demography) statistic {
	// A grid's error grows with the data, so small data can be searched on a coarser one.
	const coarse, fewEpochs, fewDifferences, fine = 16, 4, 1_000_000, 64
	s := statistic{t.null, t.alternative, t.Shared.Options, t.Shared.Options}
	states := max(null.States, t.Shared.StatesFor(alternative))
	s.searchGrid.States, s.scoreGrid.States = states, states
	if t.Shared.States != 0 || t.Shared.Grid == likelihood.GridPaper {
		return s
	}
	s.scoreGrid.States = min(max(2*states, fine), likelihood.MaxStates)
	refined := null.States > t.Shared.StatesFor(null.History)
	if !refined && max(len(null.History.Epochs), len(alternative.Epochs)) <= fewEpochs && null.Sites.Different <= fewDifferences {
		s.searchGrid.States = coarse
	}
	return s
}

// fits are the two models' best points on one data set.
type fits struct {
	null, alternative *fit.Result
	// nullScore and alternativeScore are log-likelihoods on the finer grid.
	nullScore, alternativeScore float64
}

// ratio is twice the gain in log-likelihood. The alternative holds the null, so
// it is never worse, whatever its search found.
func (f fits) ratio() float64 { return 2 * max(f.alternativeScore-f.nullScore, 0) }

// measure fits both models. The backend's evaluators are closed afterwards.
func (s statistic) measure(ctx context.Context, data *align.Dataset, backend fit.Backend, remember func(search.Objective) search.Objective) (f fits, err error) {
	backend, closeAll := closing(backend)
	defer closeAll()
	refit := func(h hypothesis, simpler *fit.Result) (*fit.Result, error) {
		settings := *h.settings
		settings.Options, settings.Optimizers.Auto.Tolerance = s.searchGrid, tolerance
		job := fit.Job{Settings: &settings, Model: h.model, Parameters: h.parameters, Data: data, Backend: backend, Remember: remember}
		return job.Refit(ctx, simpler)
	}
	if f.null, err = refit(s.null, nil); err != nil {
		return f, err
	}
	if f.alternative, err = refit(s.alternative, f.null); err != nil {
		return f, err
	}
	evaluator, err := backend(data.Blocks(), s.scoreGrid)
	if err != nil {
		return f, err
	}
	results, err := evaluator.Evaluate(ctx, []demography.Demography{f.null.MLEHistory, f.alternative.MLEHistory})
	if err == nil {
		f.nullScore, f.alternativeScore = numeric.Sum(results[0].PerBlock), numeric.Sum(results[1].PerBlock)
	}
	return f, err
}

// closing notes the evaluators that a backend makes, since a pool keeps their data until they are closed.
func closing(backend fit.Backend) (noting fit.Backend, closeAll func()) {
	var open []interface{ Close() }
	noting = func(blocks []align.Block, options likelihood.Options) (likelihood.Evaluator, error) {
		evaluator, err := backend(blocks, options)
		if closer, ok := evaluator.(interface{ Close() }); ok && err == nil {
			open = append(open, closer)
		}
		return evaluator, err
	}
	return noting, func() {
		for _, closer := range open {
			closer.Close()
		}
	}
}
