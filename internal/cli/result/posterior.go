package result

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/search"
)

// Posterior sums up the draws of PosteriorFile.
type Posterior struct {
	Draws int `json:"draws"`
	// EffectiveSize is that of the parameter which mixes worst. Below LeastEffectiveSize, the fit has not converged.
	EffectiveSize      float64 `json:"effective_size"`
	LeastEffectiveSize float64 `json:"least_effective_size"`
	Evaluations        int     `json:"evaluations"`
	// Parameters has an entry for each of the result's.
	Parameters map[string]*Marginal `json:"parameters"`
}

// Marginal is the posterior of one parameter or derived quantity.
type Marginal struct {
	// Prior is nil unless this is a free parameter. DefaultPrior means that the user gave none.
	Prior        *demography.Prior `json:"prior,omitempty"`
	DefaultPrior bool              `json:"default_prior,omitempty"`
	Quantiles
	// PriorLimitsBelow and PriorLimitsAbove mark an end of the range that the prior sets, and not the data.
	PriorLimitsBelow bool `json:"prior_limits_below,omitempty"`
	PriorLimitsAbove bool `json:"prior_limits_above,omitempty"`
	// Scaled holds the quantiles in a user's units, which include the units' ranges.
	Scaled map[scaling.Unit]Quantiles `json:"scaled,omitempty"`
}

// Quantiles are the median and the central 95% range of some draws.
type Quantiles struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

func quantilesOf(values []float64) Quantiles {
	const tail = (1 - fit.Level) / 2
	return Quantiles{Median: numeric.Quantile(values, 0.5), Low: numeric.Quantile(values, tail), High: numeric.Quantile(values, 1-tail)}
}

// AddPosterior describes a fit's draws, if it has any. The parameters are those that the fit was given.
func (r *Result) AddPosterior(found *fit.Posterior, given []fit.Parameter) {
	if found == nil {
		return
	}
	r.Draws = found.Draws
	r.Posterior = &Posterior{
		Draws: len(found.Draws), EffectiveSize: found.EffectiveSize, LeastEffectiveSize: found.LeastEffectiveSize(),
		Evaluations: found.Evaluations, Parameters: map[string]*Marginal{},
	}
	for _, name := range r.Order {
		values := r.DrawsOf(name, "")
		m := &Marginal{Quantiles: quantilesOf(values)}
		if prior, free := found.Priors[name]; free {
			var own fit.Parameter
			if i := slices.IndexFunc(given, func(p fit.Parameter) bool { return p.Name == name }); i >= 0 {
				own = given[i]
			}
			m.Prior, m.DefaultPrior = &prior, own.Prior == nil
			m.markPriorLimits(values, own.Bound)
		}
		r.Posterior.Parameters[name] = m
	}
	r.rescalePosterior()
}

// markPriorLimits looks for draws in the last fifth of the prior's mass between their median and
// either end. A peak of the data has almost none there, and a likelihood that is level has a tenth.
func (m *Marginal) markPriorLimits(values []float64, bound *search.Bound) {
	const lastPart, mostShare = 0.2, 0.01
	low, high := m.Prior.Support()
	if bound != nil {
		low, high = max(low, bound.Low), min(high, bound.High)
	}
	median := priorShare(*m.Prior, m.Median)
	reaches := func(end float64) bool {
		edge, near := priorShare(*m.Prior, end), 0.0
		for _, value := range values {
			if math.Abs(priorShare(*m.Prior, value)-edge) <= lastPart*math.Abs(median-edge) {
				near++
			}
		}
		return near > mostShare*float64(len(values))
	}
	m.PriorLimitsBelow, m.PriorLimitsAbove = reaches(low), reaches(high)
}

// priorShare is the share of a prior that lies below a value within its support.
func priorShare(p demography.Prior, value float64) float64 {
	switch p.Family {
	case demography.Exponential:
		return -math.Expm1(-value / p.Mean)
	case demography.Uniform:
		return (value - p.Low) / (p.High - p.Low)
	}
	place := math.Log(value/p.Low) / math.Log(p.High/p.Low)
	if p.Family == demography.LogNormal {
		return distuv.UnitNormal.CDF((2*place - 1) * distuv.UnitNormal.Quantile((1+fit.Level)/2))
	}
	return place
}

// rescalePosterior follows the units of the settings. Without the draws, it leaves only the model's own.
func (r *Result) rescalePosterior() {
	if r.Posterior == nil {
		return
	}
	for _, name := range r.Order {
		m := r.Posterior.Parameters[name]
		m.Scaled = nil
		if units := r.Parameters[name].Units(); len(units) > 0 && len(r.Draws) > 0 {
			m.Scaled = map[scaling.Unit]Quantiles{}
			for _, unit := range units {
				m.Scaled[unit] = quantilesOf(r.DrawsOf(name, unit))
			}
		}
	}
}

// TooFewDraws reports whether there is a posterior, and its effective size is too low to rely on.
func (r *Result) TooFewDraws() bool {
	return r.Posterior != nil && r.Posterior.EffectiveSize < r.Posterior.LeastEffectiveSize
}

// covers reports whether a posterior that was read, if there is one, has an entry for each name.
func (p *Posterior) covers(names []string) bool {
	return p == nil || !slices.ContainsFunc(names, func(name string) bool { return p.Parameters[name] == nil })
}
