package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// ErrNoFeasiblePoint means that a search ended without finding a single
// feasible point.
var ErrNoFeasiblePoint = errors.New("the search found no feasible point")

// Options control a run. The zero value runs until the strategy converges.
type Options struct {
	// MaxIterations limits the number of Ask/Tell rounds; 0 means no limit.
	MaxIterations int
	// TimeLimit is checked between rounds, so the first round always runs and
	// none is cut short; 0 means no limit.
	TimeLimit time.Duration
	// Seed determines the Seed of every Batch.
	Seed uint64
	// Observe, if set, is called after each round. It may keep Best, but must
	// not change it.
	Observe func(Progress)
}

// Progress is the state of a run after a whole number of rounds.
type Progress struct {
	Iteration, Evaluations int
	// Best is the best point scored so far, in the unit cube. It is nil until
	// a feasible point is found.
	Best []float64
	// Score is the score of Best.
	Score Score
}

// Result is the final state of a run, and the reason it ended.
type Result struct {
	Progress
	Stop Stop
}

// Maximize runs a strategy on an objective until the strategy converges or a
// limit is reached.
//
// The Result holds the best point so far even when the error is not nil. If
// ctx ends, Stop is Interrupted and the error is ctx.Err(). Any other error
// comes with Stop set to Failed.
func Maximize(ctx context.Context, strategy Strategy, objective Objective, options Options) (Result, error) {
	var progress Progress
	began := time.Now()
	batchSeeds := rand.NewPCG(options.Seed, batchSeedStream)
	for {
		// Asking first lets a run that converges on its last allowed round say so.
		batch := strategy.Ask()
		switch {
		case len(batch.Points) == 0:
			return progress.finish(Converged)
		case ctx.Err() != nil:
			return Result{progress, Interrupted}, ctx.Err()
		case options.MaxIterations > 0 && progress.Iteration >= options.MaxIterations:
			return progress.finish(IterationLimit)
		case options.TimeLimit > 0 && progress.Iteration > 0 && time.Since(began) >= options.TimeLimit:
			return progress.finish(TimeLimit)
		}

		batch.Seed = batchSeeds.Uint64()
		scores, err := objective(ctx, batch)
		if err != nil && ctx.Err() != nil {
			return Result{progress, Interrupted}, ctx.Err()
		}
		if err == nil {
			err = checkScores(batch, scores)
		}
		if err != nil {
			return Result{progress, Failed}, fmt.Errorf("iteration %d: %w", progress.Iteration+1, err)
		}

		progress.record(batch, scores)
		strategy.Tell(scores)
		if options.Observe != nil {
			options.Observe(progress)
		}
	}
}

// batchSeedStream keeps batch seeds apart from the random numbers of a
// strategy that was given the same seed.
const batchSeedStream = 0x9e3779b97f4a7c15

func checkScores(batch Batch, scores []Score) error {
	if len(scores) != len(batch.Points) {
		return fmt.Errorf("the objective returned %d scores for %d points", len(scores), len(batch.Points))
	}
	for i, score := range scores {
		if math.IsNaN(score.Value) || score.Feasible && math.IsInf(score.Value, 0) {
			return fmt.Errorf("the objective returned %v at point %v", score.Value, batch.Points[i])
		}
	}
	return nil
}

func (p *Progress) record(batch Batch, scores []Score) {
	p.Iteration++
	p.Evaluations += len(scores)
	for i, score := range scores {
		if score.Better(p.Score) {
			// Strategies and objectives may reuse their slices.
			score.Slopes, score.Stiffness = nil, nil
			p.Best, p.Score = slices.Clone(batch.Points[i]), score
		}
	}
}

func (p *Progress) finish(stop Stop) (Result, error) {
	if !p.Score.Feasible {
		return Result{*p, Failed}, fmt.Errorf("%w in %d evaluations", ErrNoFeasiblePoint, p.Evaluations)
	}
	return Result{*p, stop}, nil
}
