// Package fit assembles a run: it turns a model and data into an objective,
// searches it, and saves the result.
package fit

import (
	"context"
	"errors"
	"time"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/config"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// Backend makes an evaluator for some data and a time grid.
type Backend func([]align.Block, likelihood.Options) (likelihood.Evaluator, error)

// Job is a fit to be done.
type Job struct {
	Settings   *config.Run
	Model      *demography.Model
	Parameters []config.Parameter
	Data       *align.Dataset
	Backend    Backend
	// Observe, if set, is told of each round of the search.
	Observe func(Round)
	// Remember, if set, wraps every objective, so that a resumed run can
	// replay the scores of an earlier one.
	Remember func(search.Objective) search.Objective
}

// Round is the state of the search after one batch of evaluations.
type Round struct {
	Stage string
	// Iteration counts within the stage, up to at most Limit if that is not 0.
	Iteration, Limit int
	// Evaluations counts the points scored in all stages.
	Evaluations int
	// Sampled means that LogLikelihood is that of a sample of the data.
	Sampled       bool
	LogLikelihood float64
	// Values holds every parameter at the best point of the stage.
	Values []float64
}

type Optimum struct {
	LogLikelihood float64
	Values        []float64
}

// fitter is a Job under way.
type fitter struct {
	Job
	*space
	blocks   []align.Block
	grid     likelihood.Options // with its number of states
	levels   map[auto.Level]level
	deadline time.Time // zero without a time limit

	evaluations int
	trace       []Round
	best        *Round // on all the data
	optima      []Optimum
}

// errTimeLimit ends a search between stages.
var errTimeLimit = errors.New("time limit")

// Run does the fit. If ctx ends or time runs out, it returns the best point
// so far as a result that has not converged.
func (j Job) Run(ctx context.Context) (*Result, error) {
	meanTime, err := MeanTime(j.Data)
	if err != nil {
		return nil, err
	}
	j.Model = j.Model.ForMeanTime(meanTime)
	if j.Remember == nil {
		j.Remember = func(objective search.Objective) search.Objective { return objective }
	}
	space, err := newSpace(j.Model, j.Parameters, meanTime)
	if err != nil {
		return nil, err
	}
	if err := space.checkInformed(j.Data); err != nil {
		return nil, err
	}
	f := &fitter{Job: j, space: space, blocks: j.Data.Blocks(), grid: j.Settings.Options, levels: map[auto.Level]level{}}
	f.grid.States = f.grid.StatesFor(j.Model.Build(space.values(space.start())))
	if j.Settings.TimeLimit > 0 {
		f.deadline = time.Now().Add(j.Settings.TimeLimit)
	}
	stop, err := f.search(ctx)
	switch {
	case errors.Is(err, errTimeLimit):
		stop, err = search.TimeLimit, f.scoreLatest(ctx)
	case err != nil && ctx.Err() != nil:
		stop, err = search.Interrupted, f.scoreAfterInterrupt(ctx)
	}
	if err != nil {
		return nil, err
	}
	return f.result(stop), nil
}

func (f *fitter) search(ctx context.Context) (search.Stop, error) {
	start := f.start()
	named, alone := f.Settings.Optimizers.Named(f.Settings.Optimizer)
	if !alone {
		optima, err := auto.Search(ctx, f.runStage, start, f.Settings.Seed, f.Settings.Optimizers.Auto)
		if err != nil {
			return search.Failed, err
		}
		for _, o := range optima {
			f.optima = append(f.optima, Optimum{o.Score.Value, f.values(o.Point)})
		}
		if optima[0].Converged {
			return search.Converged, nil
		}
		return search.IterationLimit, nil
	}
	if !named.NeedsStart && !f.started {
		start = nil
	}
	strategy, err := named.New(len(f.free), start, f.Settings.Seed)
	if err != nil {
		return search.Failed, err
	}
	result, err := f.runStage(ctx, auto.Stage{Name: named.Name, Level: auto.AllData, Strategy: strategy, MaxIterations: named.MaxIterations})
	return result.Stop, err
}

func (f *fitter) runStage(ctx context.Context, stage auto.Stage) (search.Result, error) {
	level, err := f.level(stage.Level)
	if err != nil {
		return search.Result{}, err
	}
	before := f.evaluations
	options := search.Options{MaxIterations: stage.MaxIterations, Seed: f.Settings.Seed, Observe: func(p search.Progress) {
		if f.evaluations = before + p.Evaluations; p.Score.Feasible {
			f.record(Round{stage.Name, p.Iteration, stage.MaxIterations, f.evaluations, stage.Level != auto.AllData, p.Score.Value, f.values(p.Best)})
		}
	}}
	if !f.deadline.IsZero() {
		options.TimeLimit = max(time.Until(f.deadline), 1)
	}
	result, err := search.Maximize(ctx, stage.Strategy, f.objective(level), options)
	if result.Stop == search.TimeLimit {
		err = errTimeLimit
	}
	return result, err
}

func (f *fitter) record(round Round) {
	f.trace = append(f.trace, round)
	if !round.Sampled && (f.best == nil || round.LogLikelihood > f.best.LogLikelihood) {
		f.best = &round
	}
	if f.Observe != nil {
		f.Observe(round)
	}
}

// scoreAfterInterrupt does not wait long, since the workers may be gone too.
func (f *fitter) scoreAfterInterrupt(ctx context.Context) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if len(f.trace) == 0 || f.scoreLatest(ctx) != nil {
		return errors.New("interrupted before any point was scored on all the data")
	}
	return nil
}

// scoreLatest gives a search that stopped on a sample a log-likelihood on all the data.
func (f *fitter) scoreLatest(ctx context.Context) error {
	if f.best != nil {
		return nil
	}
	all, err := f.level(auto.AllData)
	if err != nil {
		return err
	}
	point := f.point(f.trace[len(f.trace)-1].Values)
	scores, err := f.objective(all)(ctx, search.Batch{Points: [][]float64{point}})
	if err != nil {
		return err
	}
	f.evaluations++
	f.record(Round{"stopped", 1, 1, f.evaluations, false, scores[0].Value, f.values(point)})
	return nil
}
