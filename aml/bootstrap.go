package aml

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// refitsAtOnce share their batches. A checkpoint keeps only where they end,
// since their summaries could fill a disk.
const refitsAtOnce = 50

// refit is the outcome for one bootstrap data set.
type refit struct {
	x           []float64
	converged   bool
	simulations int
}

// bootstrap simulates data sets at the estimate and refits each from there, by
// the default method whichever method found the estimate.
func (l *lockstep) bootstrap(ctx context.Context, plan plan, best *mode) (refits []refit, err error) {
	var data *mat.Dense
	l.progress = Progress{Phase: "bootstrap", Planned: plan.Bootstrap * (1 + plan.perRefit)}
	whole := *l
	whole.thinned = Thinned{}
	err = whole.run(ctx, []*chain{whole.newChain(plan.Seed, forBootstrap, plan.Bootstrap)}, func(c *chain) error {
		data = c.simulate(c.drawsAt(nil, best.x, plan.Bootstrap))
		return nil
	})
	l.progress = whole.progress
	for len(refits) < plan.Bootstrap && err == nil {
		var chains []*chain
		for i := len(refits); i < min(len(refits)+refitsAtOnce, plan.Bootstrap); i++ {
			c := l.newChain(plan.Seed, forRefit+uint64(i), plan.perRefit)
			c.observed, c.x, c.shape = data.RawRowView(i), slices.Clone(best.x), best.runs[0].shape
			chains = append(chains, c)
		}
		var rows []float64
		rows, err = l.remember([]Draw{{best.x, uint64(len(refits))}}, func() ([]float64, error) { return l.refitAll(ctx, chains) })
		for row := range slices.Chunk(rows, 2+len(best.x)) {
			refits = append(refits, refit{row[2:], row[0] == 1, int(row[1])})
		}
		l.progress.Done = plan.Bootstrap + len(refits)*plan.perRefit
	}
	return refits, err
}

// refitAll returns for each chain 1 if it converged, its simulations and its end.
func (l *lockstep) refitAll(ctx context.Context, chains []*chain) (rows []float64, err error) {
	unrecorded := *l
	unrecorded.recall = nil
	err = unrecorded.run(ctx, chains, func(c *chain) error {
		c.approach()
		c.refine()
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, c := range chains {
		converged := 0.0
		if c.converged {
			converged = 1
		}
		// As a mode, it is snapped to walls as the estimate was.
		rows = append(append(rows, converged, float64(c.spent)), groupRuns([]*chain{c})[0].x...)
	}
	return rows, nil
}

// basicInterval reflects the refits' 2.5% and 97.5% quantiles in the estimate,
// which corrects for bias. A quantile that a wall has cut short would reflect
// to a limit that is too near, so the other tail then stands in for it.
func basicInterval(estimate float64, refits []float64, atWall func(float64) bool) (low, high float64) {
	below, above := numeric.Quantile(refits, 0.025), numeric.Quantile(refits, 0.975)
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
