package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
)

// hypothesis is one of the two models, with the options that apply to it.
type hypothesis struct {
	model   *demography.Model
	options fit.Options
}

func newHypothesis(settings *config.Run) (hypothesis, error) {
	model, parameters, err := settings.LoadModel()
	return hypothesis{model, fitrun.Options(settings, parameters)}, err
}

// Test is two models, and how to compare them.
type Test struct {
	Settings
	// Shared holds the settings that compare shares with fit.
	Shared            *config.Run
	null, alternative hypothesis
}

// New fills in the defaults and loads both models, so that faults show before the data are read.
// [Test.For] settles what depends on those.
func New(run config.Run, own Settings) (*Test, error) {
	if own.Null == config.ThreePopulations {
		run.Model = cmp.Or(run.Model, config.Introgression)
	} else if own.Null == "" && samplesThree(run) {
		own.Null = config.ThreePopulations
	}
	own.Null, run.Model = cmp.Or(own.Null, DefaultNull), cmp.Or(run.Model, DefaultModel)
	if own.Simulations == 0 {
		own.Simulations, own.StopAfter = defaultSimulations, cmp.Or(own.StopAfter, defaultStopAfter)
		own.unasked = true
	}
	// A run file that was written for fit may ask for these. An uncorrected null would miscalibrate the test.
	run.Correct = true
	run.Optimizer = config.AutoOptimizer
	run.Bootstrap = 0
	run.Profile = nil
	run.PerSample = false
	if run.Smoothing == nil || !mayFreeSizes(&run, own) {
		return load(run, own)
	}
	t, err := load(withFreeSizes(run), own) // only then is there anything to smooth
	if err == nil {
		t.Shared = &run
	}
	return t, err
}

// samplesThree is false if no model is named, or it cannot be loaded.
func samplesThree(run config.Run) bool {
	if run.Model == "" {
		return false
	}
	run.Set, run.Fix, run.Bounds, run.Free = nil, nil, nil, nil // these may be the null's
	model, _, err := run.LoadModel()
	return err == nil && len(model.Populations) == demography.MaxPopulations
}

// load applies a setting to each model that has the parameter which it names.
func load(run config.Run, own Settings) (*Test, error) {
	null, alternative := run, run
	null.Model = own.Null
	if err := config.ShareOut(&null, &alternative); err != nil {
		return nil, err
	}
	for _, item := range own.NullFix {
		if _, both := run.Fix.Find(item.Name); both {
			return nil, fmt.Errorf("--fix holds %s in both models, and --null-fix in the null alone; give only one", item.Name)
		}
	}
	null.Fix = slices.Concat(null.Fix, own.NullFix)
	t := &Test{Settings: own, Shared: &run}
	var err error
	t.alternative, err = newHypothesis(&alternative)
	if err != nil {
		return nil, err
	}
	t.null, err = newHypothesis(&null)
	if err != nil {
		return nil, fmt.Errorf("the null: %w", err)
	}
	return t, t.checkNesting()
}

// Populations names the sampled populations, if either model does.
func (t *Test) Populations() []string {
	if len(t.alternative.model.Populations) == 0 && len(t.null.model.Populations) > 1 {
		return t.null.model.Populations
	}
	return t.alternative.model.Populations
}

// checkNesting refuses only what is plain: no more can be told of model files.
func (t *Test) checkNesting() error {
	null, alternative := t.null.model, t.alternative.model
	switch few, many := t.null.free(), t.alternative.free(); {
	case t.Null == t.Shared.Model && few == many:
		return fmt.Errorf("--null and --model are both %s; name another model, or hold a parameter of the null with --null-fix",
			null.Name)
	case few >= many:
		return fmt.Errorf("the null must be a special case of the model, but %s has %d free parameters and %s has %d; --null names the simpler one",
			null.Name, few, alternative.Name, many)
	case few == 0:
		return errors.New("every parameter of the null is fixed; leave one free")
	}
	if needs, has := populations(null), populations(alternative); has < needs {
		return fmt.Errorf("the null must be a special case of the model, but %s has %d populations and %s has %d",
			null.Name, needs, alternative.Name, has)
	}
	for i, name := range null.Populations {
		if j := slices.Index(alternative.Populations, name); j >= 0 && j != i {
			return fmt.Errorf("the models must list their populations in one order, but %s has %q and %s has %q",
				null.Name, null.Populations, alternative.Name, alternative.Populations)
		}
	}
	return nil
}

// populations counts those at the present, which no parameter can change.
func populations(model *demography.Model) int {
	return model.Build(slices.Repeat([]float64{1e-3}, len(model.Parameters))).Epochs[0].Populations()
}

func (h *hypothesis) free() int { return len(modelfile.Space(h.options.Parameters).Free()) }

// hasGeneFlow reports whether any lineage can move, other than by a merger.
func hasGeneFlow(d demography.Demography) bool {
	for _, epoch := range d.Epochs {
		moves := slices.ContainsFunc(slices.Concat(epoch.Migration...), func(rate float64) bool { return rate > 0 })
		if moves || slices.ContainsFunc(slices.Concat(epoch.Origins...), func(share float64) bool { return share > 0 && share < 1 }) {
			return true
		}
	}
	return false
}
