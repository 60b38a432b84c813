package config

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/yamlfile"
)

// freeGroups are the words for which --free takes every parameter of a kind.
var freeGroups = map[demography.Kind]string{
	demography.CoalRate: "sizes", demography.Time: "times", demography.MigrationRate: "migrations", demography.Proportion: "proportions",
}

// free turns the fixed values that --free names into starts.
func (r *Run) free(model *demography.Model, parameters []Parameter) error {
	for _, word := range r.Free {
		pattern := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")
		found := false
		for i := range parameters {
			p := &parameters[i]
			named, _ := path.Match(pattern, strings.ToLower(p.Name)) // a bad pattern matches nothing
			if named || pattern == "all" || pattern != "" && pattern == freeGroups[p.Kind] {
				p.Fixed, found = false, true
			}
		}
		if !found {
			choices := append(model.Names(), "sizes", "times", "migrations", "proportions", "all")
			choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == pattern })
			return fmt.Errorf("--free: model %s has no %q; %s", model.Name, word, yamlfile.Suggest(word, choices))
		}
	}
	return nil
}

// keepOrder bounds each free time of a Demes model by the fixed times on either
// side, since its events keep their order.
func keepOrder(parameters []Parameter) {
	var fixed []float64
	for _, p := range parameters {
		if p.Kind == demography.Time && p.Fixed {
			fixed = append(fixed, p.Value)
		}
	}
	if fixed == nil {
		return
	}
	slices.Sort(fixed)
	fixed = slices.Concat([]float64{0}, fixed, []float64{math.Inf(1)})
	for i := range parameters {
		if p := &parameters[i]; p.Kind == demography.Time && !p.Fixed && p.Bound == nil && p.Value > 0 {
			next, _ := slices.BinarySearch(fixed, p.Value)
			low, high := cmp.Or(fixed[next-1], p.Value/1000), fixed[next]
			if math.IsInf(high, 1) {
				high = 1000 * p.Value
			}
			p.limit(low, high)
		}
	}
}
