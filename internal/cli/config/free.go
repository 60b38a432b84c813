package config

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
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
// side, since its events keep the order that they have in the file.
func keepOrder(parameters, inFile []Parameter) error {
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
		if hemmed := low > 0 || !math.IsInf(high, 1); hemmed && !p.Fixed && p.Bound == nil && p.Value > 0 {
			if math.IsInf(high, 1) {
				high = 1000 * p.Value
			}
			p.Limit(cmp.Or(low, p.Value/1000), high)
		}
	}
	return nil
}
