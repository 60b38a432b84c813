// Package smc draws from a density on the unit cube by tempered sequential Monte Carlo.
//
// Particles start from a normal distribution that covers the target. They are weighted
// and resampled in steps from there to the target, and after each step Metropolis-Hastings
// moves spread them out. Most moves follow normal mixtures that are fitted to the particles, so
// they run along bent ridges and jump between peaks. At the target the particles go on as Markov
// chains, until their draws are nearly independent.
package smc

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

const (
	// Each half of the particles must outline the target for the other.
	leastParticles        = 400
	particlesPerDimension = 8
	// A sampler gives up after mostMoves, and movesPerDraw for each draw that a chain has to give.
	mostMoves, movesPerDraw = 200, 20
	// mostTries limits the draws from the start, for each that falls in the cube.
	mostTries = 1000
)

// Guess is a normal distribution that may be like the target, or like one of its peaks.
type Guess struct {
	Centre     []float64
	Covariance mat.Symmetric
}

// Sampler is a [search.Strategy] whose scores are the logarithm of a density, up to a constant.
type Sampler struct {
	random *rand.Rand
	wanted int
	start  *mixture
	mover  mover

	particles, proposals []particle
	// heat is the power of the target in the density of the particles. The start has the rest.
	heat float64
	// history holds the particles as they were resampled last, and after each move since.
	history [][]particle
	// steps counts the resamplings.
	steps, moves int
	done         bool
}

// particle is a point, and the logarithms of the target and of the start there.
type particle struct {
	point         []float64
	target, start float64
	// family is shared by copies of one particle that may not have forgotten it.
	family int
}

// New prepares a number of draws. The nearer the start is to the target the fewer steps it takes, but it must
// cover every ridge: particles gather fast, and spread slowly. Some moves try any peaks that are known.
func New(start Guess, peaks []Guess, draws int, seed uint64) (*Sampler, error) {
	s := &Sampler{random: rand.New(rand.NewPCG(seed, 3)), wanted: draws, start: mixtureOf(start)}
	if s.start.normals == nil || !inCube(start.Centre) || draws < 1 {
		return nil, errors.New("a sampler needs a number of draws, and a start in the cube with a positive definite covariance")
	}
	s.mover = newMover(s.random, s.start, mixtureOf(peaks...))
	count := max(leastParticles, particlesPerDimension*len(start.Centre))
	for tries := 0; len(s.proposals) < count; tries++ {
		if tries > mostTries*count {
			return nil, errors.New("the start of the sampler lies mostly outside the cube")
		}
		if point := s.start.draw(s.random); inCube(point) {
			s.proposals = append(s.proposals, particle{point: point, family: len(s.proposals)})
		}
	}
	return s, nil
}

// Ask returns a proposal for each particle, but for those that leave the cube.
func (s *Sampler) Ask() (batch search.Batch) {
	for !s.done {
		for _, proposal := range s.proposals {
			if inCube(proposal.point) {
				batch.Points = append(batch.Points, proposal.point)
			}
		}
		if len(batch.Points) > 0 {
			break
		}
		s.Tell(nil)
	}
	return batch
}

// Tell moves the particles, and takes the next step towards the target once they have spread out.
func (s *Sampler) Tell(scores []search.Score) {
	for i := range s.proposals {
		proposal := &s.proposals[i]
		proposal.target = math.Inf(-1)
		if !inCube(proposal.point) {
			continue
		}
		if scores[0].Feasible {
			proposal.target, proposal.start = scores[0].Value, s.start.logDensity(proposal.point)
		}
		scores = scores[1:]
	}
	if s.particles == nil {
		s.particles = s.proposals
		if !slices.ContainsFunc(s.particles, particle.isFeasible) {
			s.done = true
			return
		}
		s.temper()
	} else {
		s.particles = s.mover.accept(s.particles, s.proposals, s.heat)
		s.history = append(s.history, s.particles)
		s.moves++
		s.advance()
	}
	if !s.done {
		s.proposals = s.mover.propose(s.history, s.heat)
	}
}

func (s *Sampler) advance() {
	const mostMovesInStep, mostCorrelation = 10, 0.5
	spent := s.moves >= mostMoves+movesPerDraw*s.wanted/len(s.particles)
	switch {
	case s.heat == 1:
		s.done = spent || s.hasEnough()
	case spent:
		s.resample(1) // so few particles will remain that the effective size shows the failure
		s.done = true
	case haveForgotten(s.history[0], s.particles, mostCorrelation):
		s.particles = slices.Clone(s.particles)
		for i := range s.particles {
			s.particles[i].family = i
		}
		s.temper()
	case len(s.history) > mostMovesInStep:
		s.temper()
	}
}

func (p particle) isFeasible() bool { return !math.IsInf(p.target, -1) }

// logDensity is that at some heat above 0.
func (p particle) logDensity(heat float64) float64 { return heat*p.target + (1-heat)*p.start }

func inCube(point []float64) bool {
	return !slices.ContainsFunc(point, func(x float64) bool { return !(x >= 0 && x <= 1) })
}
