package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
)

// Rates that vary within a window look like ancestral polymorphism, and more data do not shrink that bias.
// These shares hold it where the mutation rate varies over 10 kb and more.
const (
	timeAllowance = 0.02
	sizeAllowance = 0.04
)

// allowForFinerVariation moves out the ends of the intervals of times and sizes.
func (found *intervals) allowForFinerVariation() {
	found.allowances = map[demography.Kind]float64{demography.Time: timeAllowance, demography.CoalRate: sizeAllowance}
	for i := range found.estimates {
		e := &found.estimates[i]
		wider := e.Interval.widened(found.allowances[e.Kind])
		if e.Bounds != nil && wider.Low > 0 {
			wider.Low, wider.High = max(wider.Low, e.Bounds[0]), min(wider.High, e.Bounds[1])
		}
		e.Interval = &wider
	}
	for _, epoch := range found.bands {
		for i, band := range epoch {
			epoch[i] = Band{band.Recent.widened(sizeAllowance), band.Ancient.widened(sizeAllowance)}
		}
	}
	for _, curve := range found.curves {
		for i := 0; i < len(curve.Steps) && (curve.Kind == SizeCurve || curve.Kind == CoalRateCurve); i++ {
			step := &curve.Steps[i]
			wider := Interval{Low: step.Low, High: step.High}.widened(sizeAllowance)
			step.Low, step.High = wider.Low, wider.High
		}
	}
}

// withAllowances is the covariance of the estimate, in which all the times, and all the sizes,
// share a further error. It widens the best known of each kind as its allowance does.
func (found *intervals) withAllowances(s *space, c correction) *mat.Dense {
	covariance := c.covariance()
	for _, kind := range []demography.Kind{demography.Time, demography.CoalRate} {
		least := 1.0
		for _, q := range slices.Concat(s.freeQuantities(), s.derivedQuantities()) {
			if e := c.estimates[q.index]; e.Kind == kind {
				least = math.Min(least, q.standardError(c.point, c.covariance())/e.Value)
			}
		}
		together := mat.NewVecDense(len(s.free), nil)
		for k, i := range s.free {
			if s.parameters[i].Kind == kind {
				together.SetVec(k, 1/s.logSpan(k))
			}
		}
		more := found.allowances[kind] / criticalRoot
		covariance.RankOne(covariance, more*(more+2*least), together, together)
	}
	return covariance
}

// widened leaves a constant as it is, and an end that the data do not limit.
func (i Interval) widened(share float64) Interval {
	if i.Low == i.High {
		return i
	}
	if !i.OpenBelow {
		i.Low *= 1 - share
	}
	if !i.OpenAbove {
		i.High *= 1 + share
	}
	return i
}
