package local

import (
	"errors"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// SPSASettings configure NewSPSA. Start from DefaultSPSASettings.
//
// A step takes two iterations. MinSpread applies to the positions of the last
// 20 steps. With fewer perturbations than parameters, that window and
// StallIterations lengthen in proportion.
type SPSASettings struct {
	search.Limits `yaml:",inline"`

	// Perturbations is the number of directions probed in each step. There is
	// at most one for each parameter, which is also what 0 means.
	Perturbations int `json:"perturbations" yaml:"perturbations"`
	// PerturbationSize is the first and greatest length of a perturbation.
	PerturbationSize float64 `json:"perturbation_size" yaml:"perturbation_size"`
	// MaxStep is the greatest length of a step.
	MaxStep float64 `json:"max_step" yaml:"max_step"`
	// AdaptationRate is how much of each measured curvature goes into the shape
	// of later perturbations. At 0 the method is first-order.
	AdaptationRate float64 `json:"adaptation_rate" yaml:"adaptation_rate"`
}

// DefaultSPSASettings returns settings that suit a log-likelihood.
func DefaultSPSASettings() SPSASettings {
	return SPSASettings{
		Limits:           search.Limits{MaxIterations: 5000, MinSpread: 1e-5, StallIterations: 60, StallTolerance: 0.001},
		PerturbationSize: 0.01,
		MaxStep:          0.05,
		AdaptationRate:   0.7,
	}
}

// Validate reports every setting that is out of range.
func (s SPSASettings) Validate() error {
	return errors.Join(
		searchkit.CheckLimits(s.Limits),
		searchkit.InRange("perturbations", s.Perturbations, 0, 1000),
		searchkit.InRange("perturbation_size", s.PerturbationSize, 1e-6, 0.5),
		searchkit.InRange("max_step", s.MaxStep, 1e-6, 1),
		searchkit.InRange("adaptation_rate", s.AdaptationRate, 0, 1),
	)
}
