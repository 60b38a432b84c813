package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// curves gives the curves at the corrected point their bands, by the delta method.
// Those are widened to hold the curves at the allowed points, and at the ends of each time's interval.
func (p *problem) curves(s *space, c correction, estimates []Estimate, allowed [][]float64) []Curve {
	const step = 1e-6
	breaks, populations := curveBreaks(c.history, p.meanTimes), sampled(s.model, c.history)
	curves := curvesOf(c.history, populations, breaks)
	curvesAt := func(point []float64) []Curve {
		history, err := s.model.Resolve(s.values(point))
		if err != nil {
			return curves
		}
		return curvesOf(history, populations, breaks)
	}
	covariance := c.covariance()
	var nearby, others [][]Curve
	steps := make([]float64, len(c.point))
	for k := range steps {
		steps[k] = math.Copysign(step, 0.5-c.point[k])
		nearby = append(nearby, curvesAt(moved(c.point, k, steps[k])))
	}
	for _, point := range slices.Concat(allowed, s.atEndsOfTimes(c.point, covariance, estimates)) {
		others = append(others, curvesAt(point))
	}

	gradient := mat.NewVecDense(len(steps), nil)
	for j := range curves {
		curve := &curves[j]
		for i := range curve.Steps {
			at := &curve.Steps[i]
			for k := range steps {
				gradient.SetVec(k, (nearby[k][j].Steps[i].Estimate-at.Estimate)/steps[k])
			}
			standardError := math.Sqrt(max(mat.Inner(gradient, covariance, gradient), 0))
			at.Low, at.High = curve.band(i, standardError, c.df, len(s.model.Penalty) > 0)
			for _, other := range others {
				at.Low, at.High = min(at.Low, other[j].Steps[i].Estimate), max(at.High, other[j].Steps[i].Estimate)
			}
		}
	}
	p.markInformed(curves, c.history.RecombRate)
	return trimMigration(curves)
}

// band is the Wald interval of a step. A smoothed curve's also allows for a change being placed a step too early or late.
func (c *Curve) band(i int, standardError float64, df int, smoothed bool) (low, high float64) {
	// Near 0 and 1 the delta method gives a share no width.
	const shareMargin = 0.01
	value := c.Steps[i].Estimate
	before, after := c.Steps[max(i-1, 0)].Estimate, c.Steps[min(i+1, len(c.Steps)-1)].Estimate
	limits := search.Bound{Low: min(demography.MinRate, value), High: 1 / demography.MinRate, Log: true}
	placement, margin := 0.0, 0.0
	switch {
	case c.Kind.isShare():
		limits = search.Bound{High: max(value, 1)}
		if c.Kind == CrossCoalescenceCurve {
			limits.High = max(value, 2)
		}
		placement, margin = (after-before)/2, shareMargin
	case value == 0:
		return 0, 0
	case before > 0 && after > 0:
		placement = value * math.Log(after/before) / 2
	}
	if !smoothed {
		placement, margin = 0, 0
	}
	band := wald(value, math.Hypot(standardError, placement), df, limits, false)
	return max(band.Low-margin, limits.Low), min(band.High+margin, limits.High)
}

// atEndsOfTimes lists the points at which one time is at an end of its interval.
// A slope cannot show how an event's time moves a curve that jumps there.
func (s *space) atEndsOfTimes(point []float64, covariance mat.Matrix, estimates []Estimate) (points [][]float64) {
	for k, i := range s.free {
		e := estimates[i]
		if e.Kind != demography.Time || e.FromProfile || e.PoorlyIdentified || e.AtBound {
			continue
		}
		for _, end := range []float64{e.Interval.Low, e.Interval.High} {
			shift := (s.box[k].ToUnit(end) - point[k]) / covariance.At(k, k)
			following := make([]float64, len(point))
			for l := range following {
				following[l] = min(max(point[l]+shift*covariance.At(l, k), 0), 1)
			}
			points = append(points, following)
		}
	}
	return points
}

// trimMigration ends each curve of migration after its last step with any, and drops those with none.
func trimMigration(curves []Curve) []Curve {
	for i := range curves {
		c := &curves[i]
		for c.Kind == MigrationCurve && len(c.Steps) > 0 && c.Steps[len(c.Steps)-1].Estimate == 0 {
			c.Steps = c.Steps[:len(c.Steps)-1]
		}
	}
	return slices.DeleteFunc(curves, func(c Curve) bool { return len(c.Steps) == 0 })
}
