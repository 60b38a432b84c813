// Package fitrun joins package fit to the command: its settings, its checkpoint and the flags that its errors call for.
package fitrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
)

// Job is the arguments of a fit.
type Job struct {
	Data  *align.Dataset
	Model *demography.Model
	fit.Options
}

// Options translates the command's settings, but for those of the posterior, which only fit draws from.
func Options(settings *config.Run, parameters []fit.Parameter) fit.Options {
	parameters = slices.Clone(parameters)
	for i := range parameters {
		parameters[i].Prior = nil
	}
	opts := fit.Options{
		Parameters: parameters, Grid: settings.Options, Search: settings.Optimizers.Auto, Seed: settings.Seed,
		Uncorrected: !settings.Correct, Replicas: settings.Replicas, Bootstrap: settings.Bootstrap, Profile: settings.Profile,
		Genome: settings.GenomeOptions(), SpectrumWeight: settings.SpectrumWeight, Threads: settings.Threads,
	}
	if named, alone := settings.Optimizers.Named(settings.Optimizer); alone {
		opts.Optimizer = &named.Optimizer
	}
	return opts
}

// OptionsWithPosterior is Options with any draws that were asked for, and their priors.
func OptionsWithPosterior(settings *config.Run, parameters []fit.Parameter) fit.Options {
	opts := Options(settings, parameters)
	if settings.Posterior > 0 {
		opts.Posterior, opts.Parameters = settings.Posterior, parameters
	}
	return opts
}

// Run does the fit.
func (j Job) Run(ctx context.Context) (*fit.Result, error) {
	found, err := fit.Run(ctx, j.Data, j.Model, j.Options)
	return found, WithAdvice(err)
}

// WithAdvice adds, to an error of package fit, the flags that would mend it.
func WithAdvice(err error) error {
	var uninformed *fit.UninformedError
	var populations *fit.PopulationsError
	var option *fit.OptionError
	var drawn *fit.DrawnPhaseError
	var tree *fit.TreeError
	switch {
	case errors.As(err, &tree):
		a, b := tree.Exchanged()
		return fmt.Errorf("%w. Exchange the samples of --pop %s and --pop %s, or fit a model with much gene flow between those that share the most", err, a, b)
	case errors.As(err, &drawn):
		return adviseOnDrawnPhase(err, drawn)
	case errors.As(err, &uninformed):
		return adviseOnEach(err, uninformed)
	case errors.As(err, new(*fit.MissingPairsError)):
		return fmt.Errorf("%w; give each --pop two haplotypes or more, or name a model of constant sizes, such as --model isolation", err)
	case errors.As(err, &populations) && populations.Names == nil:
		return fmt.Errorf("%w: leave those pairs out of --pair-files, or choose a model that has more", err)
	case populations != nil:
		return fmt.Errorf("%w: choose %d of them, as with --pop-table FILE --pop NAME, or a model that has more",
			err, populations.Has)
	case errors.As(err, &option) && option.Option == "Genome":
		return option.Err // it names the nuisance, which several flags can set
	case errors.As(err, &option) && option.Option == "SpectrumWeight":
		return fmt.Errorf("--spectrum-weight: %w", option.Err)
	case errors.As(err, &option):
		return fmt.Errorf("--%s: %w", strings.ToLower(option.Option), option.Err)
	case errors.Is(err, fit.ErrNothingToFit):
		return fmt.Errorf("%w; use loglik", err)
	}
	return err
}

func adviseOnDrawnPhase(err error, drawn *fit.DrawnPhaseError) error {
	fewer := "choose a model with few parameters, such as --model isolation, or hold some with --fix; leave out --free-sizes, or give compare --free-sizes=false"
	if drawn.Uncorrected {
		fewer = "leave out --correct=false"
	}
	return fmt.Errorf("%w. If these are packed diploids, prepare them again from their genotypes, which are then fitted phase-free, "+
		"or fit one of them with --pair SAMPLE. Otherwise %s", err, fewer)
}

// adviseOnEach takes one uninformed parameter, or several that are joined.
func adviseOnEach(err error, first *fit.UninformedError) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []error
		for _, one := range joined.Unwrap() {
			all = append(all, WithAdvice(one))
		}
		return errors.Join(all...)
	}
	if len(first.Pairs) == 0 {
		return fmt.Errorf("%w; hold it with --fix %s=VALUE", err, first.Parameter)
	}
	return fmt.Errorf("%w with --pop or --pair-files, or hold it with --fix %s=VALUE", err, first.Parameter)
}
