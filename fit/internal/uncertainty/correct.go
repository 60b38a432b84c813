package uncertainty

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// Correction is a peak moved against its bias.
type Correction struct {
	Point []float64
	// Adjusted is the peak as seen through the correction.
	Adjusted *Peak
	// Follow, unless nil, turns a move of the peak into one of Point. Only [Peak.Solve] measures it.
	Follow *mat.Dense
	// Noise is the covariance that the simulations add to Point.
	Noise *mat.Dense
	// Share is the part of each coordinate's own bias that was removed.
	Share []float64
	// Variance is that of a replica's gradient.
	Variance Variance
	// Replicas counts those that were simulated.
	Replicas int
}

// Covariance is that of Point but for Noise, given the variance of the gradient.
func (c Correction) Covariance(variance *mat.SymDense) *mat.Dense {
	if c.Follow == nil {
		return c.Adjusted.Covariance(variance)
	}
	return sandwich(c.Follow, c.Adjusted.Covariance(variance))
}

// roughRounds is the number of batches that [Peak.Correct] asks for.
const roughRounds = 3

// Rounds sizes the rounds of [Peak.Correct].
type Rounds struct {
	Replicas [roughRounds]int
	// FirstOneIn is at least 1. The first round's gradients are scaled up from one part in so many of each replica.
	FirstOneIn int
}

// Total is the number of replicas.
func (r Rounds) Total() (total int) {
	for _, count := range r.Replicas {
		total += count
	}
	return total
}

// Correct is indirect inference: it finds the truth under which replicas peak, on
// average, where the data do.
// The objective simulates a replica at each point that it is given, and
// returns that replica's gradients at the peak. With a [Centring], its value is the replica's level there.
//
// Each round measures the bias at
// the estimate so far, and the first serves only to get near. Overcount is how
// many times the log-likelihood counts the same information, and damping the
// precision, in logarithms, with which the correction is held towards 0.
func (p *Peak) Correct(
	ctx context.Context, replicas search.Objective, plan Rounds, overcount, damping float64,
) (Correction, error) {
	c := Correction{Point: p.Point, Adjusted: p, Replicas: plan.Total()}
	n := len(p.Point)
	var rounds [][][][]float64
	var response *mat.Dense
	// The means, over the rounds so far but the first, of the truth's offset from the peak and of the gradient.
	offset, gradient := make([]float64, n), make([]float64, n)
	averaged, level := 0, 0.0
	var firstGradient []float64
	for round, count := range plan.Replicas {
		gradients, mean, meanLevel, err := simulate(ctx, replicas, c.Point, round, count)
		if err != nil {
			return c, err
		}
		bias := mean
		if round == 0 {
			firstGradient, level = mean, meanLevel
		} else {
			rounds = append(rounds, gradients)
			averaged += count
			weight := float64(count) / float64(averaged)
			floats.AddScaled(offset, weight, minus(minus(c.Point, p.Point), offset))
			floats.AddScaled(gradient, weight, minus(mean, gradient))
			level += weight * (meanLevel - level)
			first := float64(plan.Replicas[0]) / float64(plan.FirstOneIn)
			c.Adjusted = p.broydenUpdate(offset, minus(gradient, firstGradient), first/overcount)
			bias = minus(gradient, times(c.Adjusted.curvature, offset))
		}
		response = c.Adjusted.response(p.Held, damping*overcount)
		if p.Residual != nil {
			bias = minus(bias, p.Residual)
		}
		bias = times(response, bias)
		p.Centring.addTo(bias, offset, level)
		c.Point = p.Towards(bias, -1)
	}
	if len(rounds[len(rounds)-1]) == 1 {
		// Only data of many regions have single replicas, and a region's noise dwarfs the step between two rounds.
		rounds = [][][][]float64{slices.Concat(rounds...)}
	}
	c.Variance = replicaVariance(rounds)
	c.Noise = p.Centring.covariance(sandwich(response, c.Variance.Matrix))
	c.Noise.Scale(1/float64(averaged), c.Noise)
	response.Mul(response, p.regularised(c.Adjusted.curvature))
	for i := range n {
		c.Share = append(c.Share, response.At(i, i))
	}
	return c, nil
}

// broydenUpdate replaces the curvature by how fast the replicas' gradient follows their
// truth. The two differ where the bias depends on the truth. It is Broyden's
// update from one step, trusted as far as the step stands out from the noise of
// that many independent replicas.
func (p *Peak) broydenUpdate(step, rise []float64, replicas float64) *Peak {
	const (
		noisePerCoordinate = 10
		mostChange         = 0.5
	)
	expected := times(p.curvature, step)
	surprise, length := minus(rise, expected), floats.Dot(step, expected)
	if !(length > 0) {
		return p
	}
	trust := length / (length + noisePerCoordinate*float64(len(step))/replicas)
	trust = min(trust, mostChange*length/math.Abs(floats.Dot(step, surprise)))
	adjusted := *p
	adjusted.curvature = &mat.Dense{}
	n := len(step)
	adjusted.curvature.RankOne(p.curvature, trust/length, mat.NewVecDense(n, surprise), mat.NewVecDense(n, expected))
	return &adjusted
}

// Towards goes from the peak along a multiple of a step, but stays in the cube
// and stops short where the model ends.
func (p *Peak) Towards(step []float64, multiple float64) []float64 {
	const mostHalvings = 20
	point := make([]float64, len(step))
	for range mostHalvings {
		for i := range point {
			point[i] = min(max(p.Point[i]+multiple*step[i], 0), 1)
		}
		if p.Feasible(point) {
			return point
		}
		multiple /= 2
	}
	return p.Point
}

// ReplicaVariance estimates the variance of the gradient from replicas of the peak.
func (p *Peak) ReplicaVariance(ctx context.Context, replicas search.Objective, count int) (Variance, error) {
	gradients, _, _, err := simulate(ctx, replicas, p.Point, 0, count)
	if err != nil {
		return Variance{}, err
	}
	return replicaVariance([][][][]float64{gradients}), nil
}

// simulate returns the gradients of some replicas, by region, their mean, and the mean of their values.
func simulate(
	ctx context.Context, replicas search.Objective, truth []float64, round, count int,
) (gradients [][][]float64, mean []float64, level float64, err error) {
	batch := search.Batch{Points: slices.Repeat([][]float64{truth}, count), Seed: uint64(round), WantSlopes: true}
	scores, err := replicas(ctx, batch)
	mean = make([]float64, len(truth))
	for _, score := range scores {
		gradients = append(gradients, score.Slopes)
		floats.AddScaled(mean, 1/float64(count), score.Gradient())
		level += score.Value / float64(count)
	}
	return gradients, mean, level, err
}
