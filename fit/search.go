package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// maximum is what a search found.
type maximum struct {
	// space has the bounds as the search left them.
	space *space
	grid  likelihood.Options
	// best is on all the data. It has no Values if the search stopped before it scored them.
	best        Round
	stop        search.Stop
	optima      []Optimum
	evaluations int
	trace       []Round
	applied     applied
	// adaptation is nil unless the model has absolute differences. Those of space are then squares.
	adaptation *adaptation
	// nuisances is nil unless some were fitted.
	nuisances *nuisanceFit
	// shortLoci means that optima holds the fit under uneven rates.
	shortLoci bool
}

func (m maximum) point() []float64 { return m.space.point(m.best.Values) }

// withRival lists another maximum among the optima.
func (m maximum) withRival(other maximum) maximum {
	behind := max(m.best.LogLikelihood-other.best.LogLikelihood, 0)
	m.optima = append(slices.Clip(m.optima), Optimum{Behind: behind, Parameters: other.space.named(other.best.Values)})
	slices.SortStableFunc(m.optima, func(a, b Optimum) int { return cmp.Compare(a.Behind, b.Behind) })
	return m
}

// searcher is one search under way.
type searcher struct {
	problem *problem
	found   maximum
}

func (p *problem) newSearcher() *searcher {
	return &searcher{problem: p, found: maximum{space: p.space, grid: p.grid}}
}

// search maximises the penalised log-likelihood. With an error, it returns how far it got.
func (p *problem) search(ctx context.Context) (maximum, error) {
	s := p.newSearcher()
	err := s.searchAll(ctx)
	return s.found, err
}

// searchOn goes on from a maximum, and climbs from a start near it on a finer grid.
func (p *problem) searchOn(ctx context.Context, from maximum, states int, start []float64) (maximum, error) {
	s := &searcher{problem: p, found: from}
	s.found.grid.States = states
	s.found.best = Round{}
	s.found.trace = slices.Clip(from.trace)
	err := s.climb(ctx, start)
	return s.found, err
}

func (s *searcher) searchAll(ctx context.Context) error {
	space := s.found.space
	optimizer := s.problem.opts.Optimizer
	if adapts(space.model) {
		if optimizer == nil {
			return s.smooth(ctx)
		}
		s.found.adaptation = &adaptation{dependence: s.problem.overcount()}
		s.found.space = space.loosened(s.problem.overcount())
	}
	if optimizer != nil {
		if !optimizer.NeedsStart && !space.started {
			return s.climb(ctx, nil)
		}
		return s.climb(ctx, space.start())
	}
	optima, err := s.explore(ctx)
	if err != nil {
		return err
	}
	const farBehind = 20 // an ascent that was stopped so far behind the best says nothing
	for _, o := range optima[1:] {
		behind := optima[0].Score.Value - o.Score.Value
		if o.Converged || behind < farBehind {
			s.found.optima = append(s.found.optima, Optimum{Behind: behind, Parameters: space.named(space.values(o.Point))})
		}
	}
	return s.finish(ctx, optima[0])
}

// explore is the default search. Sizes in fixed epochs, held together by a
// penalty, have one peak, and a swarm among them would only waste time.
func (s *searcher) explore(ctx context.Context) ([]auto.Optimum, error) {
	p, space := s.problem, s.found.space
	settings := p.opts.Search
	reshapes := func(i int) bool {
		kind := space.parameters[i].Kind
		return kind != demography.CoalRate && kind != demography.RecombRate
	}
	penalised := len(space.model.Penalty) > 0
	if penalised && !slices.ContainsFunc(space.free, reshapes) && settings.Starts == 0 {
		return auto.Ascend(ctx, s.runStage, space.start(), settings)
	}
	budgeted := settings.RestartSteps == 0
	if budgeted {
		const leastStepsPerParameter = 5
		steps := p.thresholds.restartGaps.count() / countGaps(p.data.Blocks())
		settings.RestartSteps = min(max(steps, leastStepsPerParameter*len(space.free)), auto.MaxCount)
	}
	run := func(ctx context.Context, stage auto.Stage) (search.Result, error) {
		result, err := s.runStage(ctx, stage)
		if budgeted && stage.Name == auto.Restarts && result.Evaluations >= settings.RestartSteps {
			s.found.applied = s.found.applied.with(p.thresholds.restartGaps)
		}
		return result, err
	}
	return auto.Search(ctx, run, space.start(), p.opts.Seed, settings)
}

// climb runs the chosen optimiser from a start, or the default one's last stage.
func (s *searcher) climb(ctx context.Context, start []float64) error {
	optimizer := s.problem.opts.Optimizer
	if optimizer == nil {
		return s.race(ctx, start)
	}
	strategy, err := optimizer.New(len(s.found.space.free), start, s.problem.opts.Seed)
	if err != nil {
		return err
	}
	stage := auto.Stage{Name: optimizer.Name, Level: auto.AllData, Strategy: strategy, MaxIterations: optimizer.MaxIterations}
	result, err := s.runStage(ctx, stage)
	s.found.stop = result.Stop
	return err
}

// race climbs from each start on all the data, and keeps the best.
func (s *searcher) race(ctx context.Context, starts ...[]float64) error {
	optimum, err := auto.Climb(ctx, s.runStage, starts[0], s.problem.opts.Search, starts[1:]...)
	if err != nil {
		return err
	}
	return s.finish(ctx, optimum)
}

// finish climbs on past any bound that can be widened.
func (s *searcher) finish(ctx context.Context, o auto.Optimum) error {
	space, leastGain := s.found.space, s.problem.thresholds.leastGain
	wider := space.widened(o.Point, o.Score.Gradient(), leastGain.Value)
	if !slices.Equal(wider.box, space.box) {
		s.found.space = wider
		s.found.applied = s.found.applied.with(leastGain)
		return s.climb(ctx, wider.point(space.values(o.Point)))
	}
	s.found.stop = search.IterationLimit
	if o.Converged {
		s.found.stop = search.Converged
	}
	return nil
}

var scopeOfLevel = [...]scope{auto.SmallSample: smallSample, auto.LargeSample: largeSample, auto.AllData: allData}

// runStage is an auto.Runner.
func (s *searcher) runStage(ctx context.Context, stage auto.Stage) (result search.Result, err error) {
	p, space := s.problem, s.found.space
	before := s.found.evaluations
	observe := func(progress search.Progress) {
		s.found.evaluations = before + progress.Evaluations
		if progress.Score.Feasible {
			s.record(Round{
				Stage: stage.Name, Iteration: progress.Iteration, Limit: stage.MaxIterations, Evaluations: s.found.evaluations,
				Sampled: stage.Level != auto.AllData, LogLikelihood: progress.Score.Value, Values: space.values(progress.Best),
			})
		}
	}
	options := search.Options{MaxIterations: stage.MaxIterations, Seed: p.opts.Seed, Observe: observe}
	err = s.runInPrecision(ctx, scopeOfLevel[stage.Level], func(objective search.Objective) (err error) {
		result, err = search.Maximize(ctx, stage.Strategy, objective, options)
		return err
	})
	return result, err
}

func (s *searcher) record(round Round) {
	s.found.trace = append(s.found.trace, round)
	if !round.Sampled && (s.found.best.Values == nil || round.LogLikelihood > s.found.best.LogLikelihood) {
		s.found.best = round
	}
	s.problem.opts.Observe(round)
}

// stoppedSearch reports the best point of a search that ctx ended.
func (p *problem) stoppedSearch(ctx context.Context, found maximum, cause error) (*Result, error) {
	if errors.Is(cause, search.ErrNoFeasiblePoint) {
		_, atStart := p.space.model.Resolve(p.space.values(p.space.start()))
		return nil, errors.Join(cause, atStart)
	}
	found.stop = StopOf(ctx)
	if found.stop == search.Failed {
		return nil, cause
	}
	s := &searcher{problem: p, found: found}
	// Whoever interrupts a fit that has scored nothing may be waiting for workers in vain.
	nothingYet := found.stop == search.Interrupted && len(found.trace) == 0
	if nothingYet || s.scoreLatest(ctx) != nil {
		return nil, fmt.Errorf("stopped (%s) before any point was scored on all the data: %w", found.stop, ctx.Err())
	}
	r := p.newResult(s.found)
	return &r, nil
}

// scoreLatest gives a search that stopped on a sample, or before its first round,
// a log-likelihood on all the data. An unbroken run would not ask for it, so it
// is not remembered. It does not wait long, since the workers may be gone too.
func (s *searcher) scoreLatest(ctx context.Context) error {
	const patience = 10 * time.Second
	if s.found.best.Values != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	data, err := s.problem.composite(allData, s.found.grid)
	if err != nil {
		return err
	}
	space, trace := s.found.space, s.found.trace
	point := space.start()
	if len(trace) > 0 {
		point = space.point(trace[len(trace)-1].Values)
	}
	scores, err := space.penalised(data.logLikelihood(space), 1)(ctx, search.Batch{Points: [][]float64{point}})
	if err != nil {
		return err
	}
	if !scores[0].Feasible {
		return search.ErrNoFeasiblePoint
	}
	s.found.evaluations++
	s.record(Round{
		Stage: "stopped", Iteration: 1, Limit: 1,
		Evaluations: s.found.evaluations, LogLikelihood: scores[0].Value, Values: space.values(point),
	})
	return nil
}
