package summary

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// measure is what a statistic's numbers are.
type measure int

const (
	siteCount   measure = iota // a total over the loci
	differences                // between two haplotypes, per locus
	deviation                  // any number
	fixation                   // at most 1
)

// statistic is one number, or a spectrum.
type statistic struct {
	name     string
	measure  measure
	value    func() float64
	spectrum func(bins int) (*spectrum, error) // makes it
	made     *spectrum
}

// catalogue lists the statistics that the sample allows. A population's own
// has its number after the name; with three, those of a pair have both numbers.
func (t *Tally) catalogue() (all []statistic) {
	number := func(name string, m measure, value func() float64) {
		all = append(all, statistic{name: name, measure: m, value: value})
	}
	spectra := func(name string, groups ...int) {
		for _, prefix := range []string{"", "folded_"} {
			all = append(all, statistic{name: prefix + name, spectrum: func(bins int) (*spectrum, error) {
				return newSpectrum(groups, t.sizes, prefix != "", bins)
			}})
		}
	}
	perLocus := func(total *float64) func() float64 { return func() float64 { return *total / float64(max(t.loci, 1)) } }

	populations := len(t.members)
	for _, g := range slices.Concat([]int{pooled}, t.groups[:populations]) {
		suffix, total := "", &t.total[g]
		if g != pooled {
			suffix = strconv.Itoa(g + 1)
		}
		if t.sizes[g] < 2 || g != pooled && populations == 1 {
			continue
		}
		number("S"+suffix, siteCount, func() float64 { return total.sites })
		number("theta_W"+suffix, differences, perLocus(&total.watterson))
		number("pi"+suffix, differences, perLocus(&total.pi))
		if t.sizes[g] >= 4 {
			number("tajima_D"+suffix, deviation, perLocus(&total.tajima))
		}
		spectra("sfs"+suffix, g)
	}
	for q := range populations {
		for p := range q {
			suffix := ""
			if populations > 2 {
				suffix = fmt.Sprint(10*(p+1) + q + 1)
			}
			if min(t.sizes[p], t.sizes[q]) > 0 {
				number("dxy"+suffix, differences, perLocus(&t.between[p][q]))
				spectra("joint_sfs"+suffix, p, q)
			}
			if min(t.sizes[p], t.sizes[q]) > 1 {
				number("F_ST"+suffix, fixation, func() float64 { return t.hudson(p, q) })
			}
		}
	}
	return all
}

// hudson is 0 where F_ST is undefined.
func (t *Tally) hudson(p, q int) float64 {
	if t.between[p][q] == 0 {
		return 0
	}
	return 1 - (t.total[p].pi+t.total[q].pi)/(2*t.between[p][q])
}

// Same reports whether two names are one statistic's. Letter case, _ and - do not matter.
func Same(a, b string) bool {
	plain := strings.NewReplacer("_", "", "-", "")
	return strings.EqualFold(plain.Replace(a), plain.Replace(b))
}

// Select adds a statistic to those that the tally reports. A spectrum's
// intermediate frequencies are joined into at most bins classes; 0 chooses.
func (t *Tally) Select(name string, bins int) (err error) {
	named := func(s statistic) bool { return Same(s.name, name) }
	if slices.ContainsFunc(t.statistics, named) {
		return fmt.Errorf("the summary %s is given twice", name)
	}
	all := t.catalogue()
	i := slices.IndexFunc(all, named)
	if i < 0 {
		var known []string
		for _, s := range all {
			known = append(known, s.name)
		}
		return fmt.Errorf("there is no summary %.40q for a sample of %v haplotypes; %s",
			name, t.sizes[:len(t.members)], yamlfile.Suggest(name, known))
	}
	chosen := all[i]
	if chosen.spectrum != nil {
		chosen.made, err = chosen.spectrum(bins)
		if err != nil {
			return fmt.Errorf("%s: %w", chosen.name, err)
		}
		t.spectra = append(t.spectra, chosen.made)
	}
	t.statistics = append(t.statistics, chosen)
	return nil
}

// NeedsAncestral reports whether an unfolded spectrum is selected.
func (t *Tally) NeedsAncestral() bool {
	return slices.ContainsFunc(t.spectra, func(s *spectrum) bool { return !s.folded })
}

// Names names each number that AppendValues gives. A cell of a spectrum ends
// with the lowest counts of its classes.
func (t *Tally) Names() (names []string) {
	for _, s := range t.statistics {
		if s.made == nil {
			names = append(names, s.name)
			continue
		}
		for _, label := range s.made.labels {
			names = append(names, s.name+label)
		}
	}
	return names
}

// AppendValues appends the selected statistics of the loci so far.
func (t *Tally) AppendValues(dst []float64) []float64 {
	for _, s := range t.statistics {
		if s.made == nil {
			dst = append(dst, s.value())
		} else {
			dst = append(dst, s.made.cells...)
		}
	}
	return dst
}

// Diversity is roughly how many differences two haplotypes have in a locus, by
// the largest that any statistic implies. The values follow Names.
func (t *Tally) Diversity(values []float64, loci int) (most float64) {
	for _, s := range t.statistics {
		n := 1
		if s.made != nil {
			n = len(s.made.cells)
		}
		switch total := numeric.Sum(values[:n]); s.measure {
		case siteCount:
			most = max(most, total*t.inverseHarmonic[t.sizes[pooled]]/float64(loci))
		case differences:
			most = max(most, total)
		case deviation, fixation:
		}
		values = values[n:]
	}
	return most
}

// Typed turns the numbers that a user gives for a selected statistic into its
// part of AppendValues: a spectrum is folded and binned as simulated ones are.
func (t *Tally) Typed(name string, numbers []float64) ([]float64, error) {
	s := t.statistics[slices.IndexFunc(t.statistics, func(s statistic) bool { return Same(s.name, name) })]
	switch {
	case (s.measure == siteCount || s.measure == differences) && slices.Min(numbers) < 0:
		return nil, fmt.Errorf("%s cannot be negative", s.name)
	case s.made != nil:
		return s.made.gather(s.name, numbers)
	case len(numbers) != 1:
		return nil, fmt.Errorf("%s is one number, not %d", s.name, len(numbers))
	case s.measure == fixation && numbers[0] > 1:
		return nil, fmt.Errorf("%s cannot be above 1", s.name)
	case s.measure == siteCount && numbers[0] != math.Floor(numbers[0]):
		return nil, fmt.Errorf("%s is a whole number: the total over the loci, not their mean", s.name)
	}
	return numbers, nil
}
