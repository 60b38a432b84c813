package smc

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Draws returns the draws of a sampler that asks for no more points, in random order. Their effective
// size is the number of independent draws that would give the least certain coordinate's mean as well.
// There are none if no point was feasible.
func (s *Sampler) Draws() (points [][]float64, effectiveSize float64) {
	if s.history == nil {
		return nil, 0
	}
	draws := s.thinned()
	for _, i := range s.random.Perm(len(draws)) {
		points = append(points, draws[i].point)
	}
	effectiveSize = effectiveSizeOf(draws)
	if drifts(s.settled()[0], s.particles) { // the draws are of no one distribution
		effectiveSize = 1
	}
	return points, effectiveSize
}

// settled leaves out the first half of the moves at the target.
func (s *Sampler) settled() [][]particle { return s.history[len(s.history)/2:] }

// thinned takes the draws from the end of each chain, and further ones as far apart as they can be.
func (s *Sampler) thinned() []particle {
	settled, chains := s.settled(), len(s.particles)
	rounds := (s.wanted + chains - 1) / chains
	var draws []particle
	for round := range rounds {
		particles := settled[len(settled)-1-round*(len(settled)-1)/max(rounds-1, 1)]
		count := min(s.wanted-len(draws), chains)
		for i := range count {
			draws = append(draws, particles[i*chains/count])
		}
	}
	return draws
}

func (s *Sampler) hasEnough() bool {
	// The least of several noisy effective sizes seldom reaches the number of draws, even if those are independent.
	const leastShare = 0.8
	const mostCorrelation = 0.2
	// Each resampling leaves some regions with too few particles, which no correlation shows.
	leastMoves := 2 * (s.steps + 1)
	return len(s.history) > leastMoves && haveForgotten(s.settled()[0], s.particles, mostCorrelation) &&
		!drifts(s.settled()[0], s.particles) && effectiveSizeOf(s.thinned()) >= leastShare*float64(s.wanted)
}

// effectiveSizeOf takes the variance of a mean from its families, which are nearly independent.
func effectiveSizeOf(draws []particle) float64 {
	size, families := float64(len(draws)), 0
	for _, draw := range draws {
		families = max(families, draw.family+1)
	}
	for k := range draws[0].point {
		values := coordinate(draws, k)
		mean, variance := stat.PopMeanVariance(values, nil)
		sums, members := make([]float64, families), make([]float64, families)
		for i, draw := range draws {
			sums[draw.family] += values[i] - mean
			members[draw.family]++
		}
		squares, unshared := 0.0, 1.0
		for family, sum := range sums {
			share := members[family] / float64(len(draws))
			squares += sum * sum
			unshared -= share * share // the mean takes that much of the families' own variance
		}
		if !(squares > 0) {
			return 1
		}
		size = min(size, variance*float64(len(draws)*len(draws))*unshared/squares)
	}
	return max(size, 1)
}

// haveForgotten reports whether the particles' coordinates no longer follow what they were.
func haveForgotten(before, after []particle, mostCorrelation float64) bool {
	for k := range before[0].point {
		if !(stat.Correlation(coordinate(before, k), coordinate(after, k), nil) < mostCorrelation) {
			return false
		}
	}
	return true
}

// drifts reports whether the mean or the spread of a coordinate has changed by more than chance.
func drifts(before, after []particle) bool {
	const mostErrors = 4
	shifts, spreads := make([]float64, len(before)), make([]float64, len(before))
	for k := range before[0].point {
		centre := numeric.Sum(coordinate(after, k)) / float64(len(after))
		for i := range before {
			was, is := before[i].point[k]-centre, after[i].point[k]-centre
			shifts[i], spreads[i] = is-was, math.Abs(is)-math.Abs(was)
		}
		for _, changes := range [][]float64{shifts, spreads} {
			mean, deviation := stat.MeanStdDev(changes, nil)
			if math.Abs(mean) > mostErrors*stat.StdErr(deviation, float64(len(changes))) {
				return true
			}
		}
	}
	return false
}

func coordinate(particles []particle, k int) []float64 {
	values := make([]float64, len(particles))
	for i, p := range particles {
		values[i] = p.point[k]
	}
	return values
}
