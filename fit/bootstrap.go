package fit

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// bootstrap refits resampled regions, and takes the intervals from their percentiles. No refit leaves the peak, so they also hold the known region.
func (p *problem) bootstrap(ctx context.Context, pk peak, c correction, known allowedRegion) (intervals, error) {
	space, regions := pk.mle.space, p.regions().count
	resampled, err := p.composite(byRegion, pk.mle.grid)
	if err != nil {
		return intervals{}, err
	}
	found := known.corrected(pk, c)
	found.estimates = slices.Clone(c.estimates)
	random := rand.New(rand.NewPCG(p.opts.Seed, 2))
	points := make([][]float64, p.opts.Bootstrap)
	for i := range points {
		p.announce(pk.mle, StageBootstrap, i, len(points))
		resampled.weights = make([]float64, regions)
		for range regions {
			resampled.weights[random.IntN(regions)]++
		}
		refit, err := ascend(ctx, p.objective(space, resampled), newton.New(pk.shape.Point, ascentTolerance))
		if err != nil {
			return intervals{}, err
		}
		points[i] = c.apply(pk.shape, refit.Best)
		found.resamples = append(found.resamples, space.values(points[i]))
	}
	found.resampled = points
	covariance := c.covariance()
	intervalOf := func(q quantity) Interval {
		e := c.estimates[q.index]
		i := Interval{Low: e.Value, High: e.Value}
		if pk.mle.adaptation != nil { // refits share the bias of the smoothing, which the covariance allows for
			i = wald(e.Value, q.standardError(c.point, covariance), c.df, q.limits, e.AtBound)
		}
		i = i.holding(percentiles(q.atEach(points))).holding(q.atEach(found.allowed)...)
		return within(i.Low, i.High, q.limits)
	}
	setIntervals(space, found.estimates, intervalOf)
	for _, q := range space.historyQuantities() {
		i := intervalOf(q)
		if space.model.IsSmooth() {
			own, _ := space.separationInterval(q, c, found, q.standardError(c.point, covariance))
			i = i.holding(own.Low, own.High)
		}
		found.estimates[q.index].setInterval(i, q)
	}
	return found, nil
}

// percentiles leave the tails beyond Level outside.
func percentiles(values []float64) (low, high float64) {
	const tail = (1 - Level) / 2
	return numeric.Quantile(values, tail), numeric.Quantile(values, 1-tail)
}

// ascentTolerance is in the log-likelihood of independent sites.
const ascentTolerance = 0.01

// ascend maximises an objective with a climber that starts near its maximum.
func ascend(ctx context.Context, objective search.Objective, climber search.Strategy) (search.Result, error) {
	const mostSteps = 100
	return search.Maximize(ctx, climber, objective, search.Options{MaxIterations: mostSteps})
}
