package fit

import (
	"slices"

	"github.com/coalswarm/coalswarm/align"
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
func (s *space) inGenome(genome demography.Genome, nuisances []nuisance) *space {
	if genome == s.genome && nuisances == nil {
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

// freed makes nuisances of the named numbers of a genome, but for those that are stated.
func (p *problem) freed(genome demography.Genome, names []string) (nuisances []nuisance) {
	// The bounds keep each from doing the history's work.
	divergence, shrink := 2*p.space.meanTime, sparseness(p.data)
	limits := map[string][2]float64{
		"mutation_spread":   {0.005, 1},
		"size_spread":       {0.005, 1.5},
		"class_length":      {1e4 * shrink, 1e7 * shrink},
		"false_hets":        {2e-4 * p.meanTimes.Within, 0.1 * p.meanTimes.Within},
		"hotspot_share":     {0.01, 0.95},
		"outlier_share":     {1e-5, 0.05},
		"outlier_length":    {500, 1e5},
		"outlier_excess":    {min(3*divergence, 0.4), 0.5},
		"identical_share":   {1e-5, 0.7},
		"identical_length":  {p.shortestIdentical(), 1e9},
		"identical_residue": {2e-4, 0.1},
		"fast_rate":         {1, 100},
		"fast_bias":         {0.5, 500},
		"tip_b":             {leastTip, mostTip},
		"tip_c":             {leastTip, mostTip},
	}
	if !p.hasPairsWithin() { // the stretches are then gaps, and any that keep more are left by gene flow
		limits["identical_residue"] = [2]float64{2e-4, 2e-3}
	}
	for _, name := range names {
		if !p.isStated(name) {
			set := func(g *demography.Genome, value float64) { *field(g, name) = value }
			bound := search.Bound{Low: limits[name][0], High: limits[name][1], Log: true}
			nuisances = append(nuisances, nuisance{name, *field(&genome, name), bound, set})
		}
	}
	return nuisances
}

// shortestIdentical is the least mean length of an identical stretch. Within a population, shorter ones are
// what recent coalescence leaves. Between two they are not, and a short gap in a mask must not pass for a long one.
func (p *problem) shortestIdentical() float64 {
	spacings := 20.0
	if p.hasPairsWithin() {
		spacings = 300
	}
	return min(spacings/(2*p.space.meanTime), 1e8)
}

// hasPairsWithin is true of any pair if the model has one population.
func (p *problem) hasPairsWithin() bool {
	pooled := p.space.history(p.space.start()).Epochs[0].Populations() == 1
	return pooled || slices.ContainsFunc(p.data.Tracks, func(t align.Track) bool { return t.Populations[0] == t.Populations[1] })
}
