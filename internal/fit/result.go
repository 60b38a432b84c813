package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/version"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/modelcheck"
	"github.com/coalswarm/coalswarm/search"
)

// ResultFormat is the version of result.json.
const ResultFormat = 1

// Result is what a fit found, and what is needed to repeat it. It holds
// nothing that depends on the clock or on the workers.
type Result struct {
	Format int `json:"format"`
	// LogLikelihood is that of the MLE. The search maximised it less Penalty.
	LogLikelihood float64 `json:"log_likelihood"`
	Penalty       float64 `json:"penalty,omitempty"`
	Converged     bool    `json:"converged"`
	// Stop is why the search ended, or why a later stage did if Unfinished is set.
	Stop        string               `json:"stop"`
	Unfinished  *Unfinished          `json:"unfinished,omitempty"`
	Evaluations int                  `json:"evaluations"`
	Parameters  map[string]*Estimate `json:"parameters"`
	// Order lists the model's parameters and then the derived quantities.
	Order []string `json:"parameter_order"`
	// Notes are what a reader of the estimates must know.
	Notes []string `json:"notes,omitempty"`
	// Intervals is nil if the fit stopped before it had any.
	Intervals *Intervals `json:"intervals,omitempty"`
	// Replicas counts the data sets that were simulated for the correction.
	Replicas int `json:"replicas"`
	// Optima lists the other peaks that the search climbed on all the data.
	Optima []Optimum `json:"other_optima,omitempty"`

	Model       string   `json:"model"`
	Populations []string `json:"populations,omitempty"`
	// History is the demography at the estimates, and MLEHistory that at the MLE.
	History    demography.Demography `json:"demography"`
	MLEHistory demography.Demography `json:"mle_demography"`
	States     int                   `json:"states"`
	GridCheck  *GridCheck            `json:"grid_check,omitempty"`
	// MuPerYear is shown so that a mix-up of years and generations stands out.
	MuPerYear float64 `json:"mu_per_year,omitempty"`
	// Reproducible is false if a worker's arithmetic differed in the last bits.
	Reproducible bool `json:"bit_reproducible"`

	Version  string        `json:"version"`
	Seed     uint64        `json:"seed"`
	Settings *config.Run   `json:"settings"`
	Inputs   []align.Input `json:"inputs"`
	Sites    align.Counts  `json:"sites"`
	Source   Source        `json:"source,omitzero"`
	// Bins is set if each of Sites stands for several bases.
	Bins *Bins `json:"bins,omitempty"`

	// Check is nil if the fit stopped before it.
	Check *modelcheck.Result `json:"model_check,omitempty"`
	// Bands, by epoch and population of History, come with Intervals.
	Bands [][]Band      `json:"coal_rate_bands,omitempty"`
	Audit *audit.Digest `json:"audit,omitempty"`

	// Truth is History as it is simulated, from estimates that are rounded alike on every processor.
	Truth demography.Demography `json:"-"`
	Trace []Round               `json:"-"`
	// Resamples holds every parameter for each refit of the bootstrap.
	Resamples [][]float64 `json:"-"`
}

// Bins describes the letters of a psmcfa file.
type Bins struct {
	Size int64 `json:"size"`
	// Assumed means that Size is the default, since no such file states its own and --bin-size was not given.
	Assumed bool `json:"assumed"`
}

// binsOf returns nil for data that are not in bins.
func binsOf(data *align.Dataset, settings *config.Run) *Bins {
	size := data.Tracks[0].BinSize()
	if size == 1 {
		return nil
	}
	readsBins := slices.ContainsFunc(data.Inputs, func(input align.Input) bool { return input.Format == "psmcfa" })
	return &Bins{Size: size, Assumed: readsBins && settings.BinSize == 0}
}

// Caveat says what rests on an assumed size. It is empty if none was assumed.
func (b *Bins) Caveat() string {
	if b == nil || !b.Assumed {
		return ""
	}
	return fmt.Sprintf("The bin size of %d bases is ASSUMED, since a psmcfa file does not state it. "+
		"Every time and size scales with it; if the file was made with another, give --bin-size.", b.Size)
}

// Unfinished describes a fit that was cut short after its search. The result holds all the earlier stages.
type Unfinished struct {
	// Stage is the one that did not finish.
	Stage string `json:"stage"`
	// SearchStop is why the search ended.
	SearchStop string `json:"search_stop"`
}

// Estimate is the result for one parameter or derived quantity.
type Estimate struct {
	MLE      float64 `json:"mle"`
	Estimate float64 `json:"estimate"`
	*Interval
	AtBound          bool `json:"at_bound"`
	PoorlyIdentified bool `json:"poorly_identified,omitempty"`
	// FromProfile means that the interval follows the profile likelihood, not a parabola.
	FromProfile bool `json:"from_profile,omitempty"`
	// Correction is empty unless this is a free parameter of a corrected fit.
	Correction Corrected       `json:"correction,omitempty"`
	Kind       demography.Kind `json:"kind"`
	Fixed      bool            `json:"fixed,omitempty"`
	Derived    bool            `json:"derived,omitempty"`
	// Bounds are the limits of the search.
	Bounds []float64 `json:"bounds,omitempty"`
	// Scaled is the estimate in a user's units, by the name of each unit.
	Scaled     map[scaling.Unit]float64 `json:"scaled,omitempty"`
	ScaledLow  map[scaling.Unit]float64 `json:"scaled_low,omitempty"`
	ScaledHigh map[scaling.Unit]float64 `json:"scaled_high,omitempty"`
	Profile    *Profile                 `json:"profile,omitempty"`
}

// Interval is a 95% interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// OpenBelow and OpenAbove mark an end that the data do not limit.
	OpenBelow bool `json:"open_below,omitempty"`
	OpenAbove bool `json:"open_above,omitempty"`
}

// Corrected says how much of a parameter's bias was removed.
type Corrected string

// A parameter on a bound is left there. One that meets a bound, or is so weakly
// identified that simulations would add more noise than they remove bias, is
// moved only part of the way.
const (
	FullyCorrected  Corrected = "full"
	PartlyCorrected Corrected = "partial"
	NotCorrected    Corrected = "none"
)

// Intervals says how the intervals were found.
type Intervals struct {
	Level   float64 `json:"level"`
	Method  Method  `json:"method"`
	Regions int     `json:"regions"`
}

// Method is a way to find intervals.
type Method string

// The methods.
const (
	Sandwich            Method = "sandwich"
	ParametricBootstrap Method = "parametric bootstrap"
	Bootstrap           Method = "bootstrap"
)

// Optimum is a peak that lies lower than the best.
type Optimum struct {
	Behind     float64            `json:"behind"`
	Parameters map[string]float64 `json:"parameters"`
	values     []float64
}

// result describes the best point, without correction or intervals.
func (f *fitter) result() *Result {
	values, point := f.best.Values, f.point(f.best.Values)
	history := f.Model.Build(values)
	r := &Result{
		Format: ResultFormat, LogLikelihood: f.best.LogLikelihood + f.penalty(point), Penalty: f.penalty(point),
		Converged: f.stop == search.Converged, Stop: f.stop.String(), Evaluations: f.evaluations,
		Parameters: map[string]*Estimate{}, Notes: slices.Clone(f.Model.Notes), Optima: f.optima,
		Model: f.Model.Name, Populations: f.Model.Populations, History: history, MLEHistory: history,
		States: f.grid.States, GridCheck: f.gridCheck,
		Reproducible: true, Version: version.String(), Seed: f.Settings.Seed, Settings: f.Settings,
		Inputs: f.Data.Inputs, Sites: f.Data.Counts(), Source: f.source(), Trace: f.trace,
		Bins: binsOf(f.Data, f.Settings),
	}
	if caveat := r.Bins.Caveat(); caveat != "" {
		r.Notes = append(r.Notes, caveat)
	}
	if len(r.Populations) == 0 && len(f.Data.Populations) == history.Epochs[0].Populations() {
		r.Populations = f.Data.Populations
	}
	if !f.SearchOnly {
		r.Audit = audit.New(f.Data).Digest()
	}
	add := func(p demography.Parameter, value float64) *Estimate {
		r.Order = append(r.Order, p.Name)
		r.Parameters[p.Name] = &Estimate{MLE: value, Estimate: value, Kind: p.Kind}
		return r.Parameters[p.Name]
	}
	for i, p := range f.parameters {
		add(p.Parameter, values[i]).Fixed = p.Fixed
	}
	for k, unit := range point {
		estimate := r.Parameters[f.parameters[f.free[k]].Name]
		estimate.AtBound, estimate.Bounds = onBound(unit), []float64{f.box[k].Low, f.box[k].High}
	}
	for _, d := range f.Model.Derived {
		add(d.Parameter, d.Value(values)).Derived = true
	}
	r.Rescale(f.Settings.Scale())
	return r
}

// cutShort records that a stage after the search did not finish.
func (r *Result) cutShort(stage string, stop search.Stop, cause error) {
	r.Unfinished = &Unfinished{Stage: stage, SearchStop: r.Stop}
	r.Converged = false
	r.Stop = stop.String()
	if stop == search.Failed {
		r.note("The stage %q failed: %v", stage, cause)
	}
}

// describe completes a result whose estimates and intervals are final.
func (r *Result) describe() {
	for _, e := range r.Parameters {
		if e.Interval == nil { // a constant
			e.Interval = &Interval{Low: e.Estimate, High: e.Estimate}
		}
	}
	r.Rescale(r.Settings.Scale())
	list := func(format string, applies func(*Estimate) bool) {
		names := slices.DeleteFunc(slices.Clone(r.Order), func(name string) bool { return !applies(r.Parameters[name]) })
		if len(names) > 0 {
			r.note(format, strings.Join(names, ", "))
		}
	}
	list("On a bound of the search, so with a one-sided interval and no correction: %s.",
		func(e *Estimate) bool { return e.AtBound })
	list("Poorly identified by these data: %s.", func(e *Estimate) bool { return e.PoorlyIdentified })
	list("Corrected only in part, as a bound or the noise of the simulations allowed: %s.",
		func(e *Estimate) bool { return e.Correction == PartlyCorrected })
	if r.GridCheck != nil && r.GridCheck.Shift > 1 {
		r.note("Even %d time intervals are too few for %s; try --states 256.", r.States, r.GridCheck.Parameter)
	}
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
