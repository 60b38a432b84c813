package result

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

func TestOnlyAPosteriorThatReachesItsPriorIsMarked(t *testing.T) {
	wide := demography.Prior{Family: demography.LogUniform, Low: 1e-6, High: 1e6}
	bell := demography.Prior{Family: demography.LogNormal, Low: math.Exp(-1.96), High: math.Exp(1.96)}
	peak := func(deviation float64) func(float64) float64 { return distuv.LogNormal{Sigma: deviation}.Quantile }
	for name, c := range map[string]struct {
		prior        demography.Prior
		bound        *search.Bound
		quantile     func(share float64) float64
		below, above bool
	}{
		"a peak":                 {prior: wide, quantile: peak(1)},
		"a peak near 0":          {prior: demography.Prior{Family: demography.Uniform, High: 1e3}, quantile: peak(0.3)},
		"a peak within a bell":   {prior: bell, quantile: peak(0.3)},
		"a peak cut by a bound":  {prior: wide, bound: &search.Bound{High: 1}, quantile: func(u float64) float64 { return peak(1)(u / 2) }, above: true},
		"only an upper limit":    {prior: wide, quantile: func(u float64) float64 { return math.Pow(1e-6, u) }, below: true},
		"the bell itself":        {prior: bell, quantile: peak(1), below: true, above: true},
		"the exponential itself": {prior: demography.Prior{Family: demography.Exponential, Mean: 1}, quantile: distuv.Exponential{Rate: 1}.Quantile, below: true, above: true},
	} {
		values := make([]float64, 1000)
		for i := range values {
			values[i] = c.quantile((float64(i) + 0.5) / 1000)
		}
		m := Marginal{Prior: &c.prior, Quantiles: quantilesOf(values)}
		m.markPriorLimits(values, c.bound)
		if m.PriorLimitsBelow != c.below || m.PriorLimitsAbove != c.above {
			t.Errorf("%s is marked below: %v, and above: %v", name, m.PriorLimitsBelow, m.PriorLimitsAbove)
		}
	}
}
