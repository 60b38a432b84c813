package cmaes

import (
	"cmp"
	"errors"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

const minPopulation, maxPopulation = 4, 10_000

// Settings configure CMA-ES. Start from DefaultSettings. MinSpread and the
// stall rule, which watches each generation's median, end one run.
type Settings struct {
	search.Limits `yaml:",inline"`

	// PopulationSize is the number of points in a generation of the first run;
	// 0 means 4 + 3 ln(dimensions).
	PopulationSize int `json:"population_size" yaml:"population_size"`
	// InitialSigma is the standard deviation with which each run begins.
	InitialSigma float64 `json:"initial_sigma" yaml:"initial_sigma"`
	// MaxRestarts limits the runs after the first.
	MaxRestarts int `json:"max_restarts" yaml:"max_restarts"`
}

// DefaultSettings suit a log-likelihood.
func DefaultSettings() Settings {
	return Settings{
		Limits:       search.Limits{MaxIterations: 10_000, MinSpread: 1e-5, StallIterations: 50, StallTolerance: 0.01},
		InitialSigma: 0.2,
		MaxRestarts:  5,
	}
}

// Validate reports every setting that is out of range.
func (s Settings) Validate() error {
	return errors.Join(
		searchkit.CheckLimits(s.Limits),
		searchkit.InRange("population_size", cmp.Or(s.PopulationSize, minPopulation), minPopulation, maxPopulation),
		searchkit.InRange("initial_sigma", s.InitialSigma, 1e-6, longestAxis),
		searchkit.InRange("max_restarts", s.MaxRestarts, 0, 1000),
	)
}
