package scaling

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Range holds the low and the high end of a 95% range, which is log-normal. It is zero for a number that is taken as known.
type Range [2]float64

// Known reports whether there is no range.
func (r Range) Known() bool { return r == Range{} }

// Centre is the geometric mean of the ends.
func (r Range) Centre() float64 { return math.Sqrt(r[0] * r[1]) }

// String words the range for a person.
func (r Range) String() string { return fmt.Sprintf("%.4g to %.4g", r[0], r[1]) }

// margin is the distance from the centre to either end, on the log scale.
func (r Range) margin() float64 {
	if r.Known() {
		return 0
	}
	return math.Log(r[1]/r[0]) / 2
}

// HasRange reports whether either number was given as a range.
func (s Scale) HasRange() bool { return !s.MuRange.Known() || !s.GenerationTimeRange.Known() }

// Centre is the scale without its ranges.
func (s Scale) Centre() Scale { return Scale{Mu: s.Mu, GenerationTime: s.GenerationTime} }

// Draw is a scale without ranges, whose numbers are drawn independently from those of s.
func (s Scale) Draw(random *rand.Rand) Scale {
	const deviations = 1.959963984540054 // in the margin of a 95% range
	factor := func(r Range) float64 { return math.Exp(random.NormFloat64() * r.margin() / deviations) }
	return Scale{Mu: s.Mu * factor(s.MuRange), GenerationTime: s.GenerationTime * factor(s.GenerationTimeRange)}
}

// MuPerYearRange is that of MuPerYear. It is zero if that is unknown, or if neither number is a range.
func (s Scale) MuPerYearRange() Range {
	if !s.HasRange() {
		return Range{}
	}
	factor := s.Factor(Years)
	return Range{s.MuPerYear() / factor, s.MuPerYear() * factor}
}

// Factor is how many times larger or smaller the ranges alone allow a value in a unit to be. It is 1 without ranges.
func (s Scale) Factor(unit Unit) float64 { return math.Exp(s.margin(unit)) }

// margin is the 95% margin of error of a unit's logarithm. Every unit goes as mu or as 1/mu,
// and years also as the generation time, whose error is taken to be independent.
func (s Scale) margin(unit Unit) float64 {
	if unit == Years {
		return math.Hypot(s.MuRange.margin(), s.GenerationTimeRange.margin())
	}
	return s.MuRange.margin()
}

// Interval is an estimate with its 95% interval.
type Interval struct {
	Estimate, Low, High float64
	// OpenBelow and OpenAbove mark an end that the data do not limit.
	OpenBelow, OpenAbove bool
}

// Widen adds a unit's error to each side of an interval, in quadrature on the log scale.
// That commutes with Convert, so the interval may be in the unit or still in the model's terms.
// An open end stays where it is, and so does one that is infinitely far on that scale.
func (s Scale) Widen(unit Unit, i Interval) Interval {
	margin := s.margin(unit)
	growth := func(end float64, open bool) float64 {
		if open || end <= 0 || i.Estimate <= 0 {
			return 1
		}
		side := math.Abs(math.Log(end) - math.Log(i.Estimate))
		return math.Exp(math.Hypot(side, margin) - side)
	}
	i.Low /= growth(i.Low, i.OpenBelow)
	i.High *= growth(i.High, i.OpenAbove)
	return i
}
