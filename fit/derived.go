package fit

import (
	"context"
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// withinOperands makes the interval of a derived quantity agree with those of its
// operands. It must reach as far as each can take it while all the others
// pull the other way, and cannot reach further than all of them together.
func (s *space) withinOperands(q quantity, own Interval, free []Interval) Interval {
	lowest, highest := s.corners(q, func(k int) (float64, float64) { return free[k].Low, free[k].High })
	low, high := max(own.Low, q.value(lowest)), min(own.High, q.value(highest))
	var openBelow, openAbove bool
	for _, o := range q.operands {
		i := s.free[o.coordinate]
		low = min(low, q.value(replaced(highest, i, lowest[i])))
		high = max(high, q.value(replaced(lowest, i, highest[i])))
		// An operand without an upper end leaves the quantity without one too.
		if free[o.coordinate].OpenAbove {
			openAbove = openAbove || o.rises
			openBelow = openBelow || !o.rises
		}
	}
	interval := within(low, high, q.limits)
	interval.OpenBelow = interval.OpenBelow || openBelow
	interval.OpenAbove = interval.OpenAbove || openAbove
	return interval
}

func replaced(values []float64, i int, value float64) []float64 {
	values = slices.Clone(values)
	values[i] = value
	return values
}

// leastSums tries, for each sum whose operands are all weak, the point where all
// of them are at their lower limits, and lists those that fit about as well as
// the best. Their own profiles cannot tell: a clean split is all isolation,
// or all migration at a rate of 0, and yet its time is not 0.
func (p *problem) leastSums(ctx context.Context, pk peak, c correction) (allowed [][]float64, err error) {
	whole, err := p.mixedPrecision(pk.mle.space, pk.mle.grid)
	if err != nil {
		return nil, err
	}
	for _, q := range pk.mle.space.derivedQuantities() {
		if slices.ContainsFunc(q.operands, func(o operand) bool { return !o.rises || !c.weak[o.coordinate] }) {
			continue
		}
		p.announce(pk.mle, StageIntervals, 0, 0)
		var held []int
		for _, o := range q.operands {
			held = append(held, o.coordinate)
		}
		top, err := whole.ascendFromLeast(ctx, pk.shape.Point, held, func(start []float64) search.Strategy {
			return untilOutOfReach(newton.New(start, ascentTolerance), c.levelFor(pk.mle.best.LogLikelihood, len(held)))
		})
		if errors.Is(err, search.ErrNoFeasiblePoint) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if top.Score.Value > c.levelFor(pk.mle.best.LogLikelihood, len(held)) {
			allowed = append(allowed, top.Best)
		}
	}
	return allowed, nil
}
