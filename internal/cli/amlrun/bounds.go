package amlrun

import (
	"errors"
	"fmt"
	"strings"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/search"
)

func unbounded(p config.Parameter) bool { return !p.Fixed && p.Bound == nil }

// checkRecombination gives that rate no default range, since the summaries say
// little about it and a high one makes every simulation slow.
func (m *model) checkRecombination() error {
	for _, p := range m.parameters {
		if unbounded(p) && p.Kind == demography.RecombRate {
			return fmt.Errorf("aml needs --fix %s=VALUE, which may be 0, or --bounds %[1]s=low:high", p.Name)
		}
	}
	return nil
}

// boundByDiversity gives a range to each free parameter that has none, from
// the differences between two haplotypes in a locus of so many bases.
func (m *model) boundByDiversity(diversity, bases float64) {
	for i, p := range m.parameters {
		if !unbounded(p) || diversity == 0 {
			continue
		}
		low, high := diversity/30, diversity*30 // for theta
		if m.perLocus == nil {
			low, high = defaultRange(p.Kind, diversity/(2*bases))
		}
		if p.HasValue && p.Value > 0 {
			low, high = min(low, p.Value), max(high, p.Value)
		}
		m.parameters[i].Bound = &search.Bound{Low: low, High: high, Log: true}
	}
}

// defaultRange is narrower than fit's, since simulations come near every corner of the box.
func defaultRange(kind demography.Kind, meanTime float64) (low, high float64) {
	switch kind {
	case demography.Time:
		return 0.003 * meanTime, 10 * meanTime
	case demography.CoalRate:
		return 0.1 / meanTime, 100 / meanTime
	case demography.MigrationRate:
		return 0.01 / meanTime, 20 / meanTime
	case demography.Proportion:
		return 0.001, 1
	}
	return 0.03, 30
}

func (j *Job) chooseFree() error {
	var lacking []string
	for _, p := range j.model.parameters {
		if unbounded(p) {
			lacking = append(lacking, p.Name)
		} else if !p.Fixed {
			j.problem.Parameters = append(j.problem.Parameters, aml.Parameter{Name: p.Name, Bound: *p.Bound})
		}
	}
	switch {
	case len(lacking) > 0:
		return fmt.Errorf("no summary shows any diversity from which to choose a range, so give --bounds name=low:high for %s", strings.Join(lacking, ", "))
	case len(j.problem.Parameters) == 0:
		return errors.New("no parameter is free; give --bounds name=low:high for each that is to be estimated")
	}
	return nil
}
