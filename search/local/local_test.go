package local

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

func nelderMeadSubject(settings NelderMeadSettings) searchtest.Subject {
	return searchtest.NewSubject(NewNelderMead, &settings, &settings.Limits)
}

func spsaSubject(settings SPSASettings) searchtest.Subject {
	return searchtest.NewSubject(NewSPSA, &settings, &settings.Limits)
}

func forBothMethods(t *testing.T, check func(searchtest.Subject, *testing.T)) {
	t.Run("Nelder-Mead", func(t *testing.T) { check(nelderMeadSubject(DefaultNelderMeadSettings()), t) })
	t.Run("SPSA", func(t *testing.T) { check(spsaSubject(DefaultSPSASettings()), t) })
}

func TestContract(t *testing.T) { forBothMethods(t, searchtest.Subject.CheckContract) }

func TestFollowsRidges(t *testing.T) { forBothMethods(t, searchtest.Subject.CheckRidges) }

func TestSettings(t *testing.T) {
	searchtest.CheckSettings(t, DefaultNelderMeadSettings())
	searchtest.CheckSettings(t, DefaultSPSASettings())
}

func TestNelderMeadRestartRescuesAnEarlyCollapse(t *testing.T) {
	settings := DefaultNelderMeadSettings()
	settings.MinSpread = 1e-3
	restarted, _, _ := nelderMeadSubject(settings).Run(t, searchtest.NarrowRidge, 5, searchtest.NarrowStart, 1)
	settings.MaxRestarts = 0
	once, _, _ := nelderMeadSubject(settings).Run(t, searchtest.NarrowRidge, 5, searchtest.NarrowStart, 1)
	if restarted.Score.Value <= once.Score.Value || restarted.Iteration <= once.Iteration {
		t.Errorf("with restarts %+v, without %+v", restarted, once)
	}
}

func TestNelderMeadBatchesMovesIntoFewerRounds(t *testing.T) {
	settings := DefaultNelderMeadSettings()
	settings.StallIterations = 0
	single, _, _ := nelderMeadSubject(settings).Run(t, searchtest.Rosenbrock, 2, nil, 1)
	settings.BatchMoves = true
	batched, _, _ := nelderMeadSubject(settings).Run(t, searchtest.Rosenbrock, 2, nil, 1)
	if batched.Iteration >= single.Iteration || !floats.EqualApprox(batched.Best, single.Best, 1e-4) {
		t.Errorf("batched %+v, singly %+v", batched, single)
	}
}

func TestSPSASendsOppositePerturbationsTogether(t *testing.T) {
	for setting, wantPairs := range map[int]int{0: 5, 2: 2, 9: 5} {
		settings := DefaultSPSASettings()
		settings.Perturbations, settings.MaxIterations = setting, 2
		_, asked, _ := spsaSubject(settings).Run(t, searchtest.NarrowRidge, 5, searchtest.NarrowStart, 1)
		if pairs := asked[2:]; len(pairs) != 2*wantPairs {
			t.Fatalf("perturbations: %d gave %d points", setting, len(pairs))
		}
		for pair := range slices.Chunk(asked[2:], 2) {
			if !floats.EqualApprox(searchkit.Towards(pair[0], 0.5, pair[1]), searchtest.NarrowStart, 1e-12) {
				t.Errorf("%v do not straddle the start", pair)
			}
		}
	}
}

func TestSPSAWorksWithOnePerturbation(t *testing.T) {
	settings := DefaultSPSASettings()
	settings.Perturbations = 1
	spsaSubject(settings).Finds(t, searchtest.NarrowRidge, searchtest.NarrowStart, searchtest.NarrowPeak, 0.5)
}

func TestSPSAIsBlindToTheScaleOfTheObjective(t *testing.T) {
	settings := DefaultSPSASettings()
	settings.Limits = search.Limits{MaxIterations: 40}
	pathAt := func(scale float64) [][]float64 {
		scaled := func(point []float64) search.Score {
			return searchtest.Feasible(scale * searchtest.Rosenbrock(point).Value)
		}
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
