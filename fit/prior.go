package fit

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// checkPrior refuses a prior that is no distribution, or that says nothing of any value which the parameter can have.
func checkPrior(p Parameter) error {
	if p.Prior == nil {
		return nil
	}
	if err := p.Prior.Validate(); err != nil {
		return err
	}
	if support := supportOf(p, *p.Prior); !p.Fixed && !(support.Low < support.High) {
		return errors.New("it lies outside the values that the parameter can have, or outside its bounds")
	}
	return nil
}

// priorOf is the prior of a coordinate. A nuisance has a standard deviation of a factor e about its estimate, as in the intervals.
func (s *space) priorOf(k int, estimate float64) demography.Prior {
	p := s.parameters[s.free[k]]
	usual := demography.DefaultPrior(p.Kind)
	switch {
	case p.Prior != nil:
		return *p.Prior
	case p.Kind == demography.OfGenome:
		return demography.Prior{Family: demography.LogNormal, Low: estimate / math.Exp(criticalRoot), High: estimate * math.Exp(criticalRoot)}
	case p.Bound != nil:
		usual.Low, usual.High = cmp.Or(p.Bound.Low, min(usual.Low, p.Bound.High/1000)), p.Bound.High
	}
	return usual
}

// supportOf is the part of a prior's support that a parameter can have.
func supportOf(p Parameter, prior demography.Prior) search.Bound {
	low, high := prior.Support()
	if p.Bound != nil {
		low, high = max(low, p.Bound.Low), min(high, p.Bound.High)
	}
	if p.Kind == demography.Proportion || p.Kind == demography.Time {
		_, most := conceivable(p.Kind, 0)
		high = min(high, most)
	}
	return search.Bound{Low: low, High: high, Log: true}
}

// underPriors returns the priors of the coordinates, and a space whose box is their support.
func (s *space) underPriors(estimate []float64) (*space, []demography.Prior) {
	within := *s
	within.box = slices.Clone(s.box)
	priors := make([]demography.Prior, len(s.free))
	for k, i := range s.free {
		priors[k] = s.priorOf(k, s.box[k].FromUnit(estimate[k]))
		within.box[k] = supportOf(s.parameters[i], priors[k])
	}
	return &within, priors
}
