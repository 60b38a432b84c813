package swarm

import (
	"errors"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// Topology says which particles learn from which.
type Topology string

const (
	// Global pulls every particle towards the best point of the whole swarm.
	Global Topology = "global"
	// Ring pulls a particle towards the best point that it or its two
	// neighbours have found. News travels slowly, so several optima survive.
	Ring Topology = "ring"
)

// Settings configure a swarm. Start from DefaultSettings.
type Settings struct {
	search.Limits `yaml:",inline"`

	// ParticleCount is the number of points scored in each round.
	ParticleCount int `json:"particle_count" yaml:"particle_count"`
	// Omega is the inertia: the share of its velocity that a particle keeps.
	Omega float64 `json:"omega" yaml:"omega"`
	// PhiParticle is the pull towards a particle's own best point.
	PhiParticle float64 `json:"phi_particle" yaml:"phi_particle"`
	// PhiSwarm is the pull towards the best point of its neighbourhood.
	PhiSwarm float64 `json:"phi_swarm" yaml:"phi_swarm"`
	// MaxInitialVelocity limits the first velocity in each coordinate.
	MaxInitialVelocity float64 `json:"max_initial_velocity" yaml:"max_initial_velocity"`
	// Topology defines the neighbourhood.
	Topology Topology `json:"topology" yaml:"topology"`
}

// DefaultSettings returns the settings of Cheng and Mailund (2015), with stop
// rules that suit a log-likelihood.
func DefaultSettings() Settings {
	return Settings{
		Limits:             search.Limits{MaxIterations: 500, MinSpread: 1e-5, StallIterations: 50, StallTolerance: 0.01},
		ParticleCount:      100,
		Omega:              0.9,
		PhiParticle:        0.3,
		PhiSwarm:           0.1,
		MaxInitialVelocity: 0.02,
		Topology:           Global,
	}
}

// Validate reports every setting that is out of range.
func (s Settings) Validate() error {
	return errors.Join(
		searchkit.CheckLimits(s.Limits),
		searchkit.InRange("particle_count", s.ParticleCount, 2, 10_000),
		searchkit.InRange("omega", s.Omega, 0, 1),
		searchkit.InRange("phi_particle", s.PhiParticle, 0, 4),
		searchkit.InRange("phi_swarm", s.PhiSwarm, 0, 4),
		searchkit.InRange("max_initial_velocity", s.MaxInitialVelocity, 0, 1),
		searchkit.OneOf("topology", s.Topology, Global, Ring),
	)
}
