package search_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

// script asks for one listed coordinate per round, in a slice that it reuses.
type script struct {
	left  []float64
	point [1]float64
}

func newScript() *script { return &script{left: []float64{0.1, 0.4, 0.9, 0.5}} }

func (s *script) Ask() search.Batch {
	if len(s.left) == 0 {
		return search.Batch{}
	}
	s.point[0] = s.left[0]
	return search.Batch{Points: [][]float64{s.point[:]}}
}

func (s *script) Tell([]search.Score) { s.left = s.left[1:] }

var bowl = searchtest.Bowl(0.5)

func checkResult(t *testing.T, got search.Result, stop string, iterations int, best float64) {
	t.Helper()
	if got.Stop.String() != stop || got.Iteration != iterations || got.Evaluations != iterations ||
		!slices.Equal(got.Best, []float64{best}) || got.Score.Value != bowl(got.Best).Value {
		t.Errorf("got %+v, want %s after %d iterations at %v", got, stop, iterations, best)
	}
}

func TestLimits(t *testing.T) {
	slowBowl := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		time.Sleep(time.Minute) // on synctest's fake clock
		return bowl.Objective(ctx, batch)
	}
	for _, c := range []struct {
		options    search.Options
		stop       string
		iterations int
		best       float64
	}{
		{search.Options{}, "converged", 4, 0.5},
		{search.Options{MaxIterations: 4}, "converged", 4, 0.5},
		{search.Options{MaxIterations: 3}, "iteration limit", 3, 0.4},
		{search.Options{TimeLimit: 90 * time.Second}, "time limit", 2, 0.4},
		{search.Options{TimeLimit: time.Nanosecond}, "time limit", 1, 0.1},
	} {
		synctest.Test(t, func(t *testing.T) {
			result, err := search.Maximize(t.Context(), newScript(), slowBowl, c.options)
			if err != nil {
				t.Fatal(err)
			}
			checkResult(t, result, c.stop, c.iterations, c.best)
		})
	}
}

// failingThirdRound scores the bowl until the script reaches 0.9.
func failingThirdRound(fail func() ([]search.Score, error)) search.Objective {
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		if batch.Points[0][0] == 0.9 {
			return fail()
		}
		return bowl.Objective(ctx, batch)
	}
}

func TestFailureKeepsTheBestPoint(t *testing.T) {
	for mention, c := range map[string]struct {
		scores []search.Score
		err    error
	}{
		"iteration 3: no workers": {nil, errors.New("no workers")},
		"0 scores for 1 points":   {nil, nil},
		"NaN at point [0.9]":      {[]search.Score{searchtest.Feasible(math.NaN())}, nil},
		"+Inf":                    {[]search.Score{searchtest.Feasible(math.Inf(1))}, nil},
	} {
		objective := failingThirdRound(func() ([]search.Score, error) { return c.scores, c.err })
		result, err := search.Maximize(t.Context(), newScript(), objective, search.Options{})
		if err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("got error %v, want one that mentions %q", err, mention)
		}
		checkResult(t, result, "failed", 2, 0.4)
	}
}

func TestCancellationKeepsTheBestPoint(t *testing.T) {
	// An objective may abandon its round or finish it.
	for iterations, roundErr := range map[int]error{2: errors.New("abandoned"), 3: nil} {
		ctx, cancel := context.WithCancel(t.Context())
		objective := failingThirdRound(func() ([]search.Score, error) {
			cancel()
			return []search.Score{{}}, roundErr
		})
		result, err := search.Maximize(ctx, newScript(), objective, search.Options{})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got error %v", err)
		}
		checkResult(t, result, "interrupted", iterations, 0.4)
	}
}

func TestObserveSeesEveryRound(t *testing.T) {
	var bests [][]float64
	options := search.Options{Observe: func(p search.Progress) { bests = append(bests, p.Best) }}
	if _, err := search.Maximize(t.Context(), newScript(), bowl.Objective, options); err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Concat(bests...), []float64{0.1, 0.4, 0.4, 0.5}; !slices.Equal(got, want) {
		t.Errorf("observed %v, want %v", got, want)
	}
}

func TestBatchSeedsFollowTheRunSeed(t *testing.T) {
	seedsOf := func(runSeed uint64) (seeds []uint64) {
		objective := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
			seeds = append(seeds, batch.Seed)
			return bowl.Objective(ctx, batch)
		}
		if _, err := search.Maximize(t.Context(), newScript(), objective, search.Options{Seed: runSeed}); err != nil {
			t.Fatal(err)
		}
		return seeds
	}
	if !slices.Equal(seedsOf(1), seedsOf(1)) {
		t.Error("one run seed gave different batch seeds")
	}
	all := slices.Concat(seedsOf(1), seedsOf(2))
	slices.Sort(all)
	if len(slices.Compact(all)) != 8 {
		t.Errorf("batch seeds repeat: %v", all)
	}
}
