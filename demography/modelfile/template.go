package modelfile

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/demes"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/search"
)

// Parameter is a model's parameter and what is known of it before a fit.
type Parameter struct {
	demography.Parameter
	// Value, if HasValue, is the fixed value or else the start of the search.
	Value    float64
	HasValue bool
	Fixed    bool
	// Bound is nil if the data are to set the limits of the search.
	Bound *search.Bound
	// Prior is for posterior draws. If it is nil, theirs is log-uniform within any Bound, or else the [demography.DefaultPrior].
	Prior *demography.Prior
}

// Limit bounds the search, on a log scale unless it reaches 0.
func (p *Parameter) Limit(low, high float64) {
	bound := search.Between(low, high)
	p.Bound = &bound
}

// Space is all the parameters of a model, in its order. A search moves those that are not fixed.
type Space []Parameter

// Free lists the numbers of the parameters that are not fixed.
func (s Space) Free() (numbers []int) {
	for i := range s {
		if !s[i].Fixed {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// Values gives every parameter's value, from those of the free ones. With nil, they keep their own.
func (s Space) Values(free []float64) []float64 {
	values := make([]float64, len(s))
	for i := range s {
		values[i] = s[i].Value
		if !s[i].Fixed && len(free) > 0 {
			values[i], free = free[0], free[1:]
		}
	}
	return values
}

// Template is a model, and what is known of each of its parameters. A caller may change the latter.
type Template struct {
	Model *demography.Model
	// Parameters follow the order of Model.Parameters.
	Parameters []Parameter
	// dated holds the parameters as the file has them, if its times are dates and not durations.
	dated []Parameter
}

// New returns the template of a model of which nothing is known.
func New(model *demography.Model) *Template {
	t := &Template{Model: model}
	for _, p := range model.Parameters {
		t.Parameters = append(t.Parameters, Parameter{Parameter: p})
	}
	return t
}

// freeGroups are the words for which Free takes every parameter of a kind.
var freeGroups = map[demography.Kind]string{
	demography.CoalRate:      "sizes",
	demography.Time:          "times",
	demography.MigrationRate: "migrations",
	demography.Proportion:    "proportions",
}

// Free turns fixed values into starts. A word is a parameter's name, a pattern with *,
// or one of sizes, times, migrations, proportions and all. See also [Template.BoundTimes].
func (t *Template) Free(words ...string) error {
	for _, word := range words {
		pattern := yamlfile.Key(word)
		found := false
		for i := range t.Parameters {
			p := &t.Parameters[i]
			named, _ := path.Match(pattern, strings.ToLower(p.Name)) // a bad pattern matches nothing
			if named || pattern == "all" || pattern != "" && pattern == freeGroups[p.Kind] {
				p.Fixed, found = false, true
			}
		}
		if !found {
			choices := append(t.Model.Names(), "sizes", "times", "migrations", "proportions", "all")
			choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == pattern })
			return fmt.Errorf("model %s has no %q; %s", t.Model.Name, word, yamlfile.Suggest(word, choices))
		}
	}
	return nil
}

// FreeSizes replaces the model by one [demography.Model.WithFreeSizes], and keeps what is known of the parameters that remain.
func (t *Template) FreeSizes() error {
	typical := map[demography.Kind]float64{demography.Time: 1e-3, demography.CoalRate: 1e3, demography.MigrationRate: 1e2}
	values := make([]float64, len(t.Parameters))
	for i, p := range t.Parameters {
		values[i] = cmp.Or(p.Value, cmp.Or(typical[p.Kind], 0.1)*(1+float64(i)/1e3))
	}
	model, err := t.Model.WithFreeSizes(values)
	if err != nil {
		return err
	}
	carried := func(known []Parameter) []Parameter {
		all := New(model).Parameters
		for i := range all {
			j := slices.IndexFunc(known, func(p Parameter) bool { return p.Parameter == all[i].Parameter })
			if j >= 0 && (model == t.Model || !model.IsSmoothed(i)) {
				all[i] = known[j]
			}
		}
		return all
	}
	if t.dated != nil {
		t.dated = carried(t.dated)
	}
	t.Parameters = carried(t.Parameters)
	t.Model = model
	model.Notes = slices.DeleteFunc(slices.Clone(model.Notes), func(note string) bool { return strings.HasPrefix(note, demes.GrowthNote) })
	return nil
}

// BoundTimes bounds each free time of a Demes model by the fixed times on either
// side, since its events keep the order that they have in the file. Call it after
// the last change to Parameters. It does nothing to other models.
func (t *Template) BoundTimes() error {
	if t.dated == nil {
		return nil
	}
	parameters, inFile := t.Parameters, t.dated
	for i := range parameters {
		p := &parameters[i]
		if p.Kind != demography.Time {
			continue
		}
		low, high := 0.0, math.Inf(1)
		for j, other := range parameters {
			if j == i || other.Kind != demography.Time || !other.Fixed {
				continue
			}
			side := "older"
			if inFile[j].Value < inFile[i].Value {
				low = max(low, other.Value)
			} else {
				high, side = min(high, other.Value), "more recent"
			}
			if p.Value < low || p.Value > high {
				return fmt.Errorf("%s is %g and %s is %g, but the file has the first as the %s, and events keep their order",
					p.Name, p.Value, other.Name, other.Value, side)
			}
		}
		if enclosed := low > 0 || !math.IsInf(high, 1); enclosed && !p.Fixed && p.Bound == nil && p.Value > 0 {
			if math.IsInf(high, 1) {
				high = 1000 * p.Value
			}
			p.Limit(cmp.Or(low, p.Value/1000), high)
		}
	}
	return nil
}
