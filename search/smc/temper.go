package smc

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// temper raises the heat as far as leaves the weights worth half of the feasible particles.
func (s *Sampler) temper() {
	const bisections = 50
	feasible := 0.0
	for _, p := range s.particles {
		if p.isFeasible() {
			feasible++
		}
	}
	holds := func(heat float64) bool {
		weights := s.weights(heat)
		return 1/floats.Dot(weights, weights) >= feasible/2
	}
	low, high := s.heat, 1.0
	for i := 0; i < bisections && !holds(1); i++ {
		if middle := (low + high) / 2; holds(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	s.resample(high)
}

// weights take the particles to a greater heat. They sum to 1.
func (s *Sampler) weights(heat float64) []float64 {
	weights := make([]float64, len(s.particles))
	for i, p := range s.particles {
		weights[i] = p.target
		if p.isFeasible() {
			weights[i] = (heat - s.heat) * (p.target - p.start)
		}
	}
	total := floats.LogSumExp(weights)
	for i := range weights {
		weights[i] = math.Exp(weights[i] - total)
	}
	return weights
}

// resample is systematic, so the copies of a particle stay together, in one half.
func (s *Sampler) resample(heat float64) {
	weights, count := s.weights(heat), len(s.particles)
	sums, offset := floats.CumSum(weights, weights), 1-s.random.Float64()
	chosen, next := make([]particle, count), 0
	for i := range chosen {
		for sums[next] < (float64(i)+offset)/float64(count)*sums[count-1] {
			next++
		}
		chosen[i] = s.particles[next]
	}
	s.particles, s.history, s.heat = chosen, [][]particle{chosen}, heat
	s.steps++
}
