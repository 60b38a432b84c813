package searchkit

import "math"

// foldMargin is the width of the strip inside each bound where the fold curves.
const foldMargin = 0.05

// Fold maps the real line onto [0, 1]: unchanged in the middle, by a parabola
// near each bound, and mirrored beyond. Clamping instead would flatten a simplex
// against the bound and make opposite perturbations unequal.
func Fold(free float64) float64 {
	const width = 1 + 2*foldMargin
	fromLow := math.Abs(math.Remainder(free+foldMargin, 2*width))
	fromHigh := width - fromLow
	switch {
	case free >= foldMargin && free <= 1-foldMargin:
		return free
	case fromLow < 2*foldMargin:
		return fromLow * fromLow / (4 * foldMargin)
	case fromHigh < 2*foldMargin:
		return 1 - fromHigh*fromHigh/(4*foldMargin)
	}
	return fromLow - foldMargin
}

// Unfold is the inverse of Fold.
func Unfold(unit float64) float64 {
	switch {
	case unit < foldMargin:
		return math.Sqrt(4*foldMargin*unit) - foldMargin
	case unit > 1-foldMargin:
		return 1 + foldMargin - math.Sqrt(4*foldMargin*(1-unit))
	}
	return unit
}

// Mapped applies a mapping, such as Fold, to each coordinate of a point.
func Mapped(point []float64, mapping func(float64) float64) []float64 {
	image := make([]float64, len(point))
	for i, coordinate := range point {
		image[i] = mapping(coordinate)
	}
	return image
}
