package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
)

// ModelSettings name a model and say what is known of its parameters.
type ModelSettings struct {
	Model  string      `json:"model"`
	Set    Assignments `json:"set,omitzero"`
	Fix    Assignments `json:"fix,omitzero"`
	Bounds Assignments `json:"bounds,omitzero"`

	Free  []string `json:"free,omitempty"`
	Demes []string `json:"demes,omitempty"`
	// FreeSizes is nil for the verb's default.
	FreeSizes *bool `json:"free_sizes,omitempty"`
	// Smoothing is nil for the model's own.
	Smoothing *float64 `json:"smoothing,omitempty"`
}

func (m *ModelSettings) addFlags(f *pflag.FlagSet) {
	group(f, ModelFlags, func() {
		f.Var((*modelChoice)(&m.Model), "model", "a `MODEL` file, a Demes file, or one of "+strings.Join(modelfile.Names(), ", "))
		f.StringSliceVar(&m.Demes, "demes", nil, "the sampled demes of a Demes file, as `A,B` (default: those of --pop, or of the fit that wrote it, or else all at time 0)")
		f.Var(&m.Set, "set", "parameter values, as `name=value,...`; for fit, the start")
		f.Var(&m.Fix, "fix", "parameters to hold constant, as `name=value,...`")
	}, ValueFlags)
	group(f, ModelFlags, func() {
		f.StringSliceVar(&m.Free, "free", nil, "fit these `NAMES` though the model's file fixes them; also patterns with *, or sizes, times, migrations, proportions, all")
		f.VarPF(optionalBool{&m.FreeSizes}, "free-sizes", "",
			"give every population of the model, ancestors included, a smooth size history").NoOptDefVal = "true"
		f.Var(&m.Bounds, "bounds", "search limits, as `name=low:high,...` (default: from the data)")
		f.Func("smoothing", "the `WEIGHT` of a penalty on squared steps between epochs (default: adaptive for smooth models, else 0)",
			func(text string) error {
				weight, err := parseNumber("the weight", text)
				m.Smoothing = &weight
				return err
			})
	})
}

// Parameter is a model's parameter and what the user said about it, in its file or by flags.
type Parameter = modelfile.Parameter

const timeAdvice = "write generations times mu"

// ErrNoModel means that no model was named.
var ErrNoModel = errors.New("--model is required, here or in the run file")

// LoadModel returns the model, and its parameters with --free, --set, --fix and --bounds applied.
func (r *Run) LoadModel() (*demography.Model, []Parameter, error) {
	if r.Model == "" {
		return nil, nil, ErrNoModel
	}
	template, err := r.findModel()
	if err != nil {
		return nil, nil, err
	}
	if err := r.checkTableSuits(template.Model); err != nil {
		return nil, nil, err
	}
	if r.FreeSizes != nil && *r.FreeSizes {
		if err := template.FreeSizes(); err != nil {
			return nil, nil, fmt.Errorf("--free-sizes: %w", err)
		}
	}
	model := template.Model
	if r.Smoothing != nil {
		model, err = model.Smoothed(*r.Smoothing)
		if err != nil {
			return nil, nil, fmt.Errorf("--smoothing: %w", err)
		}
	}
	if err := template.Free(r.Free...); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("--free: %w", err), r.assign(model, template.Parameters))
	}
	parameters := template.Parameters
	if err := r.assign(model, parameters); err != nil {
		return nil, nil, err
	}
	for _, p := range parameters {
		if p.HasValue && !p.Fixed && p.Bound != nil && (p.Value < p.Bound.Low || p.Value > p.Bound.High) {
			return nil, nil, fmt.Errorf("%s starts at %g, outside the model's bounds of %g:%g; --bounds sets others", p.Name, p.Value, p.Bound.Low, p.Bound.High)
		}
	}
	return model, parameters, template.BoundTimes()
}

func (r *Run) assign(model *demography.Model, parameters []Parameter) error {
	for _, group := range []struct {
		flag  string
		items Assignments
		apply func(*Parameter, Assignment) error
	}{{"set", r.Set, setValue}, {"fix", r.Fix, r.fix}, {"bounds", r.Bounds, r.bound}} {
		for _, item := range group.items {
			i, err := model.Index(item.Name)
			if err == nil {
				err = group.apply(&parameters[i], item)
			}
			if err != nil {
				return item.Blame(group.flag, err)
			}
		}
	}
	return nil
}

func setValue(p *Parameter, item Assignment) error {
	value, err := item.Number()
	if err != nil {
		return err
	}
	p.Value, p.HasValue = value, true
	return modelkit.CheckTyped(p.Parameter, p.Value, timeAdvice)
}

// fix takes the value from --set if it has none, or if that flag overrides a run file.
func (r *Run) fix(p *Parameter, item Assignment) error {
	p.Fixed = true
	start, started := r.Set.Find(p.Name)
	switch {
	case item.Text == "" && !p.HasValue:
		return fmt.Errorf("%s needs a value, as in %[1]s=0.4", p.Name)
	case item.Text == "" || started && start.Source == "" && item.Source != "":
		return nil
	}
	return setValue(p, item)
}

func (r *Run) bound(p *Parameter, item Assignment) error {
	_, started := r.Set.Find(p.Name)
	_, fixedByUser := r.Fix.Find(p.Name)
	low, high, err := item.Range()
	switch {
	case err != nil:
		return err
	case low < 0:
		return fmt.Errorf("%s needs 0 <= low < high, not %s", p.Name, item.Text)
	case p.Fixed && !fixedByUser:
		return fmt.Errorf("the model's file fixes %s; add --free %[1]s to fit it", p.Name)
	case started && !p.Fixed && (p.Value < low || p.Value > high):
		return fmt.Errorf("%s starts at %g, outside %s", p.Name, p.Value, item.Text)
	}
	p.Limit(low, high)
	if p.HasValue && !p.Fixed { // a start from the model's file gives way
		p.Value = min(max(p.Value, low), high)
	}
	// A low of 0 stands for the least that the parameter can be.
	return cmp.Or(p.Check(high), modelkit.CheckTyped(p.Parameter, max(low, demography.MinRate), timeAdvice))
}
