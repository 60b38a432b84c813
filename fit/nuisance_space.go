package fit

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// nuisance is a number of the genome that a search may move.
type nuisance struct {
	name  string
	start float64
	bound search.Bound
	set   func(*demography.Genome, float64)
}

// field finds one of [demography.Nuisances] in a genome.
func field(g *demography.Genome, name string) *float64 {
	n, _ := demography.FindNuisance(name) // the names are this package's own, or validated
	return n.In(g)
}

// inGenome gives every history of a space that has no nuisances a genome, and makes some of its numbers coordinates.
func (s *space) inGenome(genome demography.Genome, free []string) *space {
	var nuisances []nuisance
	for _, name := range free {
		set := func(g *demography.Genome, value float64) { *field(g, name) = value }
		nuisances = append(nuisances, nuisance{name, *field(&genome, name), nuisanceBound(name, s.meanTime), set})
	}
	if genome == s.genome && free == nil {
		return s
	}
	fixed := s.with(genome, nil)
	build := s.model.Build
	fixed.model.Build = func(values []float64) demography.Demography {
		history := build(values)
		history.Genome = genome
		return history
	}
	return fixed.with(genome, nuisances)
}

// with returns a copy of the space and of its model, with further nuisances as the last parameters.
func (s *space) with(genome demography.Genome, nuisances []nuisance) *space {
	larger, model, own := *s, *s.model, len(s.parameters)
	larger.model, larger.genome = &model, genome
	for _, n := range nuisances {
		parameter := demography.Parameter{Name: n.name, Kind: demography.OfGenome}
		model.Parameters = append(slices.Clip(model.Parameters), parameter)
		larger.free = append(slices.Clip(larger.free), len(larger.parameters))
		larger.parameters = append(slices.Clip(larger.parameters), Parameter{Parameter: parameter, Value: n.start, HasValue: true, Bound: &n.bound})
		larger.box = append(slices.Clip(larger.box), n.bound)
	}
	if nuisances == nil {
		return &larger
	}
	model.Build = func(values []float64) demography.Demography {
		history := s.model.Build(values[:own])
		for i, n := range nuisances {
			n.set(&history.Genome, values[own+i])
		}
		return history
	}
	model.Derived = slices.Clone(model.Derived)
	for i, derived := range model.Derived {
		model.Derived[i].Value = func(values []float64) float64 { return derived.Value(values[:own]) }
	}
	return &larger
}

// nuisances lists the parameters that are, by index.
func (s *space) nuisances() (indices []int) {
	for i, p := range s.parameters {
		if p.Kind == demography.OfGenome {
			indices = append(indices, i)
		}
	}
	return indices
}

// nuisanceBound keeps each nuisance from doing the history's work. Mean time is that of coalescence.
func nuisanceBound(name string, meanTime float64) search.Bound {
	divergence := 2 * meanTime
	limits := map[string][2]float64{
		"mutation_spread":  {0.005, 1},
		"size_spread":      {0.005, 1.5},
		"class_length":     {1e4, 1e7},
		"hotspot_share":    {0.01, 0.95},
		"outlier_share":    {1e-5, 0.05},
		"outlier_length":   {500, 1e5},
		"outlier_excess":   {min(3*divergence, 0.4), 0.5},
		"identical_share":  {1e-5, 0.7},
		"identical_length": {min(300/divergence, 1e8), 1e9},
	}[name]
	return search.Bound{Low: limits[0], High: limits[1], Log: true}
}
