package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/uncertainty"
)

// weakError is the relative standard error beyond which a log-likelihood cannot
// be trusted to be a parabola.
const weakError = 0.12

// intervals come from the covariance where the peak is narrow. A weakly
// identified parameter's comes from its profile instead, and each is widened to
// hold every point that was seen to fit about as well as the best.
func (s *summit) intervals(ctx context.Context, r *Result, correction uncertainty.Correction, sampling, covariance *mat.Dense) error {
	allowed, traced, err := s.allowedPoints(ctx, sampling)
	if err != nil {
		return err
	}
	for i, point := range allowed {
		allowed[i] = s.carry(point, correction, sampling)
	}
	independent := s.peak.Covariance(nil)
	for k, q := range s.quantities() {
		e := r.Parameters[q.name]
		spread := max(q.standardError(correction.Point, covariance), q.standardError(correction.Point, independent))
		i := uncertainty.Wald(e.Estimate, spread, s.variance.Freedom, q.limits, e.AtBound)
		if e.FromProfile = slices.Contains(traced, k) || e.Derived && len(traced) > 0 && !(spread < weakError*e.Estimate); e.FromProfile {
			i.Low, i.High = e.Estimate, e.Estimate
		}
		for _, point := range allowed {
			i.Low, i.High = min(i.Low, q.at(point)), max(i.High, q.at(point))
		}
		e.setInterval(uncertainty.Within(i.Low, i.High, q.limits), q)
	}
	return nil
}

// allowedPoints lists the rival peaks, and points along the profiles of the weak
// coordinates, as many of those as can be traced in reasonable time.
func (s *summit) allowedPoints(ctx context.Context, sampling *mat.Dense) (allowed [][]float64, traced []int, err error) {
	// Profiles may score about this many gaps. A model costs as much as some gaps for each parameter.
	const budget, modelGaps, usualSteps, stride = 3e8, 10_000, 50, 1.1
	factors := s.sandwichFactors()
	typical := slices.Sorted(slices.Values(factors))[len(factors)/2]
	for _, o := range s.optima {
		if o.Behind/typical < threshold*threshold/2 {
			allowed = append(allowed, s.point(o.values))
		}
	}
	// A penalty makes a parabola of the directions that the data leave open.
	if s.model.Penalty != nil {
		return allowed, nil, nil
	}
	const usualStates = 24
	fineness := max(s.grid.States*s.grid.States/(usualStates*usualStates), 1)
	steps := budget / (fineness * (countGaps(s.layout.Blocks) + modelGaps*len(s.free)))
	for k := 0; k < len(s.free) && steps >= usualSteps; k++ {
		spread := math.Sqrt(sampling.At(k, k))
		if spread < weakError*s.peak.Fold[k] && !s.peak.Held[k] {
			continue
		}
		w := &walk{summit: s, coordinate: k, factor: factors[k], stride: stride, farEnough: threshold}
		if err := w.bothWays(ctx, spread); err != nil {
			return nil, nil, err
		}
		allowed, traced, steps = append(allowed, w.allowed...), append(traced, k), steps-w.evaluations
	}
	return allowed, traced, nil
}

// carry moves a point near the peak as the correction moved the peak, and
// stretches its distance to allow for the correction's noise. A coordinate on a
// bound stays there.
func (s *summit) carry(point []float64, correction uncertainty.Correction, sampling *mat.Dense) []float64 {
	if correction.Noise == nil {
		return point
	}
	step := floats.SubTo(make([]float64, len(point)), point, s.peak.Point)
	for k := range step {
		if stretch := math.Sqrt(1 + min(correction.Noise.At(k, k)/sampling.At(k, k), 1)); onBound(point[k]) {
			step[k] *= 2 // well past the wall, so that it ends exactly on it
		} else {
			step[k] = step[k]*stretch + correction.Point[k] - s.peak.Point[k]
		}
	}
	return s.peak.Towards(step, 1)
}

func (e *Estimate) setInterval(i uncertainty.Interval, q quantity) {
	// A parameter whose interval spans more than this factor says little.
	const poorly = 5
	if i.OpenBelow && q.reachesZero {
		i.Low = 0
	}
	e.Interval = &Interval{i.Low, i.High, i.OpenBelow, i.OpenAbove}
	e.PoorlyIdentified = i.OpenBelow && i.OpenAbove || !e.AtBound && i.High > poorly*i.Low
}
