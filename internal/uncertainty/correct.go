package uncertainty

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// damping is the precision, in factors of e, with which a correction is held
// towards 0. Biases are of the order of 20%, so along a direction that the data
// fix less well than that, a full correction would add more noise than it
// removes bias.
const damping = 8

// Correction is a peak moved against its bias.
type Correction struct {
	Point []float64
	// Noise is the covariance that the simulations add to Point.
	Noise *mat.Dense
	// Share is the part of each coordinate's own bias that was removed.
	Share []float64
	// Variance is that of a replica's gradient.
	Variance Variance
	// Replicas counts those that were simulated.
	Replicas int
}

// Correct finds the truth under which replicas peak, on average, where the data
// do. The objective simulates a replica at each point that it is given, and
// returns that replica's slopes at the peak.
//
// The rounds have size, size and twice size replicas. Each measures the bias at
// the estimate so far, and the first serves only to get near. Overcount is how
// many times the log-likelihood counts the same information.
func (p *Peak) Correct(ctx context.Context, replicas search.Objective, size int, overcount float64) (Correction, error) {
	response := p.response(p.Held, damping*overcount)
	c := Correction{Point: p.Point}
	var rounds [][][][]float64
	bias, averaged := make([]float64, len(p.Point)), 0
	for round, count := range []int{size, size, 2 * size} {
		slopes, mean, err := simulate(ctx, replicas, c.Point, round, count)
		if err != nil {
			return c, err
		}
		if round == 1 {
			rounds, averaged = nil, 0
		}
		rounds, averaged, c.Replicas = append(rounds, slopes), averaged+count, c.Replicas+count
		floats.Sub(mean, times(p.curvature, floats.SubTo(make([]float64, len(mean)), c.Point, p.Point)))
		floats.AddScaled(bias, float64(count)/float64(averaged), floats.SubTo(mean, mean, bias))
		c.Point = p.Towards(times(response, bias), -1)
	}
	c.Variance = replicaVariance(rounds)
	c.Noise = sandwich(response, c.Variance.Matrix)
	c.Noise.Scale(1/float64(averaged), c.Noise)
	response.Mul(response, p.firm(p.curvature))
	for i := range p.Point {
		c.Share = append(c.Share, response.At(i, i))
	}
	return c, nil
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
		if multiple /= 2; p.Feasible(point) {
			return point
		}
	}
	return p.Point
}

// ReplicaVariance estimates the variance of the gradient from replicas of the peak.
func (p *Peak) ReplicaVariance(ctx context.Context, replicas search.Objective, count int) (Variance, error) {
	slopes, _, err := simulate(ctx, replicas, p.Point, 0, count)
	if err != nil {
		return Variance{}, err
	}
	return replicaVariance([][][][]float64{slopes}), nil
}

// simulate returns the slopes of some replicas, and their mean gradient.
func simulate(ctx context.Context, replicas search.Objective, truth []float64, round, count int) (slopes [][][]float64, mean []float64, err error) {
	scores, err := replicas(ctx, search.Batch{Points: slices.Repeat([][]float64{truth}, count), Seed: uint64(round), WantSlopes: true})
	mean = make([]float64, len(truth))
	for _, score := range scores {
		slopes = append(slopes, score.Slopes)
		floats.AddScaled(mean, 1/float64(count), score.Gradient())
	}
	return slopes, mean, err
}
