package aml

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// smallestRound is the fewest points from which a regression is worth having.
// Summaries beyond the number of parameters add noise but no slope.
func smallestRound(p, d int) int { return 2*(p+d) + 10 + 4*(d-p) }

// scoreRound learns the quasi-likelihood from 2n simulations: the slope of the
// summaries from a cloud, and their mean and covariance at x.
func (c *chain) scoreRound(n int) quadratic {
	k := c.newCloud(n)
	samples := splitRows(c.simulate(c.drawsAt(c.drawsOn(make([]Draw, 0, 2*n), k), c.x, n)), 2)
	spread, centre := samples[0], samples[1]
	w := newWhitener(centre)
	blind := c.lendDeviations(w, centre, spread)

	// The inverse of an estimated covariance is too large by this factor.
	inflation := float64(n-1) / float64(n-w.rank-2)
	slope := product(w.rotation.T(), product(standardised(spread, w.mean, w.deviation).T(), k.z))
	slope.Scale(1/float64(n), slope)
	q := quadratic{
		gradient: times(slope.T(), w.residual(c.observed)), curvature: gram(slope, 1/inflation),
		noise: float64(w.rank) / float64(n), blind: blind,
	}
	floats.Scale(1/inflation, q.gradient)
	return c.fromCloud(q, k)
}

// lendDeviations lets a summary that is constant at x, but wrong, still steer:
// it takes the deviation that the summary has in the cloud.
func (c *chain) lendDeviations(w *whitener, centre, spread *mat.Dense) (lent bool) {
	var wrong []int
	for j, deviation := range w.deviation {
		if deviation == 0 && w.mean[j] != c.observed[j] {
			wrong = append(wrong, j)
		}
	}
	if wrong == nil {
		return false
	}
	n, _ := centre.Dims()
	correlation := gram(standardised(centre, w.mean, w.deviation), 1/float64(n-1))
	_, deviations := moments(spread)
	for _, j := range wrong {
		if deviations[j] > 0 {
			w.deviation[j], lent = deviations[j], true
			correlation.Set(j, j, 1)
		}
	}
	w.rank = 0
	w.rotate(correlation)
	return lent
}

// localRound learns the likelihood itself from n simulations. It estimates the
// mean and variance of z given the observed summaries, whose density is the
// likelihood times that of the cloud.
func (c *chain) localRound(n int) quadratic {
	k := c.newCloud(n)
	sample := c.simulate(c.drawsOn(make([]Draw, 0, n), k))
	w := newWhitener(sample)
	target, outside := w.reach(c.observed)
	// Outside the sample a parabola turns back, and would lead away from the observed summaries.
	fit := regressNear(k.z, w.around(sample, target), outside)

	precision := decompose(fit.variance).apply(func(value float64) float64 { return 1 / min(max(value, 0.02), 0.9) })
	q := quadratic{gradient: times(precision, fit.mode()), curvature: precision}
	q.curvature.Sub(precision, identity(c.p, 1))
	// The cloud may lie off x, to keep away from a wall.
	offset := solve(k.shape, mat.NewVecDense(c.p, difference(c.x, k.centre)))
	floats.Sub(q.gradient, times(q.curvature, offset.RawMatrix().Data))
	return c.fromCloud(q, k)
}
