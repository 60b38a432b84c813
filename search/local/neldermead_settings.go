package local

import (
	"errors"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// NelderMeadSettings configure NewNelderMead. Start from DefaultNelderMeadSettings.
//
// The simplex has collapsed when it is no wider than MinSpread or its worst
// vertex has stalled. It is then rebuilt around the best vertex, until a whole
// restart gains no more than StallTolerance.
type NelderMeadSettings struct {
	search.Limits `yaml:",inline"`

	// InitialStep is the length of the edges that meet at the start.
	InitialStep float64 `json:"initial_step" yaml:"initial_step"`
	// Reflection, Expansion, Contraction and Shrinkage scale the four moves.
	Reflection  float64 `json:"reflection"  yaml:"reflection"`
	Expansion   float64 `json:"expansion"   yaml:"expansion"`
	Contraction float64 `json:"contraction" yaml:"contraction"`
	Shrinkage   float64 `json:"shrinkage"   yaml:"shrinkage"`
	// MaxRestarts limits how often a collapsed simplex is rebuilt.
	MaxRestarts int `json:"max_restarts" yaml:"max_restarts"`
	// BatchMoves scores all four trial points of a step in one round, whether
	// they are needed or not. It trades evaluations for round trips.
	BatchMoves bool `json:"batch_moves" yaml:"batch_moves"`
}

// DefaultNelderMeadSettings returns the standard coefficients, with stop rules
// that suit a log-likelihood.
func DefaultNelderMeadSettings() NelderMeadSettings {
	return NelderMeadSettings{
		Limits:      search.Limits{MaxIterations: 50_000, MinSpread: 1e-5, StallIterations: 50, StallTolerance: 0.001},
		InitialStep: 0.05,
		Reflection:  1,
		Expansion:   2,
		Contraction: 0.5,
		Shrinkage:   0.5,
		MaxRestarts: 100,
	}
}

// Validate reports every setting that is out of range.
func (s NelderMeadSettings) Validate() error {
	return errors.Join(
		searchkit.CheckLimits(s.Limits),
		searchkit.InRange("initial_step", s.InitialStep, 1e-6, 0.5),
		searchkit.InRange("reflection", s.Reflection, 0.1, 10),
		searchkit.InRange("expansion", s.Expansion, 1, 10),
		searchkit.InRange("contraction", s.Contraction, 0.01, 0.99),
		searchkit.InRange("shrinkage", s.Shrinkage, 0.01, 0.99),
		searchkit.InRange("max_restarts", s.MaxRestarts, 0, 1000),
	)
}
