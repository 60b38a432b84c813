package compare

import (
	"context"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// tolerance ends a search when a step would add less than this to the log-likelihood. With classes a step
// is dear and the null's ratios are about 10, so it is coarser: that saves a quarter of the steps, and lowers a ratio by about 1.
const tolerance, classTolerance = 0.01, 0.1

// fewDifferences are data on which a ratio takes seconds.
const fewDifferences = 1_000_000

// statistic turns a data set into a likelihood ratio. It treats every data set
// alike, so observed and simulated ratios are comparable even where the search misses a peak.
type statistic struct {
	null, alternative hypothesis
	// Both models are searched on one number of states, and their best points
	// scored on another. Each model lays out its own grid, and on a coarse one
	// the difference between their errors would blur the ratio.
	searchGrid, scoreGrid likelihood.Options
}

// newStatistic takes the null's full fit, a history shaped like the alternative's, and the data.
func (t *Test) newStatistic(null *fit.Result, alternative demography.Demography, data *align.Dataset) statistic {
	// A grid's error grows with the data, so small data can be searched on a coarser one.
	const (
		coarse    = 16
		fine      = 64
		fewEpochs = 4
	)
	s := statistic{t.null, t.alternative, t.Shared.Options, t.Shared.Options}
	if null.Spectrum != nil { // ratios compare only under one weight
		s.null.options.SpectrumWeight, s.alternative.options.SpectrumWeight = null.Spectrum.Weight, null.Spectrum.Weight
	}
	if data.HoldsTriples() { // their usual grids cut like epochs alike, and so err alike
		return s
	}
	states := max(null.States, t.Shared.StatesFor(alternative))
	s.searchGrid.States, s.scoreGrid.States = states, states
	if t.Shared.States != 0 || t.Shared.Grid == likelihood.GridPaper {
		return s
	}
	s.scoreGrid.States = min(max(2*states, fine), likelihood.MaxStates)
	refined := null.States > t.Shared.StatesFor(null.History)
	if !refined && max(len(null.History.Epochs), len(alternative.Epochs)) <= fewEpochs && data.Counts().Different <= fewDifferences {
		s.searchGrid.States = coarse
	}
	return s
}

// withNuisances holds both models to the genome of the null's fit. Its classes keep
// one Ne, since classes of Ne raise the ratios of data without gene flow.
func (s statistic) withNuisances(null *fit.Result, data *align.Dataset) statistic {
	if null.Genome == nil {
		return s
	}
	genome := null.MLEHistory.Genome
	// The classes then spread the divergence as before. Ne scales only the part that is older than a split.
	genome.MutationSpread += genome.SizeSpread * (1 - shareApart(null.MLEHistory, data))
	genome.SizeSpread = 0
	s.null.options.Genome.Stated, s.alternative.options.Genome.Stated = genome, genome
	return s
}

// scored is a model's best point on one data set, and its log-likelihood on the finer grid.
type scored struct {
	*fit.Result
	logLikelihood float64
}

type fits struct{ null, alternative scored }

// ratio is twice the gain in what the searches maximise. The alternative holds the null, so
// it is never worse, whatever its search found.
func (f fits) ratio() float64 {
	gain := f.alternative.logLikelihood - f.null.logLikelihood
	return 2 * max(gain-(f.alternative.Penalty-f.null.Penalty), 0)
}

// measure fits both models.
func (s statistic) measure(
	ctx context.Context, data *align.Dataset, backend fit.Backend, remember func(search.Objective) search.Objective,
) (f fits, err error) {
	refit := func(h hypothesis, simpler *fit.Result) (*fit.Result, error) {
		opts := h.options
		opts.Grid = s.searchGrid
		opts.Search.Tolerance = tolerance
		if opts.Genome.Stated.HasClasses() {
			opts.Search.Tolerance = classTolerance
		}
		opts.Backend = backend
		opts.Remember = remember
		return fit.Refit(ctx, data, h.model, opts, simpler)
	}
	f.null.Result, err = refit(s.null, nil)
	if err != nil {
		return f, err
	}
	f.alternative.Result, err = refit(s.alternative, f.null.Result)
	if err != nil {
		return f, err
	}
	scoring := s.null.options
	scoring.Grid, scoring.Backend = s.scoreGrid, backend
	evaluator, err := fit.NewEvaluator(data, f.null.MLEHistory, scoring)
	if err != nil {
		return f, err
	}
	defer fit.Release(evaluator)
	results, err := evaluator.Evaluate(ctx, []demography.Demography{f.null.MLEHistory, f.alternative.MLEHistory})
	if err != nil {
		return f, err
	}
	f.null.logLikelihood, f.alternative.logLikelihood = results[0].Total(), results[1].Total()
	return f, nil
}
