package uncertainty

import (
	"context"
	"errors"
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
//
// A long step can leave a bent ridge, from where each round would go further astray.
// The later rounds then start again with more damping, which shortens the step where the data are weak.
func (p *Peak) Correct(
	ctx context.Context, replicas search.Objective, plan Rounds, overcount, damping float64,
) (Correction, error) {
	const mostRestarts, moreDamping = 4, 5
	first, err := simulate(ctx, replicas, p.Point, 0, plan.Replicas[0])
	if err != nil {
		return Correction{}, err
	}
	simulated := plan.Replicas[0]
	for restarts := 0; ; restarts++ {
		attempt := correcting{
			peak: p, replicas: replicas, plan: plan, first: first,
			overcount: overcount, damping: damping * overcount, mayGiveUp: restarts < mostRestarts,
		}
		c, err := attempt.laterRounds(ctx)
		simulated += c.Replicas
		if !errors.Is(err, errAstray) {
			c.Replicas = simulated
			return c, err
		}
		damping *= moreDamping
	}
}

var errAstray = errors.New("the rounds of the correction do not converge")

// correcting is one attempt at the rounds that follow the first.
type correcting struct {
	peak      *Peak
	replicas  search.Objective
	plan      Rounds
	first     scored
	overcount float64
	// damping includes the overcount.
	damping   float64
	mayGiveUp bool
}

// laterRounds counts only its own replicas, which it also does if it gives up with errAstray.
func (a correcting) laterRounds(ctx context.Context) (Correction, error) {
	p, n := a.peak, len(a.peak.Point)
	c := Correction{Adjusted: p}
	var rounds [][][][]float64
	// The means, over the rounds so far but the first, of the truth's offset from the peak, of the gradient and of the level.
	offset, gradient, level := make([]float64, n), make([]float64, n), 0.0
	response := p.response(p.Held, a.damping)
	c.Point = p.against(response, a.first.mean, offset, a.first.level)
	for round := 1; round < roughRounds; round++ {
		count, step := a.plan.Replicas[round], minus(c.Point, p.Point)
		b, err := simulate(ctx, a.replicas, c.Point, round, count)
		if err != nil {
			return c, err
		}
		c.Replicas += count
		if a.mayGiveUp && a.isAstray(step, b) {
			return c, errAstray
		}
		rounds = append(rounds, b.gradients)
		weight := float64(count) / float64(c.Replicas)
		floats.AddScaled(offset, weight, minus(step, offset))
		floats.AddScaled(gradient, weight, minus(b.mean, gradient))
		level += weight * (b.level - level)
		c.Adjusted = p.broydenUpdate(offset, minus(gradient, a.first.mean), a.firstReplicas()/a.overcount)
		response = c.Adjusted.response(p.Held, a.damping)
		c.Point = p.against(response, minus(gradient, times(c.Adjusted.curvature, offset)), offset, level)
	}
	if len(rounds[len(rounds)-1]) == 1 {
		// Only data of many regions have single replicas, and a region's noise dwarfs the step between two rounds.
		rounds = [][][][]float64{slices.Concat(rounds...)}
	}
	c.Variance = replicaVariance(rounds)
	c.Noise = p.Centring.covariance(sandwich(response, c.Variance.Matrix))
	c.Noise.Scale(1/float64(c.Replicas), c.Noise)
	response.Mul(response, p.regularised(c.Adjusted.curvature))
	for i := range n {
		c.Share = append(c.Share, response.At(i, i))
	}
	return c, nil
}

// against moves the peak against a bias of the gradient. That and the level were measured with the truth at an offset from the peak.
func (p *Peak) against(response mat.Matrix, bias, offset []float64, level float64) []float64 {
	if p.Residual != nil {
		bias = minus(bias, p.Residual)
	}
	bias = times(response, bias)
	p.Centring.addTo(bias, offset, level)
	return p.Towards(bias, -1)
}

func (a correcting) firstReplicas() float64 {
	return float64(a.plan.Replicas[0]) / float64(a.plan.FirstOneIn)
}

// noisePerCoordinate is a generous bound on the square of an independent replica's error, in the units of the curvature.
const noisePerCoordinate = 10

// isAstray reports whether replicas that lie a step from the peak call for a further move that is longer than that step and their noise.
func (a correcting) isAstray(step []float64, b scored) bool {
	p := a.peak
	expected := times(p.curvature, step)
	surprise := minus(minus(b.mean, a.first.mean), expected)
	further := floats.Dot(surprise, times(p.response(p.Held, a.damping), surprise))
	noise := noisePerCoordinate * float64(len(step)) * a.overcount * (1/a.firstReplicas() + 1/float64(len(b.gradients)))
	return further > floats.Dot(step, expected)+noise
}

// broydenUpdate replaces the curvature by how fast the replicas' gradient follows their
// truth. The two differ where the bias depends on the truth. It is Broyden's
// update from one step, trusted as far as the step stands out from the noise of
// that many independent replicas.
func (p *Peak) broydenUpdate(step, rise []float64, replicas float64) *Peak {
	const mostChange = 0.5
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
	b, err := simulate(ctx, replicas, p.Point, 0, count)
	if err != nil {
		return Variance{}, err
	}
	return replicaVariance([][][][]float64{b.gradients}), nil
}

// scored is what some replicas of one truth gave.
type scored struct {
	// gradients runs over the replicas and their regions, and mean is that of a whole replica.
	gradients [][][]float64
	mean      []float64
	// level is the mean of their values.
	level float64
}

func simulate(ctx context.Context, replicas search.Objective, truth []float64, round, count int) (scored, error) {
	scores, err := replicas(ctx, search.Batch{Points: slices.Repeat([][]float64{truth}, count), Seed: uint64(round), WantSlopes: true})
	b := scored{mean: make([]float64, len(truth))}
	for _, score := range scores {
		b.gradients = append(b.gradients, score.Slopes)
		floats.AddScaled(b.mean, 1/float64(count), score.Gradient())
		b.level += score.Value / float64(count)
	}
	return b, err
}
