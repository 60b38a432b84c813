package region

import (
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
)

// Step is a rate that holds from the end of the step before, or from 0, up to End.
// The rate is NaN where the map has none.
type Step struct {
	End  int64
	Rate float64
}

// Rates is a map of some rate along the genome, in any unit.
type Rates struct {
	// Source names the files, for messages.
	Source string
	// Contigs are spelt and ordered as in the files.
	Contigs []string

	steps map[string][]Step
}

// Steps are those of one contig, in order.
func (r *Rates) Steps(contig string) []Step { return r.steps[key(contig)] }

// Add gives a rate to an interval, which must not start before the end of the contig's last.
func (r *Rates) Add(contig string, interval Interval, rate float64) {
	if r.steps == nil {
		r.steps = map[string][]Step{}
	}
	k := key(contig)
	steps, known := r.steps[k]
	if !known {
		r.Contigs = append(r.Contigs, contig)
	}
	if interval.Start > endOf(steps) {
		steps = append(steps, Step{interval.Start, math.NaN()})
	}
	r.steps[k] = append(steps, Step{interval.End, rate})
}

func endOf(steps []Step) int64 {
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].End
}

// CheckNames takes the contigs of the data, and refuses a map that misses some or all of them by name.
func (r *Rates) CheckNames(contigs []string, trust doubt.Trust) error {
	if !slices.ContainsFunc(contigs, func(contig string) bool { return len(r.Steps(contig)) > 0 }) {
		return errNoSharedName(r.Source, r.Contigs, contigs)
	}
	known, covered := map[string]bool{}, &Set{Source: r.Source}
	for _, contig := range contigs {
		known[key(contig)] = true
	}
	for _, contig := range r.Contigs {
		covered.add(contig, Interval{0, Unbounded})
	}
	var misspelt *doubt.Error
	err := checkSpellings([]*Set{covered}, contigs, func(contig string) bool { return known[key(contig)] })
	if errors.As(err, &misspelt) && !trust.Has(doubt.Maps) {
		return doubt.Maps.Errorf("%s", misspelt.Cause)
	}
	return nil
}
