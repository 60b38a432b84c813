package fit

import (
	"context"
	"errors"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// The stages that follow the search, as [Round] and [Unfinished] name them.
const (
	StageCleanSplit = "clean split"
	StageGenome     = "nuisances"
	StageCurvature  = "curvature"
	StageGrid       = "grid check"
	StageCorrection = "replicas"
	StageIntervals  = "intervals"
	StageBootstrap  = "bootstrap"
	StageCheck      = "model check"
	StageProfile    = "profile"
	StagePosterior  = "posterior"
	StageLikelihood = "log-likelihood"
)

// Run fits a model to data. If ctx ends, or a stage after the search fails, it
// returns what is finished and no error, so ask the result whether it has
// [Result.Converged]. Only if no point has been scored by then is there an error, which wraps
// that of ctx; or if pairs with drawn phase cannot be corrected, which is a [DrawnPhaseError]. To limit the time, give ctx a deadline, which Run may outlast by 10 s.
func Run(ctx context.Context, data *align.Dataset, model *demography.Model, opts Options) (*Result, error) {
	p, err := newProblem(data, model, opts)
	if err != nil {
		return nil, err
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	p = p.squeezed()
	defer p.close()
	if p, err = p.weighed(ctx); err != nil {
		return nil, err
	}
	r, err := p.run(ctx)
	p.close() // frees memory for the last pass
	return p.onExactMasks(ctx, r).withoutUnused(), err
}

func (p *problem) run(ctx context.Context) (*Result, error) {
	mle, err := p.search(ctx)
	if err != nil {
		return p.stoppedSearch(ctx, mle, err)
	}
	if mle, err = p.preferUnmixed(ctx, mle); err != nil {
		return p.newResult(mle).stoppedIn(ctx, StageCleanSplit, err), nil
	}

	enlarged, best, err := p.fitNuisances(ctx, mle)
	if err != nil {
		return p.newResult(mle).stoppedIn(ctx, StageGenome, err), nil
	}
	defer enlarged.close()
	if best.nuisances != nil { // mixing may only have stood in for them
		best, err = enlarged.preferUnmixed(ctx, best)
	}
	if err == nil {
		best, err = enlarged.withUncollapsed(ctx, best)
	}
	if err != nil {
		return enlarged.newResult(best).stoppedIn(ctx, StageGenome, err), nil
	}
	return enlarged.infer(ctx, best)
}

// infer does all that follows the maximum.
func (p *problem) infer(ctx context.Context, mle maximum) (*Result, error) {
	peak, err := p.measureCurvature(ctx, mle, nil)
	if err != nil {
		return p.newResult(mle).stoppedIn(ctx, StageCurvature, err), nil
	}

	grid, err := p.refineGrid(ctx, peak)
	peak = grid.peak
	r := p.newResult(peak.mle).withGrid(grid)
	if err != nil {
		return r.stoppedIn(ctx, StageGrid, err), nil
	}

	correction, err := p.correct(ctx, peak)
	if errors.As(err, new(*DrawnPhaseError)) { // the MLE of such data is no estimate
		return nil, err
	} else if err != nil {
		return r.stoppedIn(ctx, StageCorrection, err), nil
	}
	r = r.withCorrection(correction)

	intervals, err := p.findIntervals(ctx, peak, correction)
	if err != nil {
		return r.stoppedIn(ctx, p.intervalStage(), err), nil
	}
	r = r.withIntervals(intervals)

	r.Check, err = p.checkModel(ctx, peak.mle, correction.truth)
	if err != nil {
		return r.stoppedIn(ctx, StageCheck, err), nil
	}

	r.Estimates, err = p.addProfiles(ctx, peak, correction, r.Estimates)
	if err != nil {
		return r.stoppedIn(ctx, StageProfile, err), nil
	}

	r.Posterior, err = p.drawPosterior(ctx, peak, correction, intervals)
	if err != nil {
		return r.stoppedIn(ctx, StagePosterior, err), nil
	}
	return &r, nil
}

// Validate refuses what [Run] would refuse before any work, and returns the history at which the search would start.
func Validate(data *align.Dataset, model *demography.Model, opts Options) (demography.Demography, error) {
	p, err := newProblem(data, model, opts)
	if err != nil {
		return demography.Demography{}, err
	}
	return p.space.history(p.space.start()), p.validate()
}

// Maximize is the search alone, with that of the nuisances: the result has the MLE, and no correction or
// intervals. Unlike [Run], it does not [Validate], and has no result if ctx ends.
func Maximize(ctx context.Context, data *align.Dataset, model *demography.Model, opts Options) (*Result, error) {
	return searchOnly(data, model, opts, func(p *problem) (*problem, maximum, error) {
		p, err := p.weighed(ctx)
		if err != nil {
			return nil, maximum{}, err
		}
		mle, err := p.search(ctx)
		if err != nil {
			return nil, mle, err
		}
		return p.fitNuisances(ctx, mle)
	})
}

// searchOnly takes a search that may move on to another problem.
func searchOnly(
	data *align.Dataset, model *demography.Model, opts Options, find func(*problem) (*problem, maximum, error),
) (*Result, error) {
	p, err := newProblem(data, model, opts)
	if err != nil {
		return nil, err
	}
	defer p.close()
	last, mle, err := find(p)
	if err != nil {
		return nil, err
	}
	defer last.close()
	r := last.newResult(mle)
	return r.withoutUnused(), nil
}

// StopOf says why work under ctx ended with an error.
func StopOf(ctx context.Context) search.Stop {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return search.TimeLimit
	case ctx.Err() != nil:
		return search.Interrupted
	}
	return search.Failed
}
