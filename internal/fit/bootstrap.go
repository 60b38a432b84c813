package fit

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// bootstrap refits resampled regions, and takes the intervals from their percentiles.
func (s *summit) bootstrap(ctx context.Context, r *Result, correction uncertainty.Correction, sampling *mat.Dense) error {
	count := s.Settings.Bootstrap
	random := rand.New(rand.NewPCG(s.Settings.Seed, 2))
	points := make([][]float64, count)
	for i := range points {
		s.announce("bootstrap", i, count)
		resampled := s.regions.blocks
		resampled.weights = make([]float64, resampled.count)
		for range resampled.count {
			resampled.weights[random.IntN(resampled.count)]++
		}
		refit, err := s.refit(ctx, s.objective(level{s.byRegion, resampled, 1}), s.peak.Point)
		if err != nil {
			return err
		}
		points[i] = s.carry(refit.Best, correction, sampling)
	}
	for _, point := range points {
		r.Resamples = append(r.Resamples, s.values(point))
	}
	var intervals []uncertainty.Interval
	for _, q := range s.quantities() {
		intervals = append(intervals, q.percentiles(points, r.Parameters[q.name].Estimate))
	}
	s.setIntervals(r, intervals[:len(s.free)], intervals[len(s.free):])
	return nil
}

// percentiles is the interval that the quantity's values at some points give. It holds the estimate.
func (q quantity) percentiles(points [][]float64, estimate float64) uncertainty.Interval {
	const tail = (1 - uncertainty.Level) / 2
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = q.at(point)
	}
	low, high := numeric.Quantile(values, tail), numeric.Quantile(values, 1-tail)
	return uncertainty.Within(min(low, estimate), max(high, estimate), q.limits)
}

// refit climbs an objective from a point that is near its peak.
func (s *summit) refit(ctx context.Context, objective search.Objective, start []float64) (search.Result, error) {
	const tolerance, mostSteps = 0.01, 100
	return search.Maximize(ctx, newton.New(start, tolerance), objective, search.Options{MaxIterations: mostSteps})
}
