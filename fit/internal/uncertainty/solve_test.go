package uncertainty

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// solveFor takes a likelihood with a peak at the middle of the square, and standard errors of 0.01 in logarithms.
// Its replicas peak, on average, where a function of their truth says. Both are in logarithms from the middle.
func solveFor(t *testing.T, peakAt func(x, y float64) [2]float64) (Correction, error) {
	t.Helper()
	const unit, precision, regions = 0.1, 1e4, 25
	p := &Peak{
		Point: []float64{0.5, 0.5}, LogUnit: []float64{unit, unit}, Held: make([]bool, 2), Gradient: make([]float64, 2),
		Feasible: func([]float64) bool { return true },
	}
	p.Assume(mat.NewDiagDense(2, []float64{precision / unit / unit, precision / unit / unit}))
	random := rand.New(rand.NewPCG(1, 2))
	replicas := func(_ context.Context, batch search.Batch) (scores []search.Score, _ error) {
		for _, point := range batch.Points {
			score, mean := search.Score{Feasible: true}, peakAt((point[0]-0.5)/unit, (point[1]-0.5)/unit)
			slope := func(k int) float64 {
				return (precision*mean[k]/regions + math.Sqrt(precision/regions)*random.NormFloat64()) / unit
			}
			for range regions {
				score.Slopes = append(score.Slopes, []float64{slope(0), slope(1)})
			}
			scores = append(scores, score)
		}
		return scores, nil
	}
	rough, err := p.Correct(t.Context(), replicas, Rounds{Replicas: [...]int{2, 2, 4}, FirstOneIn: 1}, 1, 8)
	if err != nil {
		t.Fatal(err)
	}
	return p.Solve(t.Context(), replicas, rough, LeastCentres)
}

func TestSolveFindsATruthThatThePeakHardlyFollows(t *testing.T) {
	c, err := solveFor(t, func(x, y float64) [2]float64 { return [2]float64{0.2*(x-0.6) + 0.3*(y+0.2), y + 0.2} })
	if err != nil {
		t.Fatal(err)
	}
	covariance := c.Covariance(c.Variance.Matrix)
	for k, want := range []struct{ value, standardError float64 }{{0.6, 0.05 * math.Hypot(1, 0.3)}, {-0.2, 0.01}} {
		value, standardError := (c.Point[k]-0.5)/0.1, math.Sqrt(covariance.At(k, k))/0.1
		if !(math.Abs(value-want.value) <= want.standardError && math.Abs(standardError/want.standardError-1) <= 0.3) {
			t.Errorf("coordinate %d is %.3f with an error of %.3f, want %v", k, value, standardError, want)
		}
	}
}

func TestSolveSaysWhenNoTruthGivesThePeak(t *testing.T) {
	if _, err := solveFor(t, func(x, y float64) [2]float64 { return [2]float64{0.1 + x*x, y} }); !errors.Is(err, ErrNoFixedPoint) {
		t.Errorf("it gives %v", err)
	}
}
