package vcf

import "github.com/coalswarm/coalswarm/internal/format/doubt"

// judge follows the scan, and fills in the reader's findings and doubts.
func (s *scanner) judge() error {
	if !s.trusts(doubt.Singletons) {
		s.doubt(s.panel.checkSingletons())
	}
	s.Findings = map[int]*Findings{}
	unlisted := s.panel.unlisted()
	for i := range s.samples {
		who := &s.samples[i]
		who.OneSidedPhase = who.hasOneSidedPhase()
		who.Homozygous = who.isHomozygous()
		who.InbredLine = who.Homozygous && s.linkage.showsHaplotypes(i)
		who.Unlisted = unlisted[i]
		s.Findings[who.column] = &who.Findings
	}
	if s.Kind == AllSites {
		return nil
	}
	coverage := s.coverage // a copy lets the scanner go
	coverage.readers = []*Reader{s.Reader}
	s.text = nil
	s.Coverage = &coverage
	if s.opts.Kind == 0 && !s.trusts(doubt.Complete) {
		if warning := coverage.checkEnds(); warning != "" {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	if !s.trusts(doubt.Spacing) {
		s.doubt(s.spacing.check())
	}
	return s.checkMerged()
}

func (s *scanner) doubt(err error) {
	if err != nil {
		s.Doubts = append(s.Doubts, err)
	}
}

// checkSingletons looks for the gap that a filter on allele count or frequency
// leaves at the start of the spectrum. No history makes the rarest alleles that scarce.
func (p *panel) checkSingletons() error {
	// A filter below count k takes 2(k-1)/n of the differences between n haplotypes.
	const leastLoss, fewestAbove = 0.02, 100
	spectrum, drop, alleles := p.byCount, 50, "with an ALT count"
	if p.besideHeterozygote[heterozygous] == 0 {
		// Without heterozygotes, fixed differences between species count too, and can be a hundred times the singletons.
		spectrum, drop, alleles = p.byCarriers, 1000, "with a number of carriers"
	}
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
