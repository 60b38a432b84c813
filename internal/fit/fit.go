// Package fit assembles a run: it turns a model and data into an objective,
// searches it, and finds the bias and the error of the best point.
package fit

import (
	"context"
	"errors"
	"time"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/config"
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
	ordered  *align.Dataset
	blocks   []align.Block
	grid     likelihood.Options // with its number of states
	levels   map[auto.Level]level
	deadline time.Time // zero without a time limit

	stop        search.Stop
	evaluations int
	trace       []Round
	best        *Round // on all the data, and the present grid
	optima      []Optimum
	gridCheck   *GridCheck
}

// Run does the fit. If ctx ends or time runs out, it returns the best point
// so far as a result that has not converged.
func (j Job) Run(ctx context.Context) (*Result, error) {
	f, err := j.prepare()
	if err != nil {
		return nil, err
	}
	var r *Result
	var g *regions
	if !j.SearchOnly {
		if g, err = f.newRegions(); err != nil {
			return nil, err
		}
	}
	s, err := f.findSummit(ctx, g)
	if err == nil {
		if r = f.result(); s != nil {
			err = s.infer(ctx, r)
		}
	}
	switch {
	case err == nil:
		return r, nil
	case errors.Is(err, errTimeLimit):
		f.stop, err = search.TimeLimit, f.scoreLatest(ctx)
	case ctx.Err() != nil:
		f.stop, err = search.Interrupted, f.scoreAfterInterrupt(ctx)
	case errors.Is(err, search.ErrNoFeasiblePoint):
		_, cause := f.model.Resolve(f.values(f.start()))
		err = errors.Join(err, cause)
	case r != nil: // the search was not in vain
		f.stop = search.Failed
		r = f.result()
		r.Notes = append(r.Notes, "There is no correction and no interval: "+err.Error())
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	return f.result(), nil
}

// prepare refuses what can be refused before any work is done.
func (j Job) prepare() (*fitter, error) {
	f, err := j.newFitter()
	if err != nil {
		return nil, err
	}
	_, err = f.coordinates(j.Settings.Profile)
	return f, errors.Join(err, f.checkInformed(j.Data))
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
	if j.Settings.TimeLimit > 0 {
		f.deadline = time.Now().Add(j.Settings.TimeLimit)
	}
	return f, nil
}

// findSummit searches, and goes on wherever a bound or the grid proves to hold
// the search back. Without regions it leaves the grid alone and returns no summit.
func (f *fitter) findSummit(ctx context.Context, g *regions) (*summit, error) {
	err := f.search(ctx)
	for s := (*summit)(nil); err == nil && g != nil; {
		var refined bool
		if s, err = f.survey(ctx, g, s); err == nil {
			refined, err = s.refineGrid(ctx)
		}
		if err == nil && !refined {
			return s, nil
		}
	}
	return nil, err
}
