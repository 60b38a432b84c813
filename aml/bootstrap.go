package aml

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// bootstrap simulates data sets at the estimate and refits each from there, by
// the default method whichever method found the estimate.
func (l *lockstep) bootstrap(ctx context.Context, plan plan, best *mode) ([]*chain, error) {
	var data *mat.Dense
	source := newChain(l.problem, plan.Seed, forBootstrap, plan.Bootstrap)
	err := l.run(ctx, "simulating data sets", []*chain{source}, func(c *chain) error {
		data = c.simulate(c.drawsAt(nil, best.x, plan.Bootstrap))
		return nil
	})
	if err != nil {
		return nil, err
	}
	refits := make([]*chain, plan.Bootstrap)
	for i := range refits {
		c := newChain(l.problem, plan.Seed, forRefit+uint64(i), plan.perRefit)
		c.observed, c.x, c.shape = data.RawRowView(i), slices.Clone(best.x), best.runs[0].shape
		refits[i] = c
	}
	return refits, l.run(ctx, "bootstrap", refits, func(c *chain) error {
		c.approach()
		c.refine()
		return nil
	})
}

// basicInterval reflects the refits' 2.5% and 97.5% quantiles in the estimate,
// which corrects for bias. A quantile that a wall has cut short would reflect
// to a limit that is too near, so the other tail then stands in for it.
func basicInterval(estimate float64, refits []float64, atWall func(float64) bool) (low, high float64) {
	below, above := quantile(refits, 0.025), quantile(refits, 0.975)
	low, high = 2*estimate-above, 2*estimate-below
	if atWall(below) {
		high = max(high, above)
	}
	if atWall(above) {
		low = min(low, below)
	}
	return min(low, estimate), max(high, estimate)
}

// Interval is the 95% bootstrap interval of a positive function of the
// parameters, on the log scale. It is false without a bootstrap, or if the
// function is not always positive.
func (r *Result) Interval(function func(values []float64) float64) (low, high float64, ok bool) {
	var logs []float64
	for _, values := range append([][]float64{r.Values()}, r.Refits...) {
		value := function(values)
		if !(value > 0) {
			return 0, 0, false
		}
		logs = append(logs, math.Log(value))
	}
	if len(logs) == 1 {
		return 0, 0, false
	}
	low, high = basicInterval(logs[0], logs[1:], func(float64) bool { return false })
	return math.Exp(low), math.Exp(high), true
}
