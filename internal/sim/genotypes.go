package sim

import (
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// genotype gives the tabulated variants of a sample that is one group, from some first site on.
// A haplotype is called where its first pair is. A diploid without a pair is called nowhere.
func (r *replicator) genotype(g *group, templates []align.Block, start int64) (variants align.Variants) {
	haplotypes := len(g.Populations)
	called, paired := make([][]region.Interval, haplotypes), make([]bool, haplotypes)
	for i, pair := range g.pairs {
		if paired[pair[0]] && paired[pair[1]] {
			continue
		}
		runs := AppendCalled(nil, &templates[g.templates[i]])
		for _, haplotype := range pair {
			if !paired[haplotype] {
				called[haplotype], paired[haplotype] = runs, true
			}
		}
	}
	for haplotype := 2 * g.Diploids; haplotype < haplotypes; haplotype++ {
		if !paired[haplotype] {
			called[haplotype] = []region.Interval{{End: region.Unbounded}}
		}
	}
	alleles := make([]align.Allele, haplotypes)
	for i, position := range r.positions {
		site, bit := start+position, i%64
		for haplotype, words := range r.changes[i/64*haplotypes:][:haplotypes] {
			runs := called[haplotype]
			for len(runs) > 0 && runs[0].End <= site {
				runs = runs[1:]
				called[haplotype] = runs
			}
			alleles[haplotype] = align.Uncalled
			if len(runs) > 0 && runs[0].Start <= site {
				alleles[haplotype] = align.Allele(words[0]>>bit&1 | words[1]>>bit&1<<1)
			}
		}
		variants.Append(site, alleles)
	}
	return variants
}

// whole is the one group of a sample whose genotypes are simulated.
func (design Design) whole(pairs [][2]int) *group {
	g := &group{Design: design, pairs: slices.Clip(pairs)}
	for i := range pairs {
		g.templates = append(g.templates, i)
	}
	return g
}
