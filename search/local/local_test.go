package local

import (
	"context"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions" //nolint:misspell // gonum's name

	"github.com/coalswarm/coalswarm/internal/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

func nelderMeadSubject(settings NelderMeadSettings) searchtest.Subject {
	return searchtest.Subject{
		Limits: settings.Limits,
		New: func(dimensions int, start []float64, seed uint64, limits search.Limits) (search.Strategy, error) {
			settings.Limits = limits
			return NewNelderMead(dimensions, start, seed, settings)
		},
	}
}

func spsaSubject(settings SPSASettings) searchtest.Subject {
	return searchtest.Subject{
		Limits: settings.Limits,
		New: func(dimensions int, start []float64, seed uint64, limits search.Limits) (search.Strategy, error) {
			settings.Limits = limits
			return NewSPSA(dimensions, start, seed, settings)
		},
	}
}

func forBothMethods(t *testing.T, check func(searchtest.Subject, *testing.T)) {
	t.Run("Nelder-Mead", func(t *testing.T) { check(nelderMeadSubject(DefaultNelderMeadSettings()), t) })
	t.Run("SPSA", func(t *testing.T) { check(spsaSubject(DefaultSPSASettings()), t) })
}

var (
	narrowPeak  = []float64{0.4, 0.6, 0.5, 0.45, 0.55}
	narrowStart = []float64{0.47, 0.53, 0.57, 0.38, 0.62} // a factor 2 away
	narrowRidge = searchtest.LogLikelihood(narrowPeak, []float64{0.002, 0.5, 0.005, 0.03, 0.3}, 0.9)

	rosenbrock searchtest.Function = func(point []float64) search.Score {
		box := slices.Repeat(search.Box{{Low: -2, High: 2}}, len(point))
		return searchtest.Feasible(-1000 * functions.ExtendedRosenbrock{}.Func(box.FromUnit(point)))
	}
)

func TestContract(t *testing.T) { forBothMethods(t, searchtest.Subject.CheckContract) }

func TestSettings(t *testing.T) {
	searchtest.CheckSettings(t, DefaultNelderMeadSettings())
	searchtest.CheckSettings(t, DefaultSPSASettings())
}

func TestFollowsNarrowAndCurvedRidges(t *testing.T) {
	forBothMethods(t, func(s searchtest.Subject, t *testing.T) {
		s.Finds(t, narrowRidge, narrowStart, narrowPeak, 0.01)
		s.Finds(t, rosenbrock, []float64{0.2, 0.75}, []float64{0.75, 0.75}, 0.01)
	})
}

func TestIgnoresAParameterWithNoEffect(t *testing.T) {
	firstOnly := func(point []float64) search.Score { return searchtest.Bowl(0.3)(point[:1]) }
	forBothMethods(t, func(s searchtest.Subject, t *testing.T) { s.Finds(t, firstOnly, nil, []float64{0.3, 0}, 0.01) })
}

func TestFoldCoversTheCubeSmoothly(t *testing.T) {
	const step = 0.001
	for free := -3.0; free < 3; free += step {
		here := fold(free)
		bend := fold(free+step) - 2*here + fold(free-step)
		if here < 0 || here > 1 || math.Abs(bend) > step*step/foldMargin || math.Abs(fold(unfold(here))-here) > 1e-15 {
			t.Fatalf("fold(%v) = %v, with second difference %v and inverse %v", free, here, bend, unfold(here))
		}
	}
	if low, high := fold(unfold(0)), fold(unfold(1)); low != 0 || high != 1 {
		t.Errorf("the bounds come back as %v and %v", low, high)
	}
}

func TestNelderMeadRestartRescuesAnEarlyCollapse(t *testing.T) {
	settings := DefaultNelderMeadSettings()
	settings.MinSpread = 1e-3
	restarted, _, _ := nelderMeadSubject(settings).Run(t, narrowRidge, 5, narrowStart, 1)
	settings.MaxRestarts = 0
	once, _, _ := nelderMeadSubject(settings).Run(t, narrowRidge, 5, narrowStart, 1)
	if restarted.Score.Value <= once.Score.Value || restarted.Iteration <= once.Iteration {
		t.Errorf("with restarts %+v, without %+v", restarted, once)
	}
}

func TestNelderMeadBatchesMovesIntoFewerRounds(t *testing.T) {
	settings := DefaultNelderMeadSettings()
	settings.StallIterations = 0
	single, _, _ := nelderMeadSubject(settings).Run(t, rosenbrock, 2, nil, 1)
	settings.BatchMoves = true
	batched, _, _ := nelderMeadSubject(settings).Run(t, rosenbrock, 2, nil, 1)
	if batched.Iteration >= single.Iteration || !floats.EqualApprox(batched.Best, single.Best, 1e-4) {
		t.Errorf("batched %+v, singly %+v", batched, single)
	}
}

func TestSPSASendsOppositePerturbationsTogether(t *testing.T) {
	for setting, wantPairs := range map[int]int{0: 5, 2: 2, 9: 5} {
		settings := DefaultSPSASettings()
		settings.Perturbations, settings.MaxIterations = setting, 2
		_, asked, _ := spsaSubject(settings).Run(t, narrowRidge, 5, narrowStart, 1)
		if pairs := asked[2:]; len(pairs) != 2*wantPairs {
			t.Fatalf("perturbations: %d gave %d points", setting, len(pairs))
		}
		for pair := range slices.Chunk(asked[2:], 2) {
			if !floats.EqualApprox(towards(pair[0], 0.5, pair[1]), narrowStart, 1e-12) {
				t.Errorf("%v do not straddle the start", pair)
			}
		}
	}
}

func TestSPSAWorksWithOnePerturbation(t *testing.T) {
	settings := DefaultSPSASettings()
	settings.Perturbations = 1
	spsaSubject(settings).Finds(t, narrowRidge, narrowStart, narrowPeak, 0.5)
}

func TestSPSAIsBlindToTheScaleOfTheObjective(t *testing.T) {
	settings := DefaultSPSASettings()
	settings.Limits = search.Limits{MaxIterations: 40}
	pathAt := func(scale float64) [][]float64 {
		scaled := func(point []float64) search.Score { return searchtest.Feasible(scale * rosenbrock(point).Value) }
		_, asked, _ := spsaSubject(settings).Run(t, scaled, 3, nil, 1)
		return asked
	}
	// A power of two leaves the rounding unchanged.
	if !reflect.DeepEqual(pathAt(1), pathAt(1<<14)) {
		t.Error("scaling the objective changed the path")
	}
}

func TestSPSAComparesScoresOnlyWithinABatch(t *testing.T) {
	strategy, err := NewSPSA(2, nil, 1, DefaultSPSASettings())
	if err != nil {
		t.Fatal(err)
	}
	var last []float64
	shifted := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		last = batch.Points[0]
		return searchtest.Function(func(point []float64) search.Score {
			return searchtest.Feasible(searchtest.Bowl(0.3, 0.7)(point).Value + float64(batch.Seed%10_000))
		}).Objective(ctx, batch)
	}
	_, err = search.Maximize(t.Context(), strategy, shifted, search.Options{MaxIterations: 500})
	if err != nil || !floats.EqualApprox(last, []float64{0.3, 0.7}, 1e-4) {
		t.Errorf("ended at %v (error: %v)", last, err)
	}
}
