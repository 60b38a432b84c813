package amlrun

import (
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/version"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// Result is result.json: what a run found, and what is needed to repeat it. It
// holds nothing that depends on the clock or on the workers.
type Result struct {
	Format int `json:"format"`
	// Verb is "aml", to tell this result from a fit's.
	Verb  string `json:"verb"`
	Model string `json:"model"`
	// Each MLE and estimate are the same: an interval allows for bias, but an estimate does not.
	result.Estimates
	// Free names the values of each mode, run, step and refit.
	Free []string `json:"free_parameters"`
	// Evaluations is the number of simulations, without the bootstrap.
	Evaluations int `json:"evaluations"`
	*aml.Result

	// Sample is set for the coalescent.
	Sample    *Sample `json:"sample,omitempty"`
	MuPerYear float64 `json:"mu_per_year,omitempty"`
	// Reproducible is false if a worker's arithmetic differed in the last bits.
	Reproducible bool          `json:"bit_reproducible"`
	Version      string        `json:"version"`
	Seed         uint64        `json:"seed"`
	Settings     Record        `json:"settings"`
	Inputs       []align.Input `json:"inputs"`
}

// Sample is the size of the data set.
type Sample struct {
	Haplotypes []int `json:"haplotypes"`
	Loci       int   `json:"loci"`
	// Sites counts the callable bases, unless the length of a locus is unknown.
	Sites int64 `json:"callable_sites,omitempty"`
}

func (j *Job) result(found *aml.Result) *Result {
	scale := j.run.Scale()
	found.Warnings = slices.Concat(j.warnings, found.Warnings)
	r := &Result{
		Format: result.Format, Verb: "aml", Model: j.model.name,
		Evaluations: found.Simulations, Result: found, MuPerYear: scale.MuPerYear(),
		Reproducible: true, Version: version.String(), Seed: j.run.Seed, Settings: j.Record, Inputs: []align.Input{},
	}
	add := func(p demography.Parameter, value float64) *result.Estimate {
		if p.Kind == demography.RecombRate && value == demography.MinRate {
			value = 0
		}
		e := &result.Estimate{MLE: value, Estimate: value, Kind: p.Kind, Scaled: scale.Convert(p.Kind, value)}
		r.Add(p.Name, e)
		return e
	}
	values := j.model.parameters.Values(found.Values())
	for i, p := range j.model.parameters {
		add(p.Parameter, values[i]).Fixed = p.Fixed
	}
	for k, p := range j.problem.Parameters {
		e, free := r.Parameters[p.Name], &found.Estimates[k]
		r.Free = append(r.Free, p.Name)
		e.AtBound = free.AtBound
		e.StandardError = free.StandardError
		e.MonteCarloError = free.MonteCarloError
		e.LogScale, e.Bounds = p.Log, []float64{p.Low, p.High}
		if found.Bootstrap != nil {
			e.Interval = &fit.Interval{Low: free.Low, High: free.High}
		}
	}
	if j.data == nil {
		return r
	}
	for _, d := range j.model.history.Derived {
		e := add(d.Parameter, d.Value(values))
		e.Derived = true
		if low, high, ok := found.Interval(func(free []float64) float64 { return d.Value(j.model.parameters.Values(free)) }); ok {
			e.Interval = &fit.Interval{Low: low, High: high}
		}
	}
	r.Inputs, r.Sample = append(r.Inputs, j.data.Inputs...), j.sample()
	return r
}

func (j *Job) sample() *Sample {
	s := &Sample{Haplotypes: j.data.Design.Haplotypes}
	s.Loci, s.Sites = j.data.Design.Size()
	if j.data.Nominal {
		s.Sites = 0
	}
	return s
}
