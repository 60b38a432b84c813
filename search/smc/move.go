package smc

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// moveKind is a way to propose a point.
type moveKind int

const (
	// jump draws afresh from a mixture.
	jump moveKind = iota
	// step goes part of the way to a fresh draw from the component that the particle is in (preconditioned Crank-Nicolson).
	step
	// redraw takes one coordinate from anywhere in the cube, which finds where the target is flat.
	redraw
	moveKinds
)

// mover makes Metropolis-Hastings moves, and learns which kinds go furthest.
type mover struct {
	random *rand.Rand
	// start and peaks are what the caller knew.
	start, peaks *mixture
	// guides holds a mixture for each half of the particles. It is fitted to the
	// other half, since a mixture that knows a particle would bias its moves.
	guides [2]*mixture
	shares []float64

	// For each proposal: its kind, and the logarithm of the Hastings ratio.
	kinds    []moveKind
	hastings []float64
}

func newMover(random *rand.Rand, start, peaks *mixture) mover {
	return mover{random: random, start: start, peaks: peaks, shares: []float64{jump: 0.7, step: 0.2, redraw: 0.1}}
}

// propose gives a proposal for each of the last particles of a history.
func (m *mover) propose(history [][]particle, heat float64) []particle {
	const movesPerFit, shortestStride = 3, 0.1
	particles := history[len(history)-1]
	half := len(particles) / 2
	if len(history)%movesPerFit == 1 {
		known := m.peaks.heated(heat).joined(m.start, 0.5)
		m.guides[0] = m.guide(history, half, len(particles), known)
		m.guides[1] = m.guide(history, 0, half, known)
	}
	proposals := make([]particle, len(particles))
	m.kinds, m.hastings = make([]moveKind, len(particles)), make([]float64, len(particles))
	for i, from := range particles {
		guide := m.guides[min(i/half, 1)]
		var point []float64
		m.kinds[i] = moveKind(choose(m.random, m.shares))
		switch m.kinds[i] {
		case jump:
			point = guide.draw(m.random)
		case step:
			point = guide.step(m.random, from.point, math.Pow(shortestStride, m.random.Float64()))
		default:
			point = slices.Clone(from.point)
			point[m.random.IntN(len(point))] = m.random.Float64()
		}
		if m.kinds[i] != redraw { // the others leave the guide's own density as it is
			m.hastings[i] = guide.logDensity(from.point) - guide.logDensity(point)
		}
		proposals[i] = particle{point: point, family: from.family}
	}
	return proposals
}

// guide describes where some of the chains have lately been. What was known keeps
// a share, for a peak that has lost its particles, or a target that they are too few to outline.
func (m *mover) guide(history [][]particle, first, end int, known *mixture) *mixture {
	const mostMoves, knownShare = 8, 0.25
	var points [][]float64
	visits := map[*float64]float64{}
	for _, particles := range history[max(len(history)-mostMoves, len(history)/3):] {
		for _, p := range particles[first:end] {
			visits[&p.point[0]]++
			if visits[&p.point[0]] == 1 {
				points = append(points, p.point)
			}
		}
	}
	fitted := withTails(fitNormals(m.random, points)).joined(known, knownShare)
	// Chains linger where proposals are too rare, so the weights must follow the visits and not the distinct points.
	weights := make([]float64, len(fitted.normals))
	for _, point := range points {
		floats.AddScaled(weights, visits[&point[0]], fitted.responsibilities(point))
	}
	floats.Scale(1/numeric.Sum(weights), weights)
	for i, weight := range weights {
		fitted.normals[i].weight = max(fitted.normals[i].weight, weight)
	}
	return fitted
}

// accept returns the particles after their moves.
func (m *mover) accept(particles, proposals []particle, heat float64) []particle {
	moved := slices.Clone(particles)
	for i, proposal := range proposals {
		odds := proposal.logDensity(heat) - particles[i].logDensity(heat) + m.hastings[i]
		if chance := math.Log(m.random.Float64()); proposal.isFeasible() && chance < odds {
			moved[i] = proposal
		}
	}
	m.learn(particles, moved)
	return moved
}

func (m *mover) learn(before, after []particle) {
	leastShares := [moveKinds]float64{jump: 0.1, step: 0.1, redraw: 0.05}
	var tried, travelled [moveKinds]float64
	for _, kind := range m.kinds {
		tried[kind]++
	}
	for k := range before[0].point {
		variance := stat.Variance(coordinate(after, k), nil)
		for i, kind := range m.kinds {
			if change := after[i].point[k] - before[i].point[k]; change != 0 && variance > 0 {
				travelled[kind] += change * change / variance / tried[kind]
			}
		}
	}
	if total := numeric.Sum(travelled[:]); total > 0 {
		for kind := range m.shares {
			m.shares[kind] = max((m.shares[kind]+travelled[kind]/total)/2, leastShares[kind])
		}
	}
}

// choose draws an index in proportion to its weight.
func choose(random *rand.Rand, weights []float64) int {
	left := random.Float64() * numeric.Sum(weights)
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return i
		}
	}
	return len(weights) - 1
}
