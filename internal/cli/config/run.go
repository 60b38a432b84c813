// Package config holds the settings of a run. Each is a flag, and a run file
// gives the same settings under the same names.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Run is everything that a user can set. What is encoded as JSON can change
// the result; the rest only says where and how the work is done.
type Run struct {
	Data []string `json:"-"`
	Input
	ModelSettings
	GenomeSettings
	likelihood.Options

	Optimizer      string        `json:"optimizer"`
	Optimizers     Optimizers    `json:"optimizer_settings"`
	TimeLimit      time.Duration `json:"-"`
	Seed           uint64        `json:"seed"`
	Correct        bool          `json:"correct"`
	SpectrumWeight float64       `json:"spectrum_weight,omitempty"`
	Replicas       int           `json:"replicas,omitempty"`
	Bootstrap      int           `json:"bootstrap,omitempty"`
	Profile        []string      `json:"profile,omitempty"`
	PosteriorSettings

	// PerSample fits each diploid by itself.
	PerSample bool `json:"per_sample,omitempty"`

	// Mu and GenerationTime are the centres of their ranges, if they have any.
	Mu                  float64       `json:"mu,omitempty"`
	GenerationTime      float64       `json:"generation_time,omitempty"`
	MuRange             scaling.Range `json:"mu_range,omitzero"`
	GenerationTimeRange scaling.Range `json:"generation_time_range,omitzero"`

	Cluster   `json:"-"`
	Points    string `json:"-"`
	Out       string `json:"-"`
	Overwrite bool   `json:"-"`
	Resume    bool   `json:"-"`
	JSON      bool   `json:"-"`
	Quiet     bool   `json:"-"`

	// AmendsSaved means that the units only override those of a saved run, which may have the other.
	AmendsSaved bool `json:"-"`

	// Notes say where the run differs from the IMCoalHMM config file that set it.
	Notes []string `json:"-"`
}

// Default returns the settings that hold when nothing is said.
func Default() *Run {
	return &Run{
		Input:      defaultInput(),
		Options:    likelihood.Options{Grid: likelihood.GridAuto},
		Optimizer:  AutoOptimizer,
		Optimizers: defaultOptimizers(),
		Seed:       1,
		Correct:    true,
	}
}

// mostRepeats limits --replicas and --bootstrap.
const mostRepeats = 10_000

// Validate reports every setting that is wrong whatever the model and data.
func (r *Run) Validate() error {
	var tooFew error
	if r.Bootstrap > 0 && r.Bootstrap < numeric.LeastResamples {
		tooFew = fmt.Errorf("--bootstrap %d is too few refits for a 95%% interval, which needs %d; try 200",
			r.Bootstrap, numeric.LeastResamples)
	}
	return errors.Join(r.ValidateSaved(), tooFew)
}

// ValidateSaved is Validate for the settings in a result, which may come from a release that asked less of them.
func (r *Run) ValidateSaved() error {
	problems := []error{r.Options.Validate(), r.Input.validate(), r.validateGenome(), r.validatePosterior(), r.validateUnits(), r.Cluster.validate()}
	require := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	require(slices.Contains(OptimizerNames(), r.Optimizer), "unknown optimizer %q; the optimizers are %s", r.Optimizer, strings.Join(OptimizerNames(), ", "))
	require(r.TimeLimit >= 0, "--time-limit must not be negative")
	require(r.Replicas == 0 || r.Replicas >= 4 && r.Replicas <= mostRepeats, "--replicas must be from 4 to %d, not %d", mostRepeats, r.Replicas)
	require(r.Bootstrap >= 0 && r.Bootstrap <= mostRepeats,
		"--bootstrap must be from %d to %d, not %d", numeric.LeastResamples, mostRepeats, r.Bootstrap)
	return errors.Join(problems...)
}
