package differential

import (
	"cmp"
	"errors"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// Base names the point to which a mutant's difference is added.
type Base string

const (
	// RandomMember explores the most, and converges the most slowly (DE/rand/1).
	RandomMember Base = "random"
	// Leader is one of the best members (DE/best/1 if LeaderRatio is 0).
	Leader Base = "leader"
	// TowardsLeader is the parent, moved towards a leader (DE/current-to-pbest/1).
	TowardsLeader Base = "towards_leader"
)

// Settings configure differential evolution. Start from DefaultSettings. The
// stall rule watches the median member.
type Settings struct {
	search.Limits `yaml:",inline"`

	// PopulationSize is the number of members; 0 means ten for each dimension,
	// but from 30 to 150.
	PopulationSize int `json:"population_size" yaml:"population_size"`
	// Base is where a mutant starts.
	Base Base `json:"base" yaml:"base"`
	// LeaderRatio is the share of the population that leads; the best member always does.
	LeaderRatio float64 `json:"leader_ratio" yaml:"leader_ratio"`
	// The multiple of a difference is drawn, for each mutant, between MinWeight and MaxWeight.
	MinWeight float64 `json:"min_weight" yaml:"min_weight"`
	MaxWeight float64 `json:"max_weight" yaml:"max_weight"`
	// CrossoverRate is the chance that a coordinate comes from the mutant. One always does.
	CrossoverRate float64 `json:"crossover_rate" yaml:"crossover_rate"`
}

// DefaultSettings suit a log-likelihood with correlated parameters.
func DefaultSettings() Settings {
	return Settings{
		Limits:        search.Limits{MaxIterations: 5000, MinSpread: 1e-5, StallIterations: 50, StallTolerance: 0.01},
		Base:          TowardsLeader,
		LeaderRatio:   0.2,
		MinWeight:     0.5,
		MaxWeight:     1,
		CrossoverRate: 0.9,
	}
}

// Validate reports every setting that is out of range.
func (s Settings) Validate() error {
	const fewest = 4 // a parent and three others
	return errors.Join(
		searchkit.CheckLimits(s.Limits),
		searchkit.InRange("population_size", cmp.Or(s.PopulationSize, fewest), fewest, 10_000),
		searchkit.OneOf("base", s.Base, RandomMember, Leader, TowardsLeader),
		searchkit.InRange("leader_ratio", s.LeaderRatio, 0, 1),
		searchkit.InRange("min_weight", s.MinWeight, 0.01, 2),
		searchkit.InRange("max_weight", s.MaxWeight, s.MinWeight, 2),
		searchkit.InRange("crossover_rate", s.CrossoverRate, 0, 1),
	)
}
