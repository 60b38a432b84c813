// Package summary computes summary statistics from segregating sites. Observed
// and simulated sites go through the same [Tally].
//
// Counts (S and the spectra) are totals over the loci. F_ST is a ratio of such
// totals. The other statistics are means per locus.
package summary

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// pooled is the index of the whole sample, among groups of haplotypes.
const pooled = demography.MaxPopulations

// counts holds a number for each population, and for the pooled sample.
type counts [pooled + 1]int

// diversity is the sums for one group of haplotypes.
type diversity struct{ sites, watterson, pi, tajima float64 }

// Tally adds up sites, locus by locus. It serves one goroutine at a time.
type Tally struct {
	sizes counts
	// groups lists the populations and the pooled sample; members has the populations' haplotypes.
	groups  []int
	members []sim.Set
	// By the number of haplotypes called: 1/a(n), and 1 over the number of pairs.
	inverseHarmonic, perPair []float64
	tajima                   [pooled + 1]tajimaConstants

	statistics []statistic
	spectra    []*spectrum

	locus, total [pooled + 1]diversity
	between      [pooled][pooled]float64
	loci         int
}

// New returns a tally with no statistics yet, for a sample with the given
// number of haplotypes from each population, numbered in that order.
func New(haplotypes []int) (*Tally, error) {
	if len(haplotypes) == 0 || len(haplotypes) > pooled {
		return nil, fmt.Errorf("the sample must come from 1 to %d populations, not %d", pooled, len(haplotypes))
	}
	t := &Tally{}
	for p, n := range haplotypes {
		if n < 0 || n > sim.MaxHaplotypes {
			return nil, fmt.Errorf("a population cannot have %d haplotypes", n)
		}
		t.sizes[p], t.sizes[pooled], t.groups = n, t.sizes[pooled]+n, append(t.groups, p)
	}
	total := t.sizes[pooled]
	if total < 2 || total > sim.MaxHaplotypes {
		return nil, fmt.Errorf("the sample must have 2 to %d haplotypes, not %d", sim.MaxHaplotypes, total)
	}
	first := 0
	for _, n := range haplotypes {
		members := NewSet(total)
		for i := range n {
			Insert(members, first+i)
		}
		t.members, first = append(t.members, members), first+n
	}
	t.groups = append(t.groups, pooled)
	t.inverseHarmonic, t.perPair = make([]float64, total+1), make([]float64, total+1)
	for n, harmonic := 2, 0.0; n <= total; n++ {
		harmonic += 1 / float64(n-1)
		t.inverseHarmonic[n], t.perPair[n] = 1/harmonic, 2/float64(n*(n-1))
	}
	for _, g := range t.groups {
		t.tajima[g] = newTajimaConstants(t.sizes[g])
	}
	return t, nil
}

// InverseHarmonic is 1/a(n), by which Watterson's estimator weighs a site with n haplotypes called.
func (t *Tally) InverseHarmonic(called int) float64 { return t.inverseHarmonic[called] }

// NewSet returns an empty set with room for the given number of haplotypes.
func NewSet(haplotypes int) sim.Set { return make(sim.Set, (haplotypes+63)/64) }

// Insert puts a haplotype in a set.
func Insert(set sim.Set, haplotype int) { set[haplotype/64] |= 1 << (haplotype % 64) }

// Coverage is what is known at a site. The zero value is everything.
type Coverage struct {
	// Missing, unless nil, holds the haplotypes that were not called.
	Missing sim.Set
	// Unpolarised means that the ancestral allele is unknown, so that the site
	// stays out of unfolded spectra.
	Unpolarised bool
}

// Add counts some sites at which the carriers have one allele, the derived one
// if that is known. Sites that do not vary among the called haplotypes add nothing.
func (t *Tally) Add(carriers sim.Set, coverage Coverage, sites int) {
	var derived counts
	called := t.sizes
	for p, members := range t.members {
		for w, word := range members {
			if coverage.Missing != nil {
				lost := bits.OnesCount64(word & coverage.Missing[w])
				called[p], called[pooled], word = called[p]-lost, called[pooled]-lost, word&^coverage.Missing[w]
			}
			derived[p] += bits.OnesCount64(word & carriers[w])
		}
		derived[pooled] += derived[p]
	}
	if derived[pooled] == 0 || derived[pooled] == called[pooled] {
		return
	}
	weight := float64(sites)
	for _, g := range t.groups {
		if k, n := derived[g], called[g]; k > 0 && k < n {
			sums := &t.locus[g]
			sums.sites += weight
			sums.watterson += weight * t.inverseHarmonic[n]
			sums.pi += weight * float64(k*(n-k)) * t.perPair[n]
		}
	}
	for p := range t.members {
		for q := range p {
			if pairs := called[p] * called[q]; pairs > 0 {
				t.between[q][p] += weight * float64(derived[p]*(called[q]-derived[q])+derived[q]*(called[p]-derived[p])) / float64(pairs)
			}
		}
	}
	for _, s := range t.spectra {
		if s.folded || !coverage.Unpolarised {
			s.add(&derived, &called, weight)
		}
	}
}

// EndLocus must follow the sites of each locus, even one that has none.
func (t *Tally) EndLocus() {
	for _, g := range t.groups {
		locus, total := t.locus[g], &t.total[g]
		total.sites += locus.sites
		total.watterson += locus.watterson
		total.pi += locus.pi
		total.tajima += t.tajima[g].d(locus)
	}
	t.locus = [pooled + 1]diversity{}
	t.loci++
}

// Reset forgets all sites and loci.
func (t *Tally) Reset() {
	t.locus = [pooled + 1]diversity{}
	t.total = [pooled + 1]diversity{}
	t.between = [pooled][pooled]float64{}
	t.loci = 0
	for _, s := range t.spectra {
		clear(s.cells)
	}
}

// tajimaConstants are e1 and e2 of Tajima (1989), for the full sample.
type tajimaConstants struct{ e1, e2 float64 }

func newTajimaConstants(size int) tajimaConstants {
	if size < 4 { // pi and Watterson's theta are then the same
		return tajimaConstants{}
	}
	n := float64(size)
	a1 := 0.0
	a2 := 0.0
	for i := 1.0; i < n; i++ {
		a1, a2 = a1+1/i, a2+1/(i*i)
	}
	c1 := (n+1)/(3*(n-1)) - 1/a1
	c2 := 2*(n*n+n+3)/(9*n*(n-1)) - (n+2)/(a1*n) + a2/(a1*a1)
	return tajimaConstants{c1 / a1, c2 / (a1*a1 + a2)}
}

// d is 0 where Tajima's D is undefined.
func (c tajimaConstants) d(locus diversity) float64 {
	variance := locus.sites * (c.e1 + c.e2*(locus.sites-1))
	if variance <= 0 {
		return 0
	}
	return (locus.pi - locus.watterson) / math.Sqrt(variance)
}
