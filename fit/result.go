package fit

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/search"
)

// Level is the coverage of every interval.
const Level = 0.95

// Result is what a fit found.
type Result struct {
	// Estimates holds the model's parameters, in order, its derived quantities, the times of Separations, and any [DiscordantShare].
	Estimates []Estimate
	// History is the demography at the estimates, and MLEHistory that at the MLE.
	History, MLEHistory demography.Demography
	// Truth is History as it is simulated, from estimates that are rounded alike on every processor, and without the artefacts that were only assumed.
	Truth demography.Demography
	// Genome is nil if the genome was taken as ideal.
	Genome *GenomeFit
	// Spectrum is nil unless the data are phase-free.
	Spectrum *SpectrumFit
	// LogLikelihood is that of the MLE. The search maximised it less Penalty.
	LogLikelihood, Penalty float64

	// Stop is why the search ended.
	Stop search.Stop
	// Unfinished is nil unless a later stage was stopped or failed.
	Unfinished *Unfinished
	// Evaluations counts the points that the search scored, and Trace holds its rounds.
	Evaluations int
	Trace       []Round
	// Optima lists the other maxima that the search climbed on all the data, best first.
	Optima []Optimum

	// States is the size of the time grid. GridCheck is nil if that was not checked.
	States    int
	GridCheck *GridCheck
	// Replicas counts the data sets that were simulated for the correction.
	Replicas int
	// Intervals is nil if the fit stopped before it had any.
	Intervals *Intervals
	// Bands, by epoch and population of History, come with Intervals.
	Bands [][]Band
	// Curves are the sizes, the cross-coalescence, the shared ancestry and the migration through time. They come with Intervals.
	Curves []Curve
	// Separations has one for each two sampled populations. Without Intervals, all count as seen.
	Separations []Separation
	// Smooth means that the model has no named event. Where its populations merge is no split.
	Smooth bool
	// Resamples holds every parameter for each refit of the bootstrap.
	Resamples [][]float64
	// Posterior is nil unless Options asked for draws, and the fit finished.
	Posterior *Posterior
	// Check is nil if the fit stopped before it. An uncorrected fit skips it unless it is [modelcheck.Cheap].
	Check *modelcheck.Result
	// Thresholds lists those that changed how the estimates or their intervals were found.
	Thresholds []Threshold

	// unused lists the parameters that are no estimates: the nuisances, and those that the last epochs left out.
	unused []int
}

// Converged reports whether the search converged, every later stage finished, and any posterior draws are [Posterior.Enough].
func (r *Result) Converged() bool {
	return r.Stop == search.Converged && r.Unfinished == nil && (r.Posterior == nil || r.Posterior.Enough())
}

// Estimate finds a parameter or derived quantity by name. It is nil if there is none.
func (r *Result) Estimate(name string) *Estimate { return named(r.Estimates, name) }

func named(estimates []Estimate, name string) *Estimate {
	i := slices.IndexFunc(estimates, func(e Estimate) bool { return e.Name == name })
	if i < 0 {
		return nil
	}
	return &estimates[i]
}

// Unfinished describes a fit that was cut short after its search. The result holds all the earlier stages.
type Unfinished struct {
	// Stage is the one that did not finish, and Stop and Err say why.
	Stage string
	Stop  search.Stop
	Err   error
}

// Estimate is the result for one parameter or derived quantity.
type Estimate struct {
	Name string
	Kind demography.Kind
	// Value is the MLE corrected for bias.
	Value, MLE float64
	// Interval is nil if the fit stopped before it had any.
	Interval *Interval
	// Correction is empty unless this is a free parameter of a corrected fit.
	Correction     Corrected
	Fixed, Derived bool
	// Smoothed marks one step of a smooth curve, which says little by itself.
	Smoothed bool
	// Bounds are the two limits of the search for a free parameter, and AtBound means that the MLE is on one.
	Bounds  []float64
	AtBound bool
	// PoorlyIdentified means that the interval spans over a factor of 5, or that the data limit neither end.
	PoorlyIdentified bool
	// FromProfile means that the interval follows the profile likelihood, not a parabola.
	FromProfile bool
	// Profile is nil unless Options asked for it.
	Profile *Profile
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
	// Rivals counts the other optima that fit about as well as the best, and that the intervals therefore hold.
	Rivals int `json:"-"`
}

// Method is a way to find intervals.
type Method string

// The methods.
const (
	Sandwich            Method = "sandwich"
	ParametricBootstrap Method = "parametric bootstrap"
	Bootstrap           Method = "bootstrap"
)

// Optimum is another maximum.
type Optimum struct {
	// Behind is in log-likelihood. It is below 0 for one whose populations mix before they merge, if its lead may be the HMM's own error.
	Behind     float64            `json:"behind"`
	Parameters map[string]float64 `json:"parameters"`
	// Uncollapsed, if set, names the size between two splits, which the best fit makes a brief bottleneck and this
	// one holds at the root's. The intervals hold this fit however far behind it is.
	Uncollapsed string `json:"uncollapsed,omitempty"`
}

// Round is the state of a fit after one batch of evaluations.
type Round struct {
	Stage string
	// Iteration counts within the stage, up to at most Limit if that is not 0.
	Iteration, Limit int
	// Evaluations counts the points scored in all stages of the search.
	Evaluations int
	// Sampled means that LogLikelihood is that of a sample of the data.
	Sampled bool
	// LogLikelihood has the model's penalty subtracted, if it has one.
	LogLikelihood float64
	// Values holds every parameter at the best point of the stage.
	Values []float64
}

// newResult describes a maximum, without correction or intervals.
func (p *problem) newResult(mle maximum) Result {
	model := mle.space.model
	history := model.Build(mle.best.Values)
	penalty := model.Penalty.Value(mle.space.values(mle.point()))
	return Result{
		Estimates: estimatesAt(mle), History: history, MLEHistory: history,
		LogLikelihood: mle.best.LogLikelihood + penalty, Penalty: penalty,
		Stop: mle.stop, Evaluations: mle.evaluations, Trace: mle.trace, Optima: mle.optima,
		States: mle.grid.States, Thresholds: mle.applied,
		Separations: mle.space.separations, Smooth: model.IsSmooth(), unused: slices.Concat(model.Unused, mle.space.nuisances()),
		Genome: p.genomeFit(mle), Spectrum: p.spectrumFit(history),
	}
}

// withoutUnused drops those parameters from every list of a result, which may be nil.
func (r *Result) withoutUnused() *Result {
	if r == nil || len(r.unused) == 0 {
		return r
	}
	r.Estimates = without(r.Estimates, r.unused)
	for i := range r.Trace {
		r.Trace[i].Values = without(r.Trace[i].Values, r.unused)
	}
	for i := range r.Resamples {
		r.Resamples[i] = without(r.Resamples[i], r.unused)
	}
	for i := 0; r.Posterior != nil && i < len(r.Posterior.Draws); i++ {
		r.Posterior.Draws[i] = without(r.Posterior.Draws[i], r.unused)
	}
	return r
}

func without[T any](all []T, indices []int) (kept []T) {
	for i, item := range all {
		if !slices.Contains(indices, i) {
			kept = append(kept, item)
		}
	}
	return kept
}

func estimatesAt(mle maximum) (estimates []Estimate) {
	space, values := mle.space, mle.best.Values
	for i, p := range space.parameters {
		estimates = append(estimates, Estimate{
			Name: p.Name, Kind: p.Kind, Value: values[i], MLE: values[i], Fixed: p.Fixed, Smoothed: space.model.IsSmoothed(i),
		})
	}
	for k, unit := range mle.point() {
		e := &estimates[space.free[k]]
		e.AtBound = onBound(unit)
		e.Bounds = []float64{space.box[k].Low, space.box[k].High}
	}
	for _, d := range space.model.Derived {
		value := d.Value(values)
		estimates = append(estimates, Estimate{Name: d.Name, Kind: d.Kind, Value: value, MLE: value, Derived: true})
	}
	for _, q := range space.ofHistory() {
		value := q.in(space.model.Build(values))
		estimates = append(estimates, Estimate{Name: q.Name, Kind: q.Kind, Value: value, MLE: value, Derived: true})
	}
	return estimates
}

func (r Result) withGrid(grid refinement) Result {
	r.GridCheck = grid.check
	r.Thresholds = applied(r.Thresholds).with(grid.peak.applied...).with(grid.applied...)
	return r
}

func (r Result) withCorrection(c correction) Result {
	r.Estimates, r.Replicas = c.estimates, c.replicas
	r.History, r.Truth = c.history, c.truth
	r.Genome = r.Genome.at(c.history.Genome)
	r.Thresholds = applied(r.Thresholds).with(c.applied...)
	return r
}

func (r Result) withIntervals(i intervals) Result {
	r.Estimates, r.Intervals = i.estimates, &i.summary
	r.Bands, r.Resamples = i.bands, i.resamples
	r.Curves, r.Separations = i.curves, i.separations
	if i.allowances != nil {
		genome := *r.Genome
		genome.Allowances, r.Genome = i.allowances, &genome
	}
	r.Thresholds = applied(r.Thresholds).with(i.applied...)
	return r
}

func (r Result) stoppedIn(ctx context.Context, stage string, cause error) *Result {
	r.Unfinished = &Unfinished{Stage: stage, Stop: StopOf(ctx), Err: cause}
	return &r
}
