package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// curves gives the curves at the corrected point their bands, by the delta method.
// Those are widened to hold the curves at the allowed points, at the ends of each time's interval, and between the bootstrap's percentiles.
func (p *problem) curves(s *space, c correction, found intervals) []Curve {
	const step = 1e-6
	estimates := found.estimates
	breaks, populations := curveBreaks(s.marks(c.history, estimates), p.meanTimes), sampled(s.model, c.history)
	curves := curvesOf(c.history, populations, breaks)
	curvesAt := func(point []float64) []Curve {
		history, err := s.model.Resolve(s.values(point))
		if err != nil {
			return curves
		}
		return curvesOf(history, populations, breaks)
	}
	covariance := c.covariance()
	var nearby, others, resampled [][]Curve
	steps := make([]float64, len(c.point))
	for k := range steps {
		steps[k] = math.Copysign(step, 0.5-c.point[k])
		nearby = append(nearby, curvesAt(moved(c.point, k, steps[k])))
	}
	for _, point := range slices.Concat(found.allowed, s.atEndsOfTimes(c.point, covariance, estimates)) {
		others = append(others, curvesAt(point))
	}
	for _, point := range found.resampled {
		resampled = append(resampled, curvesAt(point))
	}

	gradient := mat.NewVecDense(len(steps), nil)
	for j := range curves {
		curve := &curves[j]
		standardErrors := make([]float64, len(curve.Steps))
		for i, at := range curve.Steps {
			for k := range steps {
				gradient.SetVec(k, (nearby[k][j].Steps[i].Estimate-at.Estimate)/steps[k])
			}
			standardErrors[i] = math.Sqrt(max(mat.Inner(gradient, covariance, gradient), 0))
		}
		for i := range curve.Steps {
			band := curve.wald(i, standardErrors[i], c.df)
			if len(s.model.Penalty) > 0 {
				band = curve.smoothedBand(i, standardErrors, c.df)
			}
			band = band.holding(valuesIn(others, j, i)...)
			if resampled != nil {
				band = band.holding(percentiles(valuesIn(resampled, j, i)))
			}
			curve.Steps[i].Low, curve.Steps[i].High = band.Low, band.High
		}
	}
	p.markInformed(curves, c.history.RecombRate)
	return trimMigration(curves)
}

// valuesIn gives a step of a curve in each of several histories.
func valuesIn(histories [][]Curve, curve, step int) (values []float64) {
	for _, curves := range histories {
		values = append(values, curves[curve].Steps[step].Estimate)
	}
	return values
}

// marks lists the times at which a curve or its band may jump.
func (s *space) marks(history demography.Demography, estimates []Estimate) (times []float64) {
	for _, e := range history.Epochs {
		times = append(times, e.Start)
	}
	for _, e := range estimates {
		if e.Kind == demography.Time && !s.model.IsSmooth() && slices.Contains(history.SeenSplits(), e.Value) {
			times = append(times, e.Interval.Low, e.Interval.High)
		}
	}
	return times
}

// limits holds every value of a step, and gives its scale.
func (c *Curve) limits(i int) search.Bound {
	value := c.Steps[i].Estimate
	switch {
	case c.Kind == SharedAncestryCurve:
		return search.Bound{High: 1}
	case c.Kind == CrossCoalescenceCurve:
		return search.Bound{High: max(value, 2)}
	case value == 0:
		return search.Bound{}
	}
	return search.Bound{Low: min(value, demography.MinRate), High: max(value, 1/demography.MinRate), Log: true}
}

func (c *Curve) wald(i int, standardError float64, df int) Interval {
	return wald(c.Steps[i].Estimate, standardError, df, c.limits(i), false)
}

// smoothedBand allows for a change being placed a step too early or too late. That cannot take it beyond its neighbours' bands.
func (c *Curve) smoothedBand(i int, standardErrors []float64, df int) Interval {
	// Near 0 and 1 the delta method gives a share no width.
	const shareMargin = 0.01
	previous, next := max(i-1, 0), min(i+1, len(c.Steps)-1)
	before, after := c.Steps[previous].Estimate, c.Steps[next].Estimate
	placement, margin := 0.0, 0.0
	if c.Kind.isShare() {
		placement, margin = (after-before)/2, shareMargin
	} else if before > 0 && after > 0 {
		placement = c.Steps[i].Estimate * math.Log(after/before) / 2
	}
	lowest, highest := math.Inf(1), 0.0
	for j := previous; j <= next; j++ {
		own := c.wald(j, standardErrors[j], df)
		lowest, highest = min(lowest, own.Low), max(highest, own.High)
	}
	band := c.wald(i, math.Hypot(standardErrors[i], placement), df)
	return within(max(band.Low, lowest)-margin, min(band.High, highest)+margin, c.limits(i))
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
