package genetic

import (
	"errors"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// Settings configure a genetic algorithm. Start from DefaultSettings.
type Settings struct {
	search.Limits `yaml:",inline"`

	// PopulationSize is the number of individuals in each generation.
	PopulationSize int `json:"population_size" yaml:"population_size"`
	// EliteCount is how many of the best individuals pass on unchanged.
	EliteCount int `json:"elite_count" yaml:"elite_count"`

	// Initialisation is how the first generation is drawn.
	Initialisation Initialisation `json:"initialisation" yaml:"initialisation"`
	// InitialSigma is the standard deviation of GaussianInitialisation.
	InitialSigma float64 `json:"initial_sigma" yaml:"initial_sigma"`

	// Selection is how breeders are chosen.
	Selection Selection `json:"selection" yaml:"selection"`
	// SelectionRatio is the number of breeders, as a share of the population.
	SelectionRatio float64 `json:"selection_ratio" yaml:"selection_ratio"`
	// TournamentRatio is the size of a tournament, as a share of the population.
	TournamentRatio float64 `json:"tournament_ratio" yaml:"tournament_ratio"`

	// Crossover is how two breeders make a child.
	Crossover Crossover `json:"crossover" yaml:"crossover"`

	// Mutation is how a gene changes.
	Mutation Mutation `json:"mutation" yaml:"mutation"`
	// MutationRate is the chance that each gene of a child mutates.
	MutationRate float64 `json:"mutation_rate" yaml:"mutation_rate"`
	// MutationMean and MutationSigma describe the step of GaussianMutation.
	MutationMean  float64 `json:"mutation_mean"  yaml:"mutation_mean"`
	MutationSigma float64 `json:"mutation_sigma" yaml:"mutation_sigma"`
}

// DefaultSettings returns the settings of Cheng and Mailund (2015), with stop
// rules that suit a log-likelihood.
func DefaultSettings() Settings {
	return Settings{
		Limits:          search.Limits{MaxIterations: 500, MinSpread: 1e-5, StallIterations: 50, StallTolerance: 0.01},
		PopulationSize:  100,
		EliteCount:      1,
		Initialisation:  UniformInitialisation,
		InitialSigma:    0.1,
		Selection:       TournamentSelection,
		SelectionRatio:  0.75,
		TournamentRatio: 0.1,
		Crossover:       OnePointCrossover,
		Mutation:        GaussianMutation,
		MutationRate:    0.15,
		MutationSigma:   0.01,
	}
}

// Validate reports every setting that is out of range.
func (s Settings) Validate() error {
	return errors.Join(
		searchkit.CheckLimits(s.Limits),
		searchkit.InRange("population_size", s.PopulationSize, 2, 10_000),
		searchkit.InRange("elite_count", s.EliteCount, 0, max(s.PopulationSize, 2)-1),
		searchkit.OneOf("initialisation", s.Initialisation, UniformInitialisation, GaussianInitialisation),
		searchkit.InRange("initial_sigma", s.InitialSigma, 1e-6, 1),
		searchkit.OneOf("selection", s.Selection,
			TournamentSelection, RouletteSelection, StochasticUniversalSelection, TruncationSelection),
		searchkit.InRange("selection_ratio", s.SelectionRatio, 0, 1),
		searchkit.InRange("tournament_ratio", s.TournamentRatio, 0, 1),
		searchkit.OneOf("crossover", s.Crossover, OnePointCrossover, TwoPointCrossover, UniformCrossover),
		searchkit.OneOf("mutation", s.Mutation, GaussianMutation, UniformMutation, BoundaryMutation),
		searchkit.InRange("mutation_rate", s.MutationRate, 0, 1),
		searchkit.InRange("mutation_mean", s.MutationMean, -1, 1),
		searchkit.InRange("mutation_sigma", s.MutationSigma, 0, 1),
	)
}
