package fit

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/config"
	"github.com/coalswarm/coalswarm/internal/version"
	"github.com/coalswarm/coalswarm/search"
)

// ResultFormat is the version of result.json.
const ResultFormat = 1

// Result is what a fit found, and what is needed to repeat it. It holds
// nothing that depends on the clock or on the workers.
type Result struct {
	Format        int     `json:"format"`
	LogLikelihood float64 `json:"log_likelihood"`
	Converged     bool    `json:"converged"`
	// Stop is why the search ended.
	Stop        string               `json:"stop"`
	Evaluations int                  `json:"evaluations"`
	Parameters  map[string]*Estimate `json:"parameters"`
	// Order lists the model's parameters and then the derived quantities.
	Order  []string `json:"parameter_order"`
	Model  string   `json:"model"`
	States int      `json:"states"`
	// MuPerYear is shown so that a mix-up of years and generations stands out.
	MuPerYear float64 `json:"mu_per_year,omitempty"`
	// Reproducible is false if a worker's arithmetic differed in the last bits.
	Reproducible bool `json:"bit_reproducible"`

	Version  string        `json:"version"`
	Seed     uint64        `json:"seed"`
	Settings *config.Run   `json:"settings"`
	Inputs   []align.Input `json:"inputs"`
	Sites    align.Counts  `json:"sites"`

	Optima []Optimum
	Trace  []Round `json:"-"`
}

// Estimate is the result for one parameter or derived quantity.
type Estimate struct {
	MLE      float64         `json:"mle"`
	Estimate float64         `json:"estimate"`
	AtBound  bool            `json:"at_bound"`
	Kind     demography.Kind `json:"kind"`
	Fixed    bool            `json:"fixed,omitempty"`
	Derived  bool            `json:"derived,omitempty"`
	// Bounds are the limits of the search.
	Bounds []float64 `json:"bounds,omitempty"`
	// Scaled is the estimate in a user's units, by the name of each unit.
	Scaled map[Unit]float64 `json:"scaled,omitempty"`
}

func (f *fitter) result(stop search.Stop) *Result {
	values := f.best.Values
	r := &Result{
		Format: ResultFormat, LogLikelihood: f.best.LogLikelihood,
		Converged: stop == search.Converged, Stop: stop.String(), Evaluations: f.evaluations,
		Parameters: map[string]*Estimate{}, Model: f.Model.Name, States: f.grid.States,
		Reproducible: true, Version: version.String(), Seed: f.Settings.Seed, Settings: f.Settings,
		Inputs: f.Data.Inputs, Sites: f.Data.Counts(), Trace: f.trace, Optima: f.optima,
	}
	scale := Scale{f.Settings.Mu, f.Settings.GenerationTime}
	r.MuPerYear = scale.MuPerYear()
	add := func(p demography.Parameter, value float64) *Estimate {
		r.Order = append(r.Order, p.Name)
		r.Parameters[p.Name] = &Estimate{MLE: value, Estimate: value, Kind: p.Kind, Scaled: scale.Convert(p.Kind, value)}
		return r.Parameters[p.Name]
	}
	for i, p := range f.parameters {
		add(p.Parameter, values[i]).Fixed = p.Fixed
	}
	for k, unit := range f.point(values) {
		estimate := r.Parameters[f.parameters[f.free[k]].Name]
		estimate.AtBound, estimate.Bounds = onBound(unit), []float64{f.box[k].Low, f.box[k].High}
	}
	for _, d := range f.Model.Derived {
		add(d.Parameter, d.Value(values)).Derived = true
	}
	return r
}
