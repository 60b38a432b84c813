package cmaes

import (
	"cmp"
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

func subject(settings Settings) searchtest.Subject {
	return searchtest.NewSubject(New, &settings, &settings.Limits)
}

func TestContract(t *testing.T) { subject(DefaultSettings()).CheckContract(t) }

func TestSettings(t *testing.T) { searchtest.CheckSettings(t, DefaultSettings()) }

func TestFollowsRidges(t *testing.T) { subject(DefaultSettings()).CheckRidges(t) }

func TestManyCorrelatedParameters(t *testing.T) {
	peak := floats.Span(make([]float64, 15), 0.3, 0.7)
	errors := floats.LogSpan(make([]float64, 15), 0.005, 0.3)
	subject(DefaultSettings()).Finds(t, searchtest.LogLikelihood(peak, errors, 0.8), nil, peak, 0.1)
}

func TestWeightsKeepTheCovariancePositive(t *testing.T) {
	for _, dimensions := range []int{1, 2, 10, 1000} {
		for _, population := range []int{4, 5, 10, 101, maxPopulation} {
			r := newRates(dimensions, population)
			better, worse := floats.Sum(r.weights[:population/2]), floats.Sum(r.weights[population/2:])
			// The worst case: every rejected step lies along one axis.
			left := 1 - r.rankOne - r.rankMany*(better+worse) + r.rankMany*worse*float64(dimensions)
			if !(better > 1-1e-12 && better < 1+1e-12 && worse <= 0 && left >= -1e-12) {
				t.Errorf("%d dimensions, %d points: weights sum to %v and %v, and leave %v", dimensions, population, better, worse, left)
			}
		}
	}
}

// On a quadratic, the covariance tends to a multiple of the inverse Hessian.
func TestLearnsTheShapeOfAQuadratic(t *testing.T) {
	random, d := searchkit.NewRand(1), newDistribution([]float64{0.3, -0.2}, 0.1, 20)
	cost := func(p []float64) float64 { return math.Hypot(p[0]+p[1], 30*(p[0]-p[1])) }
	for range 25 {
		points := d.draw(random)
		slices.SortFunc(points, func(a, b []float64) int { return cmp.Compare(cost(a), cost(b)) })
		d.update(points)
	}
	ratio, slope := d.lengths[1]/d.lengths[0], d.axes.At(1, 1)/d.axes.At(0, 1)
	if !(ratio > 15 && ratio < 60 && math.Abs(slope-1) < 0.05) {
		t.Errorf("the long axis is %v times the short one and has slope %v, want 30 and 1", ratio, slope)
	}
}

func TestRestartsDoubleThePopulationAndLeaveALocalOptimum(t *testing.T) {
	var trap searchtest.Function = func(point []float64) search.Score {
		return searchtest.Feasible(max(searchtest.Bowl(0.2, 0.2)(point).Value, 1000*searchtest.Bowl(0.8, 0.8)(point).Value-20))
	}
	for restarts, want := range []float64{-20, 0} {
		settings := DefaultSettings()
		settings.InitialSigma, settings.MaxRestarts = 0.001, restarts
		strategy, err := New(2, []float64{0.8, 0.8}, 1, settings)
		if err != nil {
			t.Fatal(err)
		}
		largest := 0
		result, err := search.Maximize(t.Context(), strategy, func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
			largest = max(largest, len(batch.Points))
			return trap.Objective(ctx, batch)
		}, search.Options{})
		if err != nil || math.Abs(result.Score.Value-want) > 0.01 || largest != 6<<restarts {
			t.Errorf("%d restarts: score %v from batches of up to %d (error: %v)", restarts, result.Score.Value, largest, err)
		}
	}
}
