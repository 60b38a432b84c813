package aml

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

const (
	candidates = 10
	// scaleDraws at each candidate give the summaries a scale.
	scaleDraws = 5
)

func descentSteps(p int) int { return max(30, 20*p) }

func startCost(p int) int { return candidates * (scaleDraws + 2*descentSteps(p) + densityDraws) }

// findStart moves random points towards the observed summaries, and keeps the likeliest.
func (g *climber) findStart() error {
	points := make([][]float64, candidates)
	var draws []Draw
	for i := range points {
		for range g.p {
			points[i] = append(points[i], g.random.Float64())
		}
		draws = g.drawsAt(draws, points[i], scaleDraws)
	}
	sample := g.simulate(draws)
	_, g.density.fallback = moments(sample)
	scales := make([]float64, g.d)
	for j := range scales {
		scales[j] = medianDeviation(mat.Col(nil, j, sample))
		if scales[j] == 0 {
			scales[j] = g.density.fallback[j]
		}
		if scales[j] == 0 && sample.At(0, j) != g.observed[j] {
			return fmt.Errorf("%s was %g in every simulation across the bounds, but is observed as %g; leave it out or widen the bounds",
				g.problem.Summaries[j].Name, sample.At(0, j), g.observed[j])
		}
	}
	steps := descentSteps(g.p)
	for step := range steps {
		left := 1 - float64(step)/float64(steps)
		g.descend(points, scales, 0.15*left*left/math.Sqrt(float64(g.p)))
	}
	g.x = points[floats.MaxIdx(g.density.logLikelihoods(g.simulateEach(points, densityDraws)...))]
	g.begin("start")
	return nil
}

// descend moves each point along a random diagonal, to the side whose one
// simulation is nearer to the observed summaries.
func (g *climber) descend(points [][]float64, scales []float64, length float64) {
	var draws []Draw
	diagonals := make([][]float64, len(points))
	for i, point := range points {
		diagonals[i] = g.randomSigns()
		draws = g.drawsAcross(draws, point, floats.ScaleTo(make([]float64, g.p), 0.05, diagonals[i]), 1)
	}
	gaps := standardised(g.simulate(draws), g.observed, scales)
	for i, point := range points {
		ahead, behind := gaps.RawRowView(2*i), gaps.RawRowView(2*i+1)
		if gain := dot(behind, behind) - dot(ahead, ahead); gain != 0 {
			for k, sign := range diagonals[i] {
				point[k] = clip(point[k] + math.Copysign(length, gain)*sign)
			}
		}
	}
}

func medianDeviation(values []float64) float64 {
	median, deviations := numeric.Quantile(values, 0.5), slices.Clone(values)
	for i, value := range values {
		deviations[i] = math.Abs(value - median)
	}
	return numeric.Quantile(deviations, 0.5)
}
