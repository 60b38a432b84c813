package fit

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/search"
)

// wald is the Wald interval of a value with a standard error, within limits. It is
// symmetric on the limits' scale, and one-sided if the value is at one of them.
// Df is the degrees of freedom of the standard error.
func wald(value, standardError float64, df int, limits search.Bound, atLimit bool) Interval {
	t := distuv.StudentsT{Sigma: 1, Nu: float64(df)}
	reach := t.Quantile((1+Level)/2) * standardError
	low, high := value-reach, value+reach
	switch oneSided := t.Quantile(Level) * standardError; {
	case atLimit && limits.ToUnit(value) < 0.5:
		// Near 0 the likelihood is a parabola in the value, not in its logarithm.
		low, high = limits.Low, value+oneSided
	case atLimit && limits.Log:
		low, high = value/(1+oneSided/value), limits.High
	case atLimit:
		low, high = value-oneSided, limits.High
	case limits.Log:
		low, high = value*math.Exp(-reach/value), value*math.Exp(reach/value)
	}
	return within(low, high, limits)
}

// holding widens an interval to hold some values.
func (i Interval) holding(values ...float64) Interval {
	for _, value := range values {
		i.Low, i.High = min(i.Low, value), max(i.High, value)
	}
	return i
}

// within cuts a range at the limits. An end that is not a number is left open.
func within(low, high float64, limits search.Bound) Interval {
	i := Interval{low, high, !(low > limits.Low), !(high < limits.High)}
	if i.OpenBelow {
		i.Low = limits.Low
	}
	if i.OpenAbove {
		i.High = limits.High
	}
	return i
}
