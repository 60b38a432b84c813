package fit

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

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
		r.Resamples = append(r.Resamples, s.values(points[i]))
	}
	r.Intervals.Method = Bootstrap
	const tail = (1 - uncertainty.Level) / 2
	for _, q := range s.quantities() {
		values := make([]float64, count)
		for i, point := range points {
			values[i] = q.at(point)
		}
		slices.Sort(values)
		e := r.Parameters[q.name]
		low, high := stat.Quantile(tail, stat.Empirical, values, nil), stat.Quantile(1-tail, stat.Empirical, values, nil)
		e.setInterval(uncertainty.Within(min(low, e.Estimate), max(high, e.Estimate), q.limits), q)
	}
	return nil
}

// refit climbs an objective from a point that is near its peak.
func (s *summit) refit(ctx context.Context, objective search.Objective, start []float64) (search.Result, error) {
	const tolerance, mostSteps = 0.01, 100
	return search.Maximize(ctx, newton.New(start, tolerance), objective, search.Options{MaxIterations: mostSteps})
}
