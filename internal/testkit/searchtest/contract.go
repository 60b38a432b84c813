package searchtest

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search"
)

// Subject is a strategy under test.
type Subject struct {
	// New builds the strategy with the given stop rules.
	New func(dimensions int, start []float64, seed uint64, limits search.Limits) (search.Strategy, error)
	// Limits are its default stop rules.
	Limits search.Limits
}

// NewSubject binds a constructor to settings. Limits must point into them.
func NewSubject[Settings any, S search.Strategy](
	build func(int, []float64, uint64, Settings) (S, error), settings *Settings, limits *search.Limits,
) Subject {
	return Subject{Limits: *limits, New: func(dimensions int, start []float64, seed uint64, wanted search.Limits) (search.Strategy, error) {
		*limits = wanted
		return build(dimensions, start, seed, *settings)
	}}
}

// Run maximises f, and fails the test if a point leaves the unit cube. It also
// returns every point that was scored.
func (s Subject) Run(t *testing.T, f Function, dimensions int, start []float64, seed uint64) (search.Result, [][]float64, error) {
	t.Helper()
	strategy, err := s.New(dimensions, start, seed, s.Limits)
	if err != nil {
		t.Fatal(err)
	}
	var asked [][]float64
	objective := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		for _, point := range batch.Points {
			if len(point) != dimensions || !(slices.Min(point) >= 0 && slices.Max(point) <= 1) {
				t.Fatalf("asked for %v, which is not in the unit cube of %d dimensions", point, dimensions)
			}
			asked = append(asked, slices.Clone(point))
		}
		return f.Objective(ctx, batch)
	}
	result, err := search.Maximize(t.Context(), strategy, objective, search.Options{MaxIterations: s.Limits.MaxIterations})
	return result, asked, err
}

// Finds checks that runs from several seeds converge to within tolerance of
// the score at optimum.
func (s Subject) Finds(t *testing.T, f Function, start, optimum []float64, tolerance float64) {
	t.Helper()
	for seed := range uint64(5) {
		result, _, err := s.Run(t, f, len(optimum), start, seed)
		shortfall := f(optimum).Value - result.Score.Value
		if err != nil || result.Stop != search.Converged || shortfall > tolerance {
			t.Errorf("seed %d: %v after %d iterations at %v, %g below the optimum (error: %v)",
				seed, result.Stop, result.Iteration, result.Best, shortfall, err)
		}
	}
}

// CheckContract runs the checks that every strategy must pass.
func (s Subject) CheckContract(t *testing.T) {
	t.Run("known optima", s.checkKnownOptima)
	t.Run("infeasible rounds", s.checkInfeasibleRounds)
	t.Run("start", s.checkStart)
	t.Run("determinism", s.checkDeterminism)
	t.Run("stop rules", s.checkStopRules)
	t.Run("bad arguments", s.checkBadArguments)
}

// CheckRidges is for strategies that learn the scales and correlations of parameters.
func (s Subject) CheckRidges(t *testing.T) {
	s.Finds(t, NarrowRidge, NarrowStart, NarrowPeak, 0.01)
	s.Finds(t, Rosenbrock, []float64{0.2, 0.75}, []float64{0.75, 0.75}, 0.01)
	firstOnly := func(point []float64) search.Score { return Bowl(0.3)(point[:1]) }
	s.Finds(t, firstOnly, nil, []float64{0.3, 0}, 0.01)
}

func (s Subject) checkKnownOptima(t *testing.T) {
	peak := []float64{0.3, 0.7, 0.55}
	for _, c := range []struct {
		name           string
		f              Function
		start, optimum []float64
	}{
		{"one dimension", Bowl(0.8), nil, []float64{0.8}},
		{"bowl", Bowl(peak...), nil, peak},
		{"start in a corner", Bowl(peak...), []float64{1, 0, 1}, peak},
		{"optimum on a bound", Bowl(-0.2, 0.4), nil, []float64{0, 0.4}},
		{"optimum in a corner", Bowl(1.2, -0.2), nil, []float64{1, 0}},
		{"optimum just inside", Bowl(0.02, 0.99), nil, []float64{0.02, 0.99}},
		{"infeasible start", Bowl(peak...).Where(func(p []float64) bool { return p[0] < 0.32 }), []float64{0.6, 0.5, 0.5}, peak},
		{"log-likelihood", LogLikelihood(peak, []float64{0.015, 0.03, 0.07}, 0.8), nil, peak},
	} {
		t.Run(c.name, func(t *testing.T) { s.Finds(t, c.f, c.start, c.optimum, 0.5) })
	}
}

func (s Subject) checkInfeasibleRounds(t *testing.T) {
	nowhere := Flat.Where(func([]float64) bool { return false })
	result, _, err := s.Run(t, nowhere, 2, nil, 1)
	if !errors.Is(err, search.ErrNoFeasiblePoint) || result.Iteration >= s.Limits.MaxIterations {
		t.Errorf("with no feasible point: error %v after %d iterations", err, result.Iteration)
	}

	calls := 0
	late := Bowl(0.3, 0.7).Where(func([]float64) bool { calls++; return calls > 250 })
	result, _, err = s.Run(t, late, 2, nil, 1)
	if err != nil || result.Score.Value < -0.5 {
		t.Errorf("after wholly infeasible rounds: score %v, error %v", result.Score.Value, err)
	}
}

func (s Subject) checkStart(t *testing.T) {
	start := []float64{0.25, 0.75}
	_, asked, _ := s.Run(t, Bowl(0.5, 0.5), 2, start, 1)
	if !slices.Equal(asked[0], []float64{0.25, 0.75}) || !slices.Equal(asked[0], start) {
		t.Errorf("the first point is %v and the caller's start is now %v", asked[0], start)
	}
}

func (s Subject) checkDeterminism(t *testing.T) {
	// An infeasible start makes every strategy draw random numbers.
	f := Bowl(0.3, 0.7).Where(func(p []float64) bool { return p[0] < 0.45 })
	askedWith := func(seed uint64) [][]float64 {
		_, asked, _ := s.Run(t, f, 2, nil, seed)
		return asked
	}
	if !reflect.DeepEqual(askedWith(1), askedWith(1)) {
		t.Error("one seed gave two different runs")
	}
	if reflect.DeepEqual(askedWith(1), askedWith(2)) {
		t.Error("two seeds gave the same run")
	}
}

func (s Subject) checkStopRules(t *testing.T) {
	bowl := Bowl(0.3, 0.7)
	for _, c := range []struct {
		name   string
		f      Function
		limits search.Limits
		want   search.Stop
	}{
		{"iteration limit", bowl, search.Limits{MaxIterations: 20}, search.IterationLimit},
		{"lost diversity", bowl, search.Limits{MaxIterations: 400, MinSpread: 0.05}, search.Converged},
		{"stall", Flat, search.Limits{MaxIterations: 20, StallIterations: 4}, search.Converged},
		{"stall rule off", Flat, search.Limits{MaxIterations: 20}, search.IterationLimit},
	} {
		s.Limits = c.limits
		if result, _, err := s.Run(t, c.f, 2, nil, 1); err != nil || result.Stop != c.want {
			t.Errorf("%s: got %v (error: %v), want %v", c.name, result.Stop, err, c.want)
		}
	}
}

func (s Subject) checkBadArguments(t *testing.T) {
	for _, c := range []struct {
		dimensions int
		start      []float64
		limits     search.Limits
		mention    string
	}{
		{0, nil, s.Limits, "number of parameters"},
		{2, []float64{0.5}, s.Limits, "1 coordinates for 2"},
		{2, []float64{0.5, 1.5}, s.Limits, "coordinate 2"},
		{1, []float64{math.NaN()}, s.Limits, "coordinate 1"},
		{1, nil, search.Limits{MinSpread: -1}, "min_spread"},
	} {
		_, err := s.New(c.dimensions, c.start, 1, c.limits)
		testenv.WantError(t, err, c.mention)
	}
}
