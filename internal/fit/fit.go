// Package fit assembles a run: it turns a model and data into an objective,
// searches it, and finds the bias and the error of the best point.
package fit

import (
	"context"
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// Backend makes an evaluator for some data and a time grid.
type Backend func([]align.Block, likelihood.Options) (likelihood.Evaluator, error)

// ReplicaBackend makes a scorer of replicas.
type ReplicaBackend func(*replica.Layout, likelihood.Query, likelihood.Options) (replica.Scorer, error)

// Job is a fit to be done.
type Job struct {
	Settings   *config.Run
	Model      *demography.Model
	Parameters []config.Parameter
	Data       *align.Dataset
	Backend    Backend
	Replicas   ReplicaBackend
	// Host, if set, lets the fit refuse what will not fit in memory.
	Host *Host
	// SearchOnly leaves out the audit, the check of the grid, the correction and the intervals.
	SearchOnly bool
	// Observe, if set, is told of each round of the work.
	Observe func(Round)
	// Remember, if set, wraps every objective, so that a resumed run can
	// replay the scores of an earlier one.
	Remember func(search.Objective) search.Objective
}

// fitter is a Job under way.
type fitter struct {
	Job
	*space
	// ordered is the data with its tracks in an order that labels do not change.
	ordered *align.Dataset
	blocks  []align.Block
	grid    likelihood.Options // with its number of states
	levels  map[auto.Level]level

	stage       string // the latest to begin after the search
	stop        search.Stop
	evaluations int
	trace       []Round
	best        *Round // on all the data, and the present grid
	optima      []Optimum
	gridCheck   *GridCheck
}

// Run does the fit. If ctx ends or time runs out, or a stage after the search
// fails, it returns what is finished as a result that has not converged.
func (j Job) Run(ctx context.Context) (*Result, error) {
	if j.Settings.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.Settings.TimeLimit)
		defer cancel()
	}
	f, err := j.prepare()
	if err != nil {
		return nil, err
	}
	var g *regions
	if !j.SearchOnly {
		if g, err = f.newRegions(); err != nil {
			return nil, err
		}
	}
	if err := f.search(ctx); err != nil {
		return f.afterStoppedSearch(ctx, err)
	}
	if j.SearchOnly {
		return f.result(), nil
	}
	s, r, err := f.findSummit(ctx, g)
	if err == nil {
		err = s.infer(ctx, r)
	}
	if err != nil {
		r.cutShort(f.stage, StopOf(ctx), err)
	}
	return r, nil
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

// afterStoppedSearch reports the best point of a search that ctx ended.
func (f *fitter) afterStoppedSearch(ctx context.Context, cause error) (*Result, error) {
	if errors.Is(cause, search.ErrNoFeasiblePoint) {
		_, atStart := f.model.Resolve(f.values(f.start()))
		return nil, errors.Join(cause, atStart)
	}
	f.stop = StopOf(ctx)
	if f.stop == search.Failed {
		return nil, cause
	}
	// Whoever interrupts a fit that has scored nothing may be waiting for workers in vain.
	nothingYet := f.stop == search.Interrupted && len(f.trace) == 0
	if nothingYet || f.scoreLatest(ctx) != nil {
		return nil, fmt.Errorf("stopped (%s) before any point was scored on all the data", f.stop)
	}
	return f.result(), nil
}

// prepare refuses what can be refused before any work is done.
func (j Job) prepare() (*fitter, error) {
	f, err := j.newFitter()
	if err != nil {
		return nil, err
	}
	if err := CheckPopulations(f.model, f.values(f.start()), j.Data); err != nil {
		return nil, err
	}
	_, err = f.coordinates(j.Settings.Profile)
	if err != nil {
		return nil, err
	}
	if err := f.checkMemory(f.grid.States); err != nil {
		return nil, err
	}
	return f, f.checkInformed(j.Data)
}

func (j Job) newFitter() (*fitter, error) {
	meanTime, err := MeanTime(j.Data)
	if err != nil {
		return nil, err
	}
	j.Model = j.Model.ForMeanTime(meanTime)
	if j.Remember == nil {
		j.Remember = func(objective search.Objective) search.Objective { return objective }
	}
	if j.Observe == nil {
		j.Observe = func(Round) {}
	}
	ordered := orderByContent(j.Data)
	f := &fitter{Job: j, ordered: ordered, blocks: ordered.Blocks(), grid: j.Settings.Options, levels: map[auto.Level]level{}}
	if f.space, err = newSpace(j.Model, j.Parameters, meanTime); err != nil {
		return nil, err
	}
	f.grid.States = f.grid.StatesFor(j.Model.Build(f.values(f.start())))
	return f, nil
}

// findSummit measures the peak, and searches on wherever the grid proves too
// coarse. Even with an error, it returns the result of the last whole search.
func (f *fitter) findSummit(ctx context.Context, g *regions) (s *summit, r *Result, err error) {
	for refined := true; refined; {
		r = f.result()
		s, err = f.survey(ctx, g, s)
		if err != nil {
			return nil, r, err
		}
		refined, err = s.refineGrid(ctx)
		if err != nil {
			return nil, r, err
		}
	}
	r.GridCheck = f.gridCheck
	return s, r, nil
}
