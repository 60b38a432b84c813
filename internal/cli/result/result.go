// Package result holds what the command makes of a fit: result.json, the tables
// and the summary, and the way back from them to the data. Its estimates and
// tables serve the other verbs too.
package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/base/version"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/search"
)

// Format is the version of result.json.
const Format = 1

// Result is what a fit found, and what is needed to repeat it. It holds
// nothing that depends on the clock or on the workers.
type Result struct {
	Format int `json:"format"`
	// LogLikelihood is that of the MLE. The search maximised it less Penalty.
	LogLikelihood float64 `json:"log_likelihood"`
	Penalty       float64 `json:"penalty,omitempty"`
	Converged     bool    `json:"converged"`
	// Stop is why the search ended, or why a later stage did if Unfinished is set.
	Stop        string      `json:"stop"`
	Unfinished  *Unfinished `json:"unfinished,omitempty"`
	Evaluations int         `json:"evaluations"`
	Estimates
	// Notes are what a reader of the estimates must know.
	Notes []string `json:"notes,omitempty"`
	// Intervals is nil if the fit stopped before it had any.
	Intervals *fit.Intervals `json:"intervals,omitempty"`
	// Replicas counts the data sets that were simulated for the correction.
	Replicas int `json:"replicas"`
	// Posterior is nil unless draws were asked for, and the fit finished.
	Posterior *Posterior `json:"posterior,omitempty"`
	// Optima lists the other peaks that the search climbed on all the data.
	Optima []fit.Optimum `json:"other_optima,omitempty"`
	// Thresholds lists those that applied. The first release saved none.
	Thresholds []fit.Threshold `json:"thresholds_applied,omitempty"`
	// Genome is nil if that was taken as ideal.
	Genome *fit.GenomeFit `json:"genome,omitempty"`
	// Phasing is nil unless some pair would depend on the phase of a diploid.
	Phasing *align.Phasing `json:"phasing,omitempty"`
	// Spectrum is nil unless the fit is phase-free.
	Spectrum *fit.SpectrumFit `json:"spectrum,omitempty"`
	// Diploids is 0 unless the fit is phase-free.
	Diploids int `json:"diploids,omitempty"`
	// Triples is nil unless the fit is of their site patterns. Sites and Audit are then of their pairs.
	Triples *Triples `json:"triples,omitempty"`
	// Maps says which rates along the genome were known.
	Maps align.Maps `json:"maps,omitzero"`

	Model       string   `json:"model"`
	Populations []string `json:"populations,omitempty"`
	// History is the demography at the estimates, and MLEHistory that at the MLE.
	History    demography.Demography `json:"demography"`
	MLEHistory demography.Demography `json:"mle_demography"`
	// Smooth means that the model's merge is only its device, and no split.
	Smooth    bool           `json:"smooth,omitempty"`
	States    int            `json:"states"`
	GridCheck *fit.GridCheck `json:"grid_check,omitempty"`
	// MuPerYear is shown so that a mix-up of years and generations stands out.
	MuPerYear      float64       `json:"mu_per_year,omitempty"`
	MuPerYearRange scaling.Range `json:"mu_per_year_range,omitzero"`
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
	// Advice comes with a failed Check, or a spectrum that misfits. The first release saved none.
	Advice *Advice `json:"advice,omitempty"`
	// Bands, by epoch and population of History, come with Intervals.
	Bands [][]fit.Band `json:"coal_rate_bands,omitempty"`
	// Curves and Separations come with Intervals too. The first release saved none.
	Curves      []fit.Curve      `json:"curves,omitempty"`
	Separations []fit.Separation `json:"separations,omitempty"`
	Audit       *audit.Digest    `json:"audit,omitempty"`

	Trace []fit.Round `json:"-"`
	// Resamples holds every parameter for each refit of the bootstrap.
	Resamples [][]float64 `json:"-"`
	// Draws has a row for each draw from the posterior, and a column for each name of Order.
	Draws [][]float64 `json:"-"`
}

// Bins describes the letters of a psmcfa file.
type Bins struct {
	Size int64 `json:"size"`
	// Assumed means that Size is the default, since no such file states its own and --bin-size was not given.
	Assumed bool `json:"assumed"`
}

// BinsOf returns nil for data that are not in bins.
func BinsOf(data *align.Dataset, settings *config.Run) *Bins {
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

// New describes a fit of a model to data, which have been audited.
func New(found *fit.Result, model *demography.Model, data *align.Dataset, audited *audit.Digest, settings *config.Run) *Result {
	r := &Result{
		Format: Format, LogLikelihood: found.LogLikelihood, Penalty: found.Penalty,
		Converged: found.Converged(), Stop: found.Stop.String(), Evaluations: found.Evaluations,
		Intervals: found.Intervals, Replicas: found.Replicas, Optima: found.Optima, Thresholds: found.Thresholds,
		Model: model.Name, Populations: model.Populations, History: found.History, MLEHistory: found.MLEHistory,
		States: found.States, GridCheck: found.GridCheck,
		Reproducible: true, Version: version.String(), Seed: settings.Seed, Settings: settings,
		Inputs: data.Inputs, Sites: data.Counts(), Source: sourceOf(model, data, settings), Bins: BinsOf(data, settings),
		Check: found.Check, Bands: found.Bands, Audit: audited,
		Curves: found.Curves, Separations: found.Separations, Smooth: found.Smooth,
		Genome: found.Genome, Maps: data.Maps, Phasing: data.Phasing, Spectrum: found.Spectrum, Diploids: DiploidsOf(data),
		Triples: TriplesOf(data, found.History), Trace: found.Trace, Resamples: found.Resamples,
	}
	r.Estimates = EstimatesOf(found)
	r.MarkEffective(r.Maps)
	r.Rescale(settings.Scale())
	// Packed data keep their own names, which stand for the model's in order.
	if n := len(data.Populations); n == len(r.Populations) || len(r.Populations) == 0 && n == r.History.Epochs[0].Populations() {
		r.Populations = data.Populations
	}

	r.Notes = slices.Clone(model.Notes)
	if caveat := r.Bins.Caveat(); caveat != "" {
		r.Notes = append(r.Notes, caveat)
	}
	if r.History.Genome.MissedHets > 0 && !slices.ContainsFunc(data.Tracks, func(t align.Track) bool { return data.IsDiploid(&t) }) {
		r.note("No pair is known to be the two haplotypes of one individual, so the missed heterozygotes change nothing.")
	}
	if slices.ContainsFunc(data.Tracks, func(t align.Track) bool { return t.Unphased }) {
		r.note("Some pairs were formed by drawing phase, so the MLE is far off: quote only estimates that are corrected by simulation. " +
			"They lean on the model more than usual.")
	}
	if len(r.Populations) == demography.MaxPopulations && r.Maps.Outgroup != "" {
		r.note("The outgroup gave a mutation map. Site patterns need haploid genomes, or a sound phase.")
	}
	if (r.Model == config.ThreePopulations || r.Model == config.Introgression) && r.Triples == nil && slices.ContainsFunc(data.Tracks, isWithin) {
		r.note("Do NOT quote coal_rate_ab or between_splits: this model gives today's populations the size of the ancestor of A and B, "+
			"and the pairs within them set it. --model %s frees those sizes.", config.ThreeSizes)
	}
	if r.Intervals != nil {
		r.noteIntervals()
	}
	if r.Check != nil && r.Check.Status == modelcheck.Skipped {
		r.Check.Reason = "with --correct=false it runs only on data so large that it adds under a tenth to the time"
	}
	r.Advice = adviseOn(found, data, settings, r.SpectrumMisfits())
	if r.CheckFailed() && !settings.Correct {
		r.note("The MLE's bias alone can fail the model check; repeat the fit without --correct=false to tell.")
	}
	if cut := found.Unfinished; cut != nil {
		r.Unfinished = &Unfinished{Stage: cut.Stage, SearchStop: r.Stop}
		r.Stop = cut.Stop.String()
		if cut.Stop == search.Failed {
			r.note("The stage %q failed: %v", cut.Stage, cut.Err)
		}
	}
	return r
}

func isWithin(t align.Track) bool { return t.Populations[0] == t.Populations[1] }

// EstimatesOf gives those of a fit, in the model's units.
func EstimatesOf(found *fit.Result) Estimates {
	r := &Result{History: found.History, Separations: found.Separations}
	for _, e := range found.Estimates {
		r.Add(e.Name, &Estimate{
			MLE: e.MLE, Estimate: e.Value, Interval: e.Interval, AtBound: e.AtBound, PoorlyIdentified: e.PoorlyIdentified,
			FromProfile: e.FromProfile, Correction: e.Correction, Kind: e.Kind, Fixed: e.Fixed, Derived: e.Derived,
			Smoothed: e.Smoothed, Bounds: e.Bounds, Profile: e.Profile,
		})
	}
	r.markMixed()
	return r.Estimates
}

// Rescale states every estimate and interval in the units of a scale, which must be that of the settings.
func (r *Result) Rescale(s scaling.Scale) {
	r.MuPerYear, r.MuPerYearRange = s.MuPerYear(), s.MuPerYearRange()
	r.Estimates = r.Scaled(s)
	r.rescalePosterior()
}

func (r *Result) noteIntervals() {
	switch {
	case r.Intervals.Rivals == 0:
	case r.collapse() != "":
		r.note("The intervals also hold the fit that has not collapsed; see other_optima in result.json.")
	case r.Optima[0].Behind < 0:
		r.note("Populations that mix freely long before they merge fit a little better (%.2f higher), as they do even after a clean split. "+
			"The estimates are of the split, and the intervals include both; see other_optima in result.json.", -r.Optima[0].Behind)
	default:
		r.note("Another optimum fits nearly as well (%.2f lower), so the intervals include it; see other_optima in result.json.",
			r.Optima[0].Behind)
	}
	list := func(format string, names []string) {
		shown := r.Shown().Order
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return !slices.Contains(shown, name) || r.Parameters[name].AlreadyMixed
		})
		if len(names) > 0 {
			r.note(format, strings.Join(names, ", "))
		}
	}
	list("On a bound of the search, so with a one-sided interval and no correction: %s.",
		r.Names(func(e *Estimate) bool { return e.AtBound }))
	list("Poorly identified by these data: %s.", r.Names(func(e *Estimate) bool { return e.PoorlyIdentified }))
	list("Corrected only in part, as a bound or the noise of the simulations allowed: %s.",
		r.Names(func(e *Estimate) bool { return e.Correction == fit.PartlyCorrected }))
	if r.GridCheck != nil && r.GridCheck.Shift > 1 {
		r.note("Even %d time intervals are too few for %s; try --states 256.", r.States, r.GridCheck.Parameter)
	}
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
