package uncertainty

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

func TestSharpeningEveryCoordinateGivesTheTrueCurvature(t *testing.T) {
	const n = 5
	random := rand.New(rand.NewPCG(1, 2))
	randomCurvature := func() *mat.SymDense {
		root := mat.NewDense(n, 6*n, nil)
		root.Apply(func(int, int, float64) float64 { return 100 * random.NormFloat64() }, root)
		var curvature mat.SymDense
		curvature.SymOuterK(1, root)
		return &curvature
	}
	for range 20 {
		truth := randomCurvature()
		peak := &Peak{
			Point: slices.Repeat([]float64{0.5}, n), LogUnit: slices.Repeat([]float64{0.1}, n), Held: make([]bool, n),
			Gradient: make([]float64, n), Feasible: func([]float64) bool { return true },
		}
		peak.Assume(randomCurvature())
		err := peak.Sharpen(t.Context(), func(_ context.Context, batch search.Batch) (scores []search.Score, _ error) {
			for _, point := range batch.Points {
				scores = append(scores, search.Score{Feasible: true, Slopes: [][]float64{times(truth, floats.SubTo(make([]float64, n), peak.Point, point))}})
			}
			return scores, nil
		})
		if err != nil || !mat.EqualApprox(peak.curvature, truth, 1e-6) {
			t.Fatalf("got %v and\n%v\nwant\n%v", err, mat.Formatted(peak.curvature), mat.Formatted(truth))
		}
	}
}
