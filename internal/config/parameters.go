package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// ModelSettings name a model and say what is known of its parameters.
type ModelSettings struct {
	Model  string      `json:"model"`
	Set    Assignments `json:"set,omitzero"`
	Fix    Assignments `json:"fix,omitzero"`
	Bounds Assignments `json:"bounds,omitzero"`

	Smoothing float64 `json:"smoothing,omitempty"`
}

func (m *ModelSettings) addFlags(f *pflag.FlagSet) {
	group(f, ModelFlags, func() {
		f.StringVar(&m.Model, "model", "", "the `MODEL`: isolation, iim, epochs:K or size-history:K (required)")
		f.Var(&m.Set, "set", "parameter values, as `name=value,...`; for fit, the start")
		f.Var(&m.Fix, "fix", "parameters to hold constant, as `name=value,...`")
	})
	group(f, SearchFlags, func() {
		f.Var(&m.Bounds, "bounds", "search limits, as `name=low:high,...` (default: from the data)")
		f.Float64Var(&m.Smoothing, "smoothing", 0, "subtract `WEIGHT` times the squared steps in log size between epochs; try 5")
	})
}

// Parameter is a model's parameter and what the user said about it.
type Parameter struct {
	demography.Parameter
	Value    float64
	HasValue bool
	Fixed    bool
	// Bound is nil unless the user gave one.
	Bound *search.Bound
}

// ErrNoModel means that no model was named.
var ErrNoModel = errors.New("--model is required, here or in the run file")

// LoadModel returns the model, and its parameters with --set, --fix and --bounds applied.
func (r *Run) LoadModel() (*demography.Model, []Parameter, error) {
	if r.Model == "" {
		return nil, nil, ErrNoModel
	}
	model, err := demography.Named(r.Model)
	if err == nil && len(model.Populations) == 1 && len(r.Populations) == 1 {
		model.Populations = []string{r.Populations[0].Name}
	}
	if err == nil && r.Smoothing != 0 {
		model, err = model.Smoothed(r.Smoothing)
	}
	if err != nil {
		return nil, nil, err
	}
	parameters := make([]Parameter, len(model.Parameters))
	for i, p := range model.Parameters {
		parameters[i].Parameter = p
	}
	for _, group := range []struct {
		flag  string
		items Assignments
		apply func(*Parameter, Assignment) error
	}{{"set", r.Set, (*Parameter).set}, {"fix", r.Fix, r.fix}, {"bounds", r.Bounds, (*Parameter).bound}} {
		for _, item := range group.items {
			i, err := model.Index(item.Name)
			if err == nil {
				err = group.apply(&parameters[i], item)
			}
			if err != nil && item.Source != "" {
				return nil, nil, fmt.Errorf("%s: %s: %w", item.Source, group.flag, err)
			} else if err != nil {
				return nil, nil, fmt.Errorf("--%s: %w", group.flag, err)
			}
		}
	}
	return model, parameters, nil
}

func (p *Parameter) set(item Assignment) (err error) {
	if p.Value, err = parseNumber(p.Name, item.Text); err != nil {
		return err
	}
	p.HasValue = true
	return p.Check(p.Value)
}

// fix takes the value from --set if it has none, or if that flag overrides a run file.
func (r *Run) fix(p *Parameter, item Assignment) error {
	p.Fixed = true
	start, started := r.Set.Find(p.Name)
	switch {
	case item.Text == "" && !started:
		return fmt.Errorf("%s needs a value, as in %[1]s=0.4", p.Name)
	case item.Text == "" || started && start.Source == "" && item.Source != "":
		return nil
	}
	return p.set(item)
}

func (p *Parameter) bound(item Assignment) error {
	lowText, highText, found := strings.Cut(item.Text, ":")
	if !found {
		return fmt.Errorf("%s needs low:high, not %q", p.Name, item.Text)
	}
	low, lowErr := parseNumber(p.Name, lowText)
	high, highErr := parseNumber(p.Name, highText)
	switch err := errors.Join(lowErr, highErr); {
	case err != nil:
		return err
	case low < 0 || low >= high:
		return fmt.Errorf("%s needs 0 <= low < high, not %s", p.Name, item.Text)
	case p.HasValue && !p.Fixed && (p.Value < low || p.Value > high):
		return fmt.Errorf("%s starts at %g, outside %s", p.Name, p.Value, item.Text)
	}
	p.Bound = &search.Bound{Low: low, High: high, Log: low > 0}
	return p.Check(high)
}
