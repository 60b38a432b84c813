package aml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Target names what a search maximised.
type Target string

// The targets.
const (
	// SummaryLikelihood is the density of the summaries, slightly smoothed.
	SummaryLikelihood Target = "summary likelihood"
	// QuasiLikelihood uses only the mean and covariance of the summaries. Its
	// maximum differs from the likelihood's where they are skewed.
	QuasiLikelihood Target = "quasi-likelihood"
)

// Result is what [Estimate] found. It holds no NaN or infinity.
type Result struct {
	// Options has every default filled in.
	Options   Options `json:"options"`
	Target    Target  `json:"maximised"`
	Converged bool    `json:"converged"`
	// Interrupted means that the context ended first. If that was before the
	// bootstrap, there are no log-likelihoods, Predictions or FitP either.
	Interrupted bool `json:"interrupted,omitempty"`
	// LogLikelihood is a rough density of the observed summaries at the
	// estimate: by a Gaussian kernel for up to five that are not thinned, else by a normal law.
	LogLikelihood float64 `json:"log_likelihood,omitempty"`
	// Simulations leaves out those of the bootstrap.
	Simulations int `json:"simulations"`
	// Thinning is the Factor of [Options.Thinned], or 0 if that was not used.
	Thinning int `json:"thinning,omitempty"`
	// Estimates follow the order of the problem's parameters.
	Estimates []Estimated `json:"-"`
	// Predictions follow the order of its summaries.
	Predictions []Prediction `json:"summaries,omitempty"`
	// FitP is the share of data sets, the observed one and those simulated at the
	// estimate, that are at least as unusual as it. A small value means a poor fit.
	FitP float64 `json:"fit_p,omitempty"`
	// Modes lists where runs ended, the likeliest first. That one is the estimate.
	Modes     []Mode     `json:"modes"`
	Runs      []Run      `json:"runs"`
	Bootstrap *Bootstrap `json:"bootstrap,omitempty"`
	// Refits holds the estimate from each bootstrap data set.
	Refits   [][]float64 `json:"-"`
	Warnings []string    `json:"warnings,omitempty"`
}

// Estimated is the result for one parameter. Errors are those of its logarithm
// if its bound is logarithmic.
type Estimated struct {
	Value float64
	// Low and High are a 95% interval, if there was a bootstrap.
	Low, High float64
	// StandardError comes from the curvature.
	StandardError float64
	// MonteCarloError comes from the spread of the runs, and is 0 if the mode has one.
	MonteCarloError float64
	AtBound         bool
}

// Prediction compares an observed summary with its simulations at the estimate.
type Prediction struct {
	Name     string  `json:"name"`
	Observed float64 `json:"observed"`
	Mean     float64 `json:"mean"`
	// Low and High enclose 95% of the simulations.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Mode is the mean of the runs that agree.
type Mode struct {
	Values        []float64 `json:"values"`
	LogLikelihood float64   `json:"log_likelihood,omitempty"`
	Runs          int       `json:"runs"`
}

// Run is one independent search.
type Run struct {
	Values    []float64 `json:"values"`
	Converged bool      `json:"converged"`
	Trace     []Step    `json:"-"`
}

// Step is where a run stood after some of its simulations.
type Step struct {
	Stage       string
	Simulations int
	Values      []float64
}

// Bootstrap counts the refits. All of them enter the intervals, since leaving
// out the awkward ones would narrow them.
type Bootstrap struct {
	Refits       int `json:"refits"`
	NotConverged int `json:"not_converged"`
	AtBound      int `json:"at_bound"`
	Simulations  int `json:"simulations"`
}

// Values lists the estimate of each parameter.
func (r *Result) Values() []float64 { return r.Modes[0].Values }

func newResult(problem Problem, plan plan, runs []*chain, modes []*mode) *Result {
	best, thinning := modes[0], plan.Thinned.Factor
	plan.Thinned = Thinned{}
	plan.Observe, plan.Recall, plan.Track = nil, nil, nil
	r := &Result{Options: plan.Options, Target: SummaryLikelihood, Converged: best.runs[0].converged, LogLikelihood: best.logLikelihood}
	r.Thinning = thinning
	if plan.Method == Auto && !best.runs[0].isLocal() {
		r.Target = QuasiLikelihood
	}
	for _, c := range runs {
		r.Runs = append(r.Runs, Run{problem.values(c.x), c.converged, c.trace})
		r.Simulations += c.spent
	}
	for _, m := range modes {
		r.Modes = append(r.Modes, Mode{problem.values(m.x), m.logLikelihood, len(m.runs)})
	}
	for i, p := range problem.Parameters {
		width := p.High - p.Low
		if p.Log {
			width = math.Log(p.High / p.Low)
		}
		r.Estimates = append(r.Estimates, Estimated{
			Value: r.Values()[i], AtBound: onBound(best.x[i]), StandardError: width * best.standardError(i),
			MonteCarloError: width * best.spread[i] / math.Sqrt(float64(len(best.runs))),
		})
	}
	return r
}

func (r *Result) interrupt(warning string) {
	r.Interrupted, r.Converged, r.Warnings = true, false, append(r.Warnings, warning)
}

func (r *Result) addCheck(problem Problem, best *mode, simulations int) {
	r.Simulations += simulations
	means, _ := moments(best.sample)
	for j, s := range problem.Summaries {
		column := mat.Col(nil, j, best.sample)
		low, high := numeric.Quantile(column, 0.025), numeric.Quantile(column, 0.975)
		r.Predictions = append(r.Predictions, Prediction{s.Name, s.Observed, means[j], low, high})
	}
	count, of := asUnusual(best.sample, problem.observed())
	r.FitP = float64(count+1) / float64(of+1)
}

func (r *Result) addIntervals(problem Problem, x []float64, refits []refit) {
	r.Bootstrap = &Bootstrap{Refits: len(refits), Simulations: len(refits)}
	ends := mat.NewDense(len(refits), len(x), nil)
	for i, c := range refits {
		r.Bootstrap.Simulations += c.simulations
		ends.SetRow(i, c.x)
		r.Refits = append(r.Refits, problem.values(c.x))
		if !c.converged {
			r.Bootstrap.NotConverged++
		}
		if slices.ContainsFunc(c.x, onBound) {
			r.Bootstrap.AtBound++
		}
	}
	for i, p := range problem.Parameters {
		low, high := basicInterval(x[i], mat.Col(nil, i, ends), onBound)
		r.Estimates[i].Low, r.Estimates[i].High = p.FromUnit(low), p.FromUnit(high)
	}
}
