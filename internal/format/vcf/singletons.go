package vcf

import (
	"cmp"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
)

// checkSingletons looks for the gap that a filter on allele count or frequency
// leaves at the start of the spectrum. No history makes the rarest alleles that scarce.
func (p *panel) checkSingletons() error {
	switch {
	case p.firstHasTwin():
		return nil // every allele of theirs comes twice
	case p.besideHeterozygote[heterozygous] == 0:
		// Fixed differences between species then count too, and can be a hundred times the singletons.
		return p.checkSpectrum(p.byCarriers, 1000, "with a number of carriers")
	}
	// Genotypes that were lost after the filter make new singletons, but not in complete records.
	return cmp.Or(
		p.checkSpectrum(p.byCount, 50, "with an ALT count"),
		p.checkSpectrum(p.completeByCount, 50, "complete ones with an ALT count"),
	)
}

func (p *panel) checkSpectrum(spectrum []int, drop int, alleles string) error {
	// A filter below count k takes 2(k-1)/n of the differences between n haplotypes.
	const leastLoss, fewestAbove = 0.02, 100
	n := len(spectrum) - 1
	sums := make([]int, n+1) // of the counts from 1
	for k := 1; k <= n; k++ {
		sums[k] = sums[k-1] + spectrum[k]
	}
	for gap := (n - 1) / 2; gap >= 1 && float64(2*gap) >= leastLoss*float64(n); gap-- {
		below, above := sums[gap], sums[2*gap]-sums[gap]
		if above >= max(fewestAbove, drop/2) && below*drop < above {
			return doubt.Singletons.Errorf("among %d SNPs that were sampled, there are %d %s under %d, and %d just above: rare variants seem "+
				"to have been filtered out, which lowers every divergence. Use the calls from before the filter on allele count or frequency",
				p.records, below, alleles, gap+1, above)
		}
	}
	return nil
}
