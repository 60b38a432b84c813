package fit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// Round is the state of a fit after one batch of evaluations.
type Round struct {
	Stage string
	// Iteration counts within the stage, up to at most Limit if that is not 0.
	Iteration, Limit int
	// Evaluations counts the points scored in all stages of the search.
	Evaluations int
	// Sampled means that LogLikelihood is that of a sample of the data.
	Sampled bool
	// LogLikelihood has the model's penalty subtracted, if it has one.
	LogLikelihood float64
	// Values holds every parameter at the best point of the stage.
	Values []float64
}

func (f *fitter) search(ctx context.Context) error {
	named, alone := f.Settings.Optimizers.Named(f.Settings.Optimizer)
	if alone && !named.NeedsStart && !f.started {
		return f.climb(ctx, nil)
	} else if alone {
		return f.climb(ctx, f.start())
	}
	optima, err := f.explore(ctx)
	if err != nil {
		return err
	}
	for _, o := range optima[1:] {
		// An ascent that was stopped far behind says nothing.
		const farBehind = 20
		if behind, values := optima[0].Score.Value-o.Score.Value, f.values(o.Point); o.Converged || behind < farBehind {
			f.optima = append(f.optima, Optimum{behind, f.named(values), values})
		}
	}
	return f.follow(ctx, optima[0])
}

// explore is the default search. Sizes in fixed epochs, held together by a
// penalty, have one peak, and a swarm among them would only waste time.
func (f *fitter) explore(ctx context.Context) ([]auto.Optimum, error) {
	settings := f.Settings.Optimizers.Auto
	reshapes := func(i int) bool {
		return f.parameters[i].Kind != demography.CoalRate && f.parameters[i].Kind != demography.RecombRate
	}
	if f.model.Penalty != nil && !slices.ContainsFunc(f.free, reshapes) && settings.Starts == 0 {
		return auto.Ascend(ctx, f.runStage, f.start(), settings)
	}
	// Restarts may score about this many gaps, and at least so many points for each parameter.
	const restartGaps, restartSteps = 1e9, 5
	settings.RestartSteps = cmp.Or(settings.RestartSteps, min(max(restartGaps/countGaps(f.blocks), restartSteps*len(f.free)), auto.MaxCount))
	return auto.Search(ctx, f.runStage, f.start(), f.Settings.Seed, settings)
}

// climb runs the chosen optimiser from a start, or the default one's last stage.
func (f *fitter) climb(ctx context.Context, start []float64) error {
	named, alone := f.Settings.Optimizers.Named(f.Settings.Optimizer)
	if !alone {
		optimum, err := auto.Climb(ctx, f.runStage, start, f.Settings.Optimizers.Auto)
		if err != nil {
			return err
		}
		return f.follow(ctx, optimum)
	}
	strategy, err := named.New(len(f.free), start, f.Settings.Seed)
	if err != nil {
		return err
	}
	result, err := f.runStage(ctx, auto.Stage{Name: named.Name, Level: auto.AllData, Strategy: strategy, MaxIterations: named.MaxIterations})
	f.stop = result.Stop
	return err
}

// follow climbs on past any bound that can be widened.
func (f *fitter) follow(ctx context.Context, o auto.Optimum) error {
	if values := f.values(o.Point); f.widen(o.Point, o.Score.Gradient()) {
		return f.climb(ctx, f.point(values))
	}
	if f.stop = search.Converged; !o.Converged {
		f.stop = search.IterationLimit
	}
	return nil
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
	return search.Maximize(ctx, stage.Strategy, f.objective(level), options)
}

func (f *fitter) record(round Round) {
	f.trace = append(f.trace, round)
	if !round.Sampled && (f.best == nil || round.LogLikelihood > f.best.LogLikelihood) {
		f.best = &round
	}
	f.Observe(round)
}

// announce tells of work that follows the search.
func (f *fitter) announce(stage string, done, limit int) {
	f.stage = stage
	f.Observe(Round{stage, done, limit, f.evaluations, false, f.best.LogLikelihood, f.best.Values})
}

// scoreLatest gives a search that stopped on a sample, or before its first round,
// a log-likelihood on all the data. An unbroken run would not ask for it, so it
// is not remembered. It does not wait long, since the workers may be gone too.
func (f *fitter) scoreLatest(ctx context.Context) error {
	const patience = 10 * time.Second
	if f.best != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	all, err := f.level(auto.AllData)
	if err != nil {
		return err
	}
	point := f.start()
	if len(f.trace) > 0 {
		point = f.point(f.trace[len(f.trace)-1].Values)
	}
	scores, err := f.penalised(f.logLikelihood(all.evaluator, all.terms), 1)(ctx, search.Batch{Points: [][]float64{point}})
	if err != nil {
		return err
	}
	if !scores[0].Feasible {
		return search.ErrNoFeasiblePoint
	}
	f.evaluations++
	f.record(Round{"stopped", 1, 1, f.evaluations, false, scores[0].Value, f.values(point)})
	return nil
}
