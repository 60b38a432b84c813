package auto_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// runner scores a function for each level, with its gradient as a single slope.
func runner(function func(auto.Level, []float64) float64) auto.Runner {
	return func(ctx context.Context, stage auto.Stage) (search.Result, error) {
		at := func(point []float64) float64 { return function(stage.Level, point) }
		return search.Maximize(ctx, stage.Strategy, func(_ context.Context, batch search.Batch) (scores []search.Score, _ error) {
			for _, point := range batch.Points {
				slope := fd.Gradient(nil, at, point, &fd.Settings{Formula: fd.Central})
				scores = append(scores, search.Score{Value: at(point), Feasible: true, Slopes: [][]float64{slope}})
			}
			return scores, nil
		}, search.Options{MaxIterations: stage.MaxIterations})
	}
}

func hill(point, top []float64, width float64) float64 {
	return -math.Pow(floats.Distance(point, top, 2)/width, 2) / 2
}

func TestFinalistsAreRankedOnAllTheData(t *testing.T) {
	decoy, best := []float64{0.3, 0.3}, []float64{0.8, 0.7}
	twoHills := func(level auto.Level, point []float64) float64 {
		if level == auto.AllData {
			return max(hill(point, decoy, 0.002), hill(point, best, 0.002)+50)
		}
		return max(hill(point, decoy, 0.02), hill(point, best, 0.02)-2)
	}
	found := 0
	for seed := range uint64(10) {
		settings := auto.DefaultSettings()
		settings.Starts = 4
		optima, err := auto.Search(t.Context(), runner(twoHills), []float64{0.5, 0.5}, seed, settings)
		if err != nil {
			t.Fatal(err)
		}
		if len(optima) == 2 && optima[0].Converged && floats.EqualApprox(optima[0].Point, best, 1e-3) {
			found++
		}
	}
	if found < 8 {
		t.Errorf("only %d of 10 searches listed both hills with the right one first", found)
	}
}

func TestRestartsFindPeaksThatASampleCannotSee(t *testing.T) {
	centre, hidden := []float64{0.5, 0.5}, []float64{0.56, 0.5}
	found := 0
	for seed := range uint64(10) {
		optima, err := auto.Search(t.Context(), runner(func(level auto.Level, point []float64) float64 {
			if level == auto.AllData {
				return max(hill(point, centre, 0.02), hill(point, hidden, 0.02)+3)
			}
			return hill(point, centre, 0.05)
		}), centre, seed, auto.DefaultSettings())
		if err != nil {
			t.Fatal(err)
		}
		if floats.EqualApprox(optima[0].Point, hidden, 1e-2) {
			found++
		}
	}
	if found < 8 {
		t.Errorf("only %d of 10 searches found the hidden peak", found)
	}
}

func TestClimbStopsAtTheWallsOfARotatedValley(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		// The top lies outside the cube; on the wall x = 1 it is at y = 0.4 - 0.5 tilt.
		tilt := 0.6 * random.Float64()
		valley := func(_ auto.Level, p []float64) float64 {
			across, along := p[1]-0.4-tilt*(p[0]-1.5), p[0]-1.5
			return -1e5*across*across - 100*along*along
		}
		top, err := auto.Climb(t.Context(), runner(valley), []float64{random.Float64(), random.Float64()}, auto.DefaultSettings())
		if want := []float64{1, 0.4 - tilt/2}; err != nil || !top.Converged || !floats.EqualApprox(top.Point, want, 1e-3) {
			t.Errorf("got %+v and %v, want %v", top, err, want)
		}
	}
}
