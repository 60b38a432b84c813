package uncertainty

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/search"
)

// Level is the coverage of every interval.
const Level = 0.95

// Interval is a range of values that the data allow.
type Interval struct {
	Low, High float64
	// OpenBelow and OpenAbove mark an end that is the limit of the search
	// rather than of the data.
	OpenBelow, OpenAbove bool
}

// Wald is the interval of a value with a standard error, within limits. It is
// symmetric on the limits' scale, and one-sided if the value is at one of them.
// Df is the degrees of freedom of the standard error.
func Wald(value, standardError float64, df int, limits search.Bound, atLimit bool) Interval {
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
	return Within(low, high, limits)
}

// Within cuts a range at the limits. An end that is not a number is left open.
func Within(low, high float64, limits search.Bound) Interval {
	i := Interval{low, high, !(low > limits.Low), !(high < limits.High)}
	if i.OpenBelow {
		i.Low = limits.Low
	}
	if i.OpenAbove {
		i.High = limits.High
	}
	return i
}
