// Package searchtest holds functions with known optima and the checks that
// every search strategy must pass.
package searchtest

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize/functions" //nolint:misspell // gonum's name

	"github.com/coalswarm/coalswarm/search"
)

// Function scores one point.
type Function func(point []float64) search.Score

// Objective scores a batch point by point.
func (f Function) Objective(_ context.Context, batch search.Batch) ([]search.Score, error) {
	scores := make([]search.Score, len(batch.Points))
	for i, point := range batch.Points {
		scores[i] = f(point)
	}
	return scores, nil
}

// Where makes the function infeasible wherever allowed is false.
func (f Function) Where(allowed func(point []float64) bool) Function {
	return func(point []float64) search.Score {
		if !allowed(point) {
			return search.Score{}
		}
		return f(point)
	}
}

// Feasible returns a feasible score.
func Feasible(value float64) search.Score { return search.Score{Value: value, Feasible: true} }

// Flat scores every point alike.
var Flat Function = func([]float64) search.Score { return Feasible(-1) }

// Bowl is a round quadratic that scores 0 at its peak and -0.5 at 0.01 from it.
// The peak may lie outside the cube.
func Bowl(peak ...float64) Function {
	return func(point []float64) search.Score {
		var squares float64
		for i := range point {
			squares += (point[i] - peak[i]) * (point[i] - peak[i])
		}
		return Feasible(-5000 * squares)
	}
}

// LogLikelihood imitates a fit in a box 10 log units wide. It scores -1e6 at
// its peak, and levels off where a parameter is far below its estimate. The
// standard errors are relative, and consecutive parameters have the given
// correlation.
func LogLikelihood(peak, standardErrors []float64, correlation float64) Function {
	return func(point []float64) search.Score {
		var squares, previous float64
		for i := range point {
			ratio := math.Exp(10 * (point[i] - peak[i]))
			z := 2 * math.Log((1+ratio)/2) / standardErrors[i]
			innovation := z
			if i > 0 {
				innovation = (z - correlation*previous) / math.Sqrt(1-correlation*correlation)
			}
			squares += innovation * innovation
			previous = z
		}
		return Feasible(-1e6 - squares/2)
	}
}

// A ridge in five dimensions, with its peak and a start a factor 2 from it.
var (
	NarrowPeak  = []float64{0.4, 0.6, 0.5, 0.45, 0.55}
	NarrowStart = []float64{0.47, 0.53, 0.57, 0.38, 0.62}
	NarrowRidge = LogLikelihood(NarrowPeak, []float64{0.002, 0.5, 0.005, 0.03, 0.3}, 0.9)
)

// Rosenbrock is a curved ridge that peaks where every coordinate is 0.75.
var Rosenbrock Function = func(point []float64) search.Score {
	box := slices.Repeat(search.Box{{Low: -2, High: 2}}, len(point))
	return Feasible(-1000 * functions.ExtendedRosenbrock{}.Func(box.FromUnit(point)))
}

// TwoPeaks scores 0 at (0.2, 0.2), and has a local optimum of -20 at (0.8, 0.8).
var TwoPeaks Function = func(point []float64) search.Score {
	return Feasible(max(Bowl(0.2, 0.2)(point).Value, Bowl(0.8, 0.8)(point).Value-20))
}
