package search

import "math"

// Bound is the range of one parameter. Low must be below High, and positive
// if Log is set.
type Bound struct {
	Low, High float64
	// Log makes equal steps in the unit interval equal ratios of the parameter.
	Log bool
}

// Between is the range from low to high, on a log scale unless it reaches 0.
func Between(low, high float64) Bound { return Bound{Low: low, High: high, Log: low > 0} }

// FromUnit maps [0, 1] onto the range. It is exact at the ends and never
// leaves the range.
func (b Bound) FromUnit(unit float64) float64 {
	switch {
	case unit <= 0:
		return b.Low
	case unit >= 1:
		return b.High
	}
	value := b.Low + unit*(b.High-b.Low)
	if b.Log {
		value = b.Low * math.Exp(unit*math.Log(b.High/b.Low))
	}
	return min(max(value, b.Low), b.High)
}

// ToUnit is the inverse of FromUnit. A value outside the range maps to the
// nearer end.
func (b Bound) ToUnit(value float64) float64 {
	switch {
	case value <= b.Low:
		return 0
	case value >= b.High:
		return 1
	case b.Log:
		return math.Log(value/b.Low) / math.Log(b.High/b.Low)
	}
	return (value - b.Low) / (b.High - b.Low)
}

// Box holds one Bound per parameter, and maps between parameter values and
// the unit cube in which strategies search.
type Box []Bound

// FromUnit returns the parameter values at a point of the unit cube.
func (b Box) FromUnit(point []float64) []float64 {
	return b.convert(point, Bound.FromUnit)
}

// ToUnit returns the point of the unit cube nearest to the parameter values.
func (b Box) ToUnit(values []float64) []float64 {
	return b.convert(values, Bound.ToUnit)
}

func (b Box) convert(from []float64, mapping func(Bound, float64) float64) []float64 {
	to := make([]float64, len(b))
	for i, bound := range b {
		to[i] = mapping(bound, from[i])
	}
	return to
}
