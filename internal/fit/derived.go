package fit

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// withinTerms makes the interval of a derived quantity agree with those of its
// terms. It must reach as far as each term can take it while all the others
// pull the other way, and cannot reach further than all of them together.
func (s *space) withinTerms(q derived, own uncertainty.Interval, free []uncertainty.Interval) uncertainty.Interval {
	lowest, highest := s.corners(q, func(k int) (float64, float64) { return free[k].Low, free[k].High })
	low, high := max(own.Low, q.value(lowest)), min(own.High, q.value(highest))
	var openBelow, openAbove bool
	for _, t := range q.terms {
		i := s.free[t.coordinate]
		low = min(low, q.value(replaced(highest, i, lowest[i])))
		high = max(high, q.value(replaced(lowest, i, highest[i])))
		// A term without an upper end leaves the quantity without one too.
		if free[t.coordinate].OpenAbove {
			openAbove = openAbove || t.rises
			openBelow = openBelow || !t.rises
		}
	}
	interval := uncertainty.Within(low, high, q.limits)
	interval.OpenBelow = interval.OpenBelow || openBelow
	interval.OpenAbove = interval.OpenAbove || openAbove
	return interval
}

func replaced(values []float64, i int, value float64) []float64 {
	values = slices.Clone(values)
	values[i] = value
	return values
}

// leastSums tries, for each sum whose terms are all weak, the point where all
// of them are at their lower limits, and lists those that fit about as well as
// the best. The terms' own profiles cannot tell: a clean split is all isolation,
// or all migration at a rate of 0, and yet its time is not 0.
func (s *summit) leastSums(ctx context.Context, sampling *mat.Dense) (allowed [][]float64, err error) {
	all, err := s.level(auto.AllData)
	if err != nil {
		return nil, err
	}
	for _, q := range s.derivedQuantities() {
		if slices.ContainsFunc(q.terms, func(t term) bool { return !t.rises || !s.isWeak(t.coordinate, sampling) }) {
			continue
		}
		s.announce("intervals", 0, 0)
		objective, start := s.objective(all), slices.Clone(s.peak.Point)
		for _, t := range slices.Backward(q.terms) {
			objective = holding(objective, t.coordinate, 0)
			start = slices.Delete(start, t.coordinate, t.coordinate+1)
		}
		top, err := s.refit(ctx, objective, start)
		if errors.Is(err, search.ErrNoFeasiblePoint) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if s.fitsAsWell(s.best.LogLikelihood-top.Score.Value, len(q.terms)) {
			point := top.Best
			for _, t := range q.terms {
				point = slices.Insert(point, t.coordinate, 0)
			}
			allowed = append(allowed, point)
		}
	}
	return allowed, nil
}
