package fit

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/internal/uncertainty"
)

// weakError is the relative standard error beyond which a log-likelihood cannot
// be trusted to be a parabola.
const weakError = 0.12

// profileBudget is the number of gaps that the profiles of weak parameters may score.
var profileBudget = 300_000_000

// intervals come from the covariance where the peak is narrow. A weakly
// identified parameter's comes from its profile instead, and each is widened to
// hold every point that was seen to fit about as well as the best.
func (s *summit) intervals(ctx context.Context, r *Result, c uncertainty.Correction, sampling, covariance *mat.Dense) error {
	weak, err := s.traceWeak(ctx, sampling)
	if err != nil {
		return err
	}
	leastSums, err := s.leastSums(ctx, sampling)
	if err != nil {
		return err
	}
	rivals := s.rivals()
	allowed := slices.Concat(rivals, weak.allowed, leastSums)
	for i, point := range allowed {
		allowed[i] = s.carry(point, c, sampling)
	}
	independent := s.peak.Covariance(nil)
	spreadOf := func(q quantity) float64 {
		return max(q.standardError(c.Point, covariance), q.standardError(c.Point, independent))
	}
	fromProfile := map[string]bool{}
	intervalOf := func(q quantity) uncertainty.Interval {
		e := r.Parameters[q.name]
		i := uncertainty.Interval{Low: e.Estimate, High: e.Estimate}
		if !fromProfile[q.name] {
			i = uncertainty.Wald(e.Estimate, spreadOf(q), s.variance.Freedom, q.limits, e.AtBound)
		}
		for _, point := range allowed {
			i.Low, i.High = min(i.Low, q.at(point)), max(i.High, q.at(point))
		}
		return uncertainty.Within(i.Low, i.High, q.limits)
	}

	var free, derived []uncertainty.Interval
	for k, q := range s.freeQuantities() {
		fromProfile[q.name] = slices.Contains(weak.traced, k)
		free = append(free, intervalOf(q))
	}
	for _, q := range s.derivedQuantities() {
		// Profiles replace the parabola only if they cover all that the quantity depends on.
		covered := !slices.ContainsFunc(q.terms, func(t term) bool { return !slices.Contains(weak.traced, t.coordinate) })
		narrow := spreadOf(q.quantity) < weakError*r.Parameters[q.name].Estimate
		fromProfile[q.name] = covered && !narrow
		derived = append(derived, intervalOf(q.quantity))
	}

	s.setIntervals(r, free, derived)
	for name, profiled := range fromProfile {
		r.Parameters[name].FromProfile = profiled
	}
	if len(rivals) > 0 {
		r.note("Another optimum fits nearly as well (%.2f lower), so the intervals include it; see other_optima in result.json.",
			s.optima[0].Behind)
	}
	if len(weak.untraced) > 0 {
		r.note("These intervals are rough, since the peak is wide and their profiles would take too long: %s. "+
			"--profile NAME traces one.", strings.Join(weak.untraced, ", "))
	}
	return nil
}

// fitsAsWell reports whether a likelihood-ratio test with some degrees of
// freedom, scaled for dependence, allows a point that is so far behind the best.
func (s *summit) fitsAsWell(behind float64, freedom int) bool {
	factors := s.sandwichFactors()
	slices.Sort(factors)
	return 2*behind/factors[len(factors)/2] < distuv.ChiSquared{K: float64(freedom)}.Quantile(uncertainty.Level)
}

// rivals lists the other peaks that fit about as well as the best.
func (s *summit) rivals() (points [][]float64) {
	for _, o := range s.optima {
		if s.fitsAsWell(o.Behind, 1) {
			points = append(points, s.point(o.values))
		}
	}
	return points
}

// isWeak reports whether the peak cannot be taken for a parabola along a coordinate.
func (s *summit) isWeak(k int, sampling *mat.Dense) bool {
	narrow := math.Sqrt(sampling.At(k, k)) < weakError*s.peak.Fold[k]
	return !narrow || s.peak.Held[k]
}

// weakProfiles is what was learnt of the coordinates along which the peak is no parabola.
type weakProfiles struct {
	// allowed holds points along the profiles of the traced coordinates.
	allowed [][]float64
	traced  []int
	// untraced names the parameters for which the budget did not suffice.
	untraced []string
}

// traceWeak follows the profiles of as many weak coordinates as a fixed amount of work allows.
func (s *summit) traceWeak(ctx context.Context, sampling *mat.Dense) (weak weakProfiles, err error) {
	const (
		modelGaps   = 10_000 // a model costs as much as so many gaps, for each parameter
		usualSteps  = 50     // evaluations in a profile
		usualStates = 24
		stride      = 1.1
	)
	// A penalty makes a parabola of the directions that the data leave open.
	if s.model.Penalty != nil {
		return weak, nil
	}
	factors := s.sandwichFactors()
	fineness := max(s.grid.States*s.grid.States/(usualStates*usualStates), 1)
	steps := profileBudget / (fineness * (countGaps(s.layout.Blocks) + modelGaps*len(s.free)))
	for k, i := range s.free {
		if !s.isWeak(k, sampling) {
			continue
		}
		if steps < usualSteps {
			weak.untraced = append(weak.untraced, s.parameters[i].Name)
			continue
		}
		w := &walk{summit: s, stage: "intervals", coordinate: k, factor: factors[k], stride: stride, farEnough: threshold}
		if err := w.bothWays(ctx, math.Sqrt(sampling.At(k, k))); err != nil {
			return weak, err
		}
		weak.allowed = append(weak.allowed, w.allowed...)
		weak.traced = append(weak.traced, k)
		steps -= w.evaluations
	}
	return weak, nil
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

// setIntervals takes those of the free parameters and of the derived quantities, each in order.
func (s *space) setIntervals(r *Result, free, derived []uncertainty.Interval) {
	for k, q := range s.freeQuantities() {
		r.Parameters[q.name].setInterval(free[k], q)
	}
	for i, q := range s.derivedQuantities() {
		r.Parameters[q.name].setInterval(s.withinTerms(q, derived[i], free), q.quantity)
	}
}

func (e *Estimate) setInterval(i uncertainty.Interval, q quantity) {
	// A parameter whose interval spans more than this factor says little.
	const poorly = 5
	if i.Low == q.limits.Low {
		i.Low = q.least
	}
	e.Interval = &Interval{i.Low, i.High, i.OpenBelow, i.OpenAbove}
	e.PoorlyIdentified = i.OpenBelow && i.OpenAbove || !e.AtBound && i.High > poorly*i.Low
}
