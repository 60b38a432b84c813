package fit

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/search"
)

func TestIntervalsAtTheLimits(t *testing.T) {
	limits := search.Bound{Low: 1, High: 1000, Log: true}
	for name, c := range map[string]struct{ got, want Interval }{
		"inside":    {wald(100, 10, 1e6, limits, false), Interval{82.2, 121.7, false, false}},
		"few terms": {wald(100, 10, 4, limits, false), Interval{75.8, 132.0, false, false}},
		"lower":     {wald(1, 20, 1e6, limits, true), Interval{1, 33.9, true, false}},
		"upper":     {wald(1000, 1000, 1e6, limits, true), Interval{378.1, 1000, false, true}},
		"unknown":   {wald(100, math.NaN(), 10, limits, false), Interval{1, 1000, true, true}},
	} {
		c.got.Low, c.got.High = scalar.Round(c.got.Low, 1), scalar.Round(c.got.High, 1)
		if c.got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
}
