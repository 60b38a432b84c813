package fit

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// bootstrap refits resampled regions, and takes the intervals from their percentiles.
func (p *problem) bootstrap(ctx context.Context, pk peak, c correction) (intervals, error) {
	space, regions := pk.mle.space, p.regions().count
	resampled, err := p.composite(byRegion, pk.mle.grid)
	if err != nil {
		return intervals{}, err
	}
	found := intervals{estimates: slices.Clone(c.estimates)}
	random := rand.New(rand.NewPCG(p.opts.Seed, 2))
	points := make([][]float64, p.opts.Bootstrap)
	for i := range points {
		p.announce(pk.mle, StageBootstrap, i, len(points))
		resampled.weights = make([]float64, regions)
		for range regions {
			resampled.weights[random.IntN(regions)]++
		}
		refit, err := ascend(ctx, p.objective(space, resampled), pk.shape.Point)
		if err != nil {
			return intervals{}, err
		}
		points[i] = c.apply(pk.shape, refit.Best)
		found.resamples = append(found.resamples, space.values(points[i]))
	}
	setIntervals(space, found.estimates, func(q quantity) Interval {
		return q.percentiles(points, c.estimates[q.index].Value)
	})
	for _, q := range space.separationQuantities() {
		found.estimates[q.index].setInterval(q.percentiles(points, c.estimates[q.index].Value), q)
	}
	return found, nil
}

// percentiles is the interval that the quantity's values at some points give. It holds the estimate.
func (q quantity) percentiles(points [][]float64, estimate float64) Interval {
	const tail = (1 - Level) / 2
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = q.at(point)
	}
	low, high := numeric.Quantile(values, tail), numeric.Quantile(values, 1-tail)
	return within(min(low, estimate), max(high, estimate), q.limits)
}

// ascend maximises an objective from a point that is near its maximum.
func ascend(ctx context.Context, objective search.Objective, start []float64) (search.Result, error) {
	const (
		tolerance = 0.01
		mostSteps = 100
	)
	return search.Maximize(ctx, newton.New(start, tolerance), objective, search.Options{MaxIterations: mostSteps})
}
