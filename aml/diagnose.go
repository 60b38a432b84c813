package aml

import (
	"fmt"
	"slices"
)

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// diagnose lists the reasons to distrust the estimate.
func (r *Result) diagnose(problem Problem, modes []*mode) {
	best, counted := modes[0], 0
	for _, m := range modes {
		counted += len(m.runs)
	}
	if counted < len(r.Runs) {
		r.warn("%d of %d runs did not converge and are left out", len(r.Runs)-counted, len(r.Runs))
	}
	for _, other := range r.Modes[1:] {
		r.warn("%d run(s) ended at another mode, lower by about %.2g in log-likelihood: %s",
			other.Runs, r.LogLikelihood-other.LogLikelihood, problem.Describe(other.Values))
	}
	if !slices.ContainsFunc(best.runs, func(c *chain) bool { return !c.weak }) {
		r.warn("the summaries hardly identify some parameter, or combination of parameters, within the bounds")
	}
	for i, e := range r.Estimates {
		name := problem.Parameters[i].Name
		switch {
		case e.AtBound:
			r.warn("%s is at a bound; widen it if the model allows", name)
		case min(best.x[i], 1-best.x[i]) < 2*best.standardError(i):
			r.warn("%s is within two standard errors of a bound, which may cut its interval short", name)
		}
		if e.MonteCarloError > e.StandardError/4 {
			r.warn("the runs disagree on %s; use more simulations", name)
		}
	}
	r.diagnoseFit(best)
	if b := r.Bootstrap; b != nil && b.NotConverged > b.Refits/5 {
		r.warn("%d of %d bootstrap refits did not converge, so the intervals are rough", b.NotConverged, b.Refits)
	}
}

func (r *Result) diagnoseFit(best *mode) {
	n, _ := best.sample.Dims()
	if r.FitP < 0.005 {
		r.warn("the model fits poorly: %.0f of %d data sets simulated at the estimate are as unusual as the observed one",
			max(r.FitP*float64(n+1)-1, 0), n)
	}
	_, deviations := moments(best.sample)
	for j, p := range r.Predictions {
		if deviations[j] == 0 && p.Mean != p.Observed {
			r.warn("%s is observed as %g but is %g in all %d simulations at the estimate", p.Name, p.Observed, p.Mean, n)
		}
	}
}
