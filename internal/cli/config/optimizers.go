package config

import (
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/genetic"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
	"github.com/coalswarm/coalswarm/search/cmaes"
	"github.com/coalswarm/coalswarm/search/differential"
	"github.com/coalswarm/coalswarm/search/local"
	"github.com/coalswarm/coalswarm/swarm"
)

// AutoOptimizer names the default search, which is several strategies in turn.
const AutoOptimizer = "auto"

// Optimizers holds the settings of each optimiser: the sections of a run file.
type Optimizers struct {
	Auto       auto.Settings            `json:"auto"        yaml:"auto"`
	PSO        swarm.Settings           `json:"pso"         yaml:"pso"`
	GA         genetic.Settings         `json:"ga"          yaml:"ga"`
	NelderMead local.NelderMeadSettings `json:"nelder_mead" yaml:"nelder_mead"`
	SPSA       local.SPSASettings       `json:"spsa"        yaml:"spsa"`
	CMAES      cmaes.Settings           `json:"cma_es"      yaml:"cma_es"`
	DE         differential.Settings    `json:"de"          yaml:"de"`
}

func defaultOptimizers() Optimizers {
	return Optimizers{
		auto.DefaultSettings(), swarm.DefaultSettings(), genetic.DefaultSettings(),
		local.DefaultNelderMeadSettings(), local.DefaultSPSASettings(), cmaes.DefaultSettings(), differential.DefaultSettings(),
	}
}

// Named is an optimiser that runs alone.
type Named struct {
	fit.Optimizer
	validate func() error
}

type constructor[Settings any, S search.Strategy] func(int, []float64, uint64, Settings) (S, error)

func named[Settings interface{ Validate() error }, S search.Strategy](
	name string, needsStart bool, settings Settings, limits search.Limits, build constructor[Settings, S],
) Named {
	optimizer := fit.Optimizer{Name: name, MaxIterations: limits.MaxIterations, NeedsStart: needsStart}
	optimizer.New = func(dimensions int, start []float64, seed uint64) (search.Strategy, error) {
		return build(dimensions, start, seed, settings)
	}
	return Named{optimizer, settings.Validate}
}

func (o *Optimizers) all() []Named {
	return []Named{
		named("pso", false, o.PSO, o.PSO.Limits, swarm.New),
		named("ga", false, o.GA, o.GA.Limits, genetic.New),
		named("nelder-mead", true, o.NelderMead, o.NelderMead.Limits, local.NewNelderMead),
		named("spsa", true, o.SPSA, o.SPSA.Limits, local.NewSPSA),
		named("cma-es", true, o.CMAES, o.CMAES.Limits, cmaes.New),
		named("de", false, o.DE, o.DE.Limits, differential.New),
	}
}

// Named finds an optimiser other than the default.
func (o *Optimizers) Named(name string) (Named, bool) {
	for _, optimizer := range o.all() {
		if optimizer.Name == name {
			return optimizer, true
		}
	}
	return Named{}, false
}

// OptimizerNames lists the values of --optimizer.
func OptimizerNames() []string {
	names := []string{AutoOptimizer}
	for _, optimizer := range new(Optimizers).all() {
		names = append(names, optimizer.Name)
	}
	return names
}

func (o *Optimizers) validate() error {
	var problems []error
	for _, optimizer := range append(o.all(), Named{fit.Optimizer{Name: AutoOptimizer}, o.Auto.Validate}) {
		for _, err := range leaves(optimizer.validate()) {
			problems = append(problems, fmt.Errorf("%s: %w", optimizer.Name, err))
		}
	}
	return errors.Join(problems...)
}
