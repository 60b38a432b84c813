package aml

import (
	"fmt"
	"math"
	"strings"

	"github.com/coalswarm/coalswarm/search"
)

// Limits on a problem.
const (
	MaxParameters = 100
	MaxSummaries  = 1000
	// MaxMagnitude limits summaries and bounds, so that their squares can be summed.
	MaxMagnitude = 1e100
)

// Parameter is an unknown and its range. No simulation leaves the range.
type Parameter struct {
	Name string
	search.Bound
}

// Summary is a statistic and its observed value.
type Summary struct {
	Name     string
	Observed float64
}

// Problem is what is to be estimated, and from what.
type Problem struct {
	Parameters []Parameter
	Summaries  []Summary
}

// Validate reports the first thing that makes p unusable.
func (p Problem) Validate() error {
	switch {
	case len(p.Parameters) == 0 || len(p.Parameters) > MaxParameters:
		return fmt.Errorf("there must be 1 to %d free parameters, not %d", MaxParameters, len(p.Parameters))
	case len(p.Summaries) > MaxSummaries:
		return fmt.Errorf("there may be at most %d summaries, not %d", MaxSummaries, len(p.Summaries))
	case len(p.Summaries) < len(p.Parameters):
		return fmt.Errorf("%d free parameters need at least as many summaries, not %d", len(p.Parameters), len(p.Summaries))
	}
	for _, q := range p.Parameters {
		if !usable(q.Low) || !usable(q.High) || q.Low >= q.High || q.Log && q.Low < 1/MaxMagnitude {
			return fmt.Errorf("%s cannot be searched from %g to %g", q.Name, q.Low, q.High)
		}
	}
	for _, s := range p.Summaries {
		if !usable(s.Observed) {
			return fmt.Errorf("the observed %s cannot be %g", s.Name, s.Observed)
		}
	}
	return nil
}

func usable(value float64) bool { return math.Abs(value) <= MaxMagnitude }

// values maps a point of the unit cube, in which all searches work, to parameter values.
func (p Problem) values(point []float64) []float64 {
	values := make([]float64, len(point))
	for i, unit := range point {
		values[i] = p.Parameters[i].FromUnit(unit)
	}
	return values
}

func (p Problem) observed() []float64 {
	observed := make([]float64, len(p.Summaries))
	for j, s := range p.Summaries {
		observed[j] = s.Observed
	}
	return observed
}

// checkSummaries refuses a Runner's answer unless every number in it is usable.
func (p Problem) checkSummaries(draws []Draw, summaries []float64) error {
	d := len(p.Summaries)
	if len(summaries) != len(draws)*d {
		return fmt.Errorf("%d simulations gave %d numbers, not %d each", len(draws), len(summaries), d)
	}
	for i, value := range summaries {
		if !usable(value) {
			return fmt.Errorf("the simulator gave %s = %g at %s; give 0 for a summary that is undefined",
				p.Summaries[i%d].Name, value, p.Describe(draws[i/d].Values))
		}
	}
	return nil
}

// Describe names the values of the parameters, for a message.
func (p Problem) Describe(values []float64) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = fmt.Sprintf("%s=%.4g", p.Parameters[i].Name, value)
	}
	return strings.Join(items, ", ")
}
