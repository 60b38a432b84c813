package swarm

import (
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// rebound is the share of its speed with which a particle leaves a wall.
// Stopping it dead would let the swarm settle on the wall.
const rebound = 0.5

// Swarm is a particle swarm. It implements search.Strategy.
type Swarm struct {
	settings   Settings
	random     *rand.Rand
	positions  [][]float64
	velocities [][]float64
	bests      []searchkit.Scored
	stall      searchkit.Stall
	converged  bool
}

// PersonalBest is the best point that one particle has visited.
type PersonalBest struct {
	Point []float64
	// Score is infeasible if the particle has found no feasible point.
	Score search.Score
}

// New scatters a swarm uniformly over the unit cube. If start is not nil, the
// first particle begins there.
func New(dimensions int, start []float64, seed uint64, settings Settings) (*Swarm, error) {
	if err := searchkit.CheckArguments(dimensions, start, settings); err != nil {
		return nil, err
	}
	s := &Swarm{
		settings:   settings,
		random:     searchkit.NewRand(seed),
		positions:  make([][]float64, settings.ParticleCount),
		velocities: make([][]float64, settings.ParticleCount),
		stall:      searchkit.Stall{Limits: settings.Limits},
	}
	for particle := range s.positions {
		s.scatter(particle, dimensions)
	}
	copy(s.positions[0], start)
	s.bests = searchkit.Pair(s.positions, make([]search.Score, settings.ParticleCount))
	return s, nil
}

// Ask returns the position of every particle.
func (s *Swarm) Ask() search.Batch {
	if s.converged {
		return search.Batch{}
	}
	return search.Batch{Points: slices.Clone(s.positions)}
}

// Tell updates the personal bests and moves every particle.
func (s *Swarm) Tell(scores []search.Score) {
	for particle, visited := range searchkit.Pair(s.positions, scores) {
		if visited.Score.Better(s.bests[particle].Score) {
			s.bests[particle] = visited
		}
	}
	leader := searchkit.Best(s.bests)
	s.stall.Observe(leader.Score)
	s.converged = s.stall.Stalled() || searchkit.Spread(s.positions) <= s.settings.MinSpread

	for particle := range s.positions {
		guide := leader
		if s.settings.Topology == Ring {
			guide = s.bestOfNeighbours(particle)
		}
		if guide.Score.Feasible {
			s.fly(particle, guide.Point)
		} else {
			s.scatter(particle, len(guide.Point))
		}
	}
}

// PersonalBests returns each particle's best point, in the order of the ring.
func (s *Swarm) PersonalBests() []PersonalBest {
	bests := make([]PersonalBest, len(s.bests))
	for particle, best := range s.bests {
		bests[particle] = PersonalBest{slices.Clone(best.Point), best.Score}
	}
	return bests
}

func (s *Swarm) bestOfNeighbours(particle int) searchkit.Scored {
	count := len(s.bests)
	return searchkit.Best([]searchkit.Scored{
		s.bests[particle], s.bests[(particle+1)%count], s.bests[(particle+count-1)%count],
	})
}

func (s *Swarm) scatter(particle, dimensions int) {
	s.positions[particle] = searchkit.UniformPoint(s.random, dimensions)
	s.velocities[particle] = make([]float64, dimensions)
	for i := range dimensions {
		s.velocities[particle][i] = s.settings.MaxInitialVelocity * (2*s.random.Float64() - 1)
	}
}

func (s *Swarm) fly(particle int, guide []float64) {
	// The old position may live on as a personal best.
	position, velocity := slices.Clone(s.positions[particle]), s.velocities[particle]
	own := s.bests[particle]
	for i, here := range position {
		velocity[i] *= s.settings.Omega
		if own.Score.Feasible {
			velocity[i] += s.settings.PhiParticle * s.random.Float64() * (own.Point[i] - here)
		}
		velocity[i] += s.settings.PhiSwarm * s.random.Float64() * (guide[i] - here)
		target := here + velocity[i]
		position[i] = searchkit.Clamp(target)
		if position[i] != target {
			velocity[i] *= -rebound
		}
	}
	s.positions[particle] = position
}
