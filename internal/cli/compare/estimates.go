package compare

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Fitted is one model's best point on the observed data, without correction.
type Fitted struct {
	Model string `json:"model"`
	// The search maximised LogLikelihood less Penalty.
	LogLikelihood  float64            `json:"log_likelihood"`
	Penalty        float64            `json:"penalty,omitempty"`
	FreeParameters int                `json:"free_parameters"`
	MLE            map[string]float64 `json:"mle"`
	GeneFlow       bool               `json:"gene_flow"`
	// Of these three, the first release saved only the order of the parameters.
	result.Estimates
	Separations []fit.Separation      `json:"separations,omitempty"`
	History     demography.Demography `json:"demography,omitzero"`
	// Spectrum is nil unless the data are phase-free.
	Spectrum *fit.SpectrumFit `json:"spectrum,omitempty"`
}

func (j Job) fitted(h hypothesis, best scored) Fitted {
	f := Fitted{
		Model: h.model.Name, LogLikelihood: best.logLikelihood, Penalty: best.Penalty, FreeParameters: h.free(),
		MLE: map[string]float64{}, GeneFlow: hasGeneFlow(best.MLEHistory),
		Estimates: result.EstimatesOf(best.Result), Separations: best.Separations, History: best.MLEHistory, Spectrum: best.Spectrum,
	}
	for _, e := range best.Estimates {
		f.MLE[e.Name] = e.MLE
	}
	return f
}

func (f *Fitted) score() float64 { return f.LogLikelihood - f.Penalty }

// estimate is nil for a name that the model lacks.
func (f *Fitted) estimate(name string) *result.Estimate {
	if value, known := f.MLE[name]; known && f.Parameters == nil {
		return &result.Estimate{MLE: value, Estimate: value}
	}
	return f.Parameters[name]
}

// whole reports whether all that a saved result names is there.
func (f *Fitted) whole() bool {
	names := slices.Clone(f.Order)
	for _, s := range f.Separations {
		names = append(names, s.Time, s.Quarter, s.ThreeQuarters)
	}
	if f.Parameters == nil && f.Separations != nil || f.Parameters != nil && (!f.Whole() || f.History.Validate() != nil) {
		return false
	}
	return result.Spectrum{SpectrumFit: f.Spectrum}.Whole() && !slices.ContainsFunc(names, func(name string) bool { return f.estimate(name) == nil })
}

// Spectra are the null's and the alternative's. Each has a nil SpectrumFit unless the data are phase-free.
func (r *Result) Spectra() [2]result.Spectrum {
	return [2]result.Spectrum{
		{SpectrumFit: r.Null.Spectrum, Populations: r.Populations}, {SpectrumFit: r.Alternative.Spectrum, Populations: r.Populations},
	}
}

// Rescale states both models' estimates in the units of a scale.
func (r *Result) Rescale(scale scaling.Scale) {
	r.Settings.SetScale(scale)
	for _, f := range []*Fitted{&r.Null, &r.Alternative} {
		if f.Parameters != nil {
			f.Estimates = f.Scaled(scale)
		}
	}
}

// shown names what the table of a fit would show.
func (r *Result) shown(f *Fitted) []string {
	if f.Parameters == nil {
		return f.Order
	}
	asFit := result.Result{Estimates: f.Estimates, Separations: f.Separations, History: f.History}
	return asFit.Shown().Order
}

// Headlines says when each two populations came apart, under either model.
func (r *Result) Headlines() (sentences []string) {
	null, alternative := r.Names()
	time := func(e *result.Estimate) string {
		if e.Estimate >= demography.MaxTime {
			return "never"
		}
		return result.Rough(r.Settings.Scale().Time(e.Estimate)) + " " + result.TimeAgo(r.Settings.Scale())
	}
	for _, s := range r.Alternative.Separations {
		sentence := fmt.Sprintf("%s: %s under %s", s.Time, time(r.Alternative.estimate(s.Time)), alternative)
		if e := r.Null.estimate(s.Time); e != nil {
			sentence += fmt.Sprintf(", and %s under %s", time(e), null)
		}
		sentences = append(sentences, sentence+".")
	}
	return sentences
}

// Row is one quantity under the null and under the alternative. A cell is empty if that model lacks it.
type Row struct {
	Name  string
	Cells [2]Cell
}

// Cell is a value, and the same in the user's units or a remark on it.
type Cell struct{ Value, Detail string }

func (c Cell) String() string {
	if c.Detail == "" {
		return c.Value
	}
	return c.Value + " (" + c.Detail + ")"
}

// Rows has the separation times first, and last what the ratio comes from.
func (r *Result) Rows() (rows []Row) {
	var names []string
	for _, s := range r.Alternative.Separations {
		names = append(names, s.Time)
	}
	for _, name := range slices.Concat(names, r.shown(&r.Null), r.shown(&r.Alternative)) {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.Name == name }) {
			rows = append(rows, Row{name, [2]Cell{cellOf(r.Null.estimate(name)), cellOf(r.Alternative.estimate(name))}})
		}
	}
	both := func(name string, null, alternative float64) Row {
		return Row{name, [2]Cell{{Value: fmt.Sprintf("%.2f", null)}, {Value: fmt.Sprintf("%.2f", alternative)}}}
	}
	rows = append(rows, both("log-likelihood", r.Null.LogLikelihood, r.Alternative.LogLikelihood))
	if r.Null.Penalty > 0 || r.Alternative.Penalty > 0 {
		rows = append(rows, both("penalty", r.Null.Penalty, r.Alternative.Penalty))
	}
	return rows
}

func cellOf(e *result.Estimate) (c Cell) {
	if e == nil {
		return c
	}
	c.Value = result.Rounded(e.Estimate)
	c.Detail, _ = e.InUnits()
	if e.AlreadyMixed {
		c.Detail = "no split: they are mixed by then"
	}
	return c
}
