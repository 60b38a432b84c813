package vcf

import (
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Samples that were called apart and then merged have no genotype at the others'
// own variants, where they match the reference. Those are most of their differences.

// oftenUncalled reports whether a sample lacks enough genotypes to matter: 20, and one in 20.
func (p *panel) oftenUncalled(column int) bool {
	const fewest = 20
	return p.uncalled[column] >= max(fewest, p.records/fewest)
}

// calledAlone reports whether a sample's missing genotypes take the place of its 0/0.
// Losses at random give such ratios only if two thirds of the genotypes are lost.
func (p *panel) calledAlone(who *panelist) bool {
	const anywhere, besideHeterozygote = 20, 4
	switch {
	case !p.oftenUncalled(who.column):
		return false
	case len(p.dosages) == 1:
		// Alone in its file it has no 0/0 anyway, but it may have been cut from a merged one.
		return 2*who.all[uncalled] > p.records && who.all[uncalled] > anywhere*who.all[allReference]
	}
	return who.all[uncalled] > anywhere*who.all[allReference] ||
		p.besideHeterozygote[uncalled] > besideHeterozygote*p.besideHeterozygote[allReference]
}

// inFirstCohort reports whether a sample lacks the same genotypes as the first chosen one.
func (p *panel) inFirstCohort(column int) bool {
	const overlap = 0.9
	either := max(p.uncalled[column], p.uncalled[p.chosen[0].column])
	return float64(p.uncalledWithFirst[column]) >= overlap*float64(either)
}

// mergesCohorts reports whether the first chosen sample lacks its genotypes together
// with some others, and the rest do so too but never at the same sites.
func (p *panel) mergesCohorts() bool {
	if p.whollyUncalled > 0 || !p.oftenUncalled(p.chosen[0].column) {
		return false
	}
	members, outsiders := 0, 0
	for column := range p.dosages {
		if p.inFirstCohort(column) {
			members++
		} else if p.uncalled[column] > 0 {
			outsiders++
		}
	}
	return members > 1 && outsiders > 0
}

// checkMerged marks the samples that were called apart, and refuses to compare them.
func (s *scanner) checkMerged() error {
	p := &s.panel
	if len(p.chosen) == 0 || s.trusts(doubt.Merged) {
		return nil
	}
	cohorts := p.mergesCohorts()
	for i := range s.samples {
		s.samples[i].CalledApart = cohorts || p.calledAlone(&p.chosen[i])
	}
	first := slices.IndexFunc(s.samples, func(who sample) bool { return who.CalledApart })
	if first < 0 || s.opts.Kind != 0 {
		return nil
	}
	name, share := textio.Printable(s.samples[first].name), 100*p.chosen[first].all[uncalled]/p.records
	switch {
	case len(p.dosages) == 1:
		return doubt.Merged.Errorf("%s has no genotype at %d%% of the SNPs and is hardly ever 0/0, so it may have been cut from a merged file: "+
			"if those sites match the reference, drop their records with bcftools view -g ^miss", name, share)
	case slices.ContainsFunc(s.samples[1:], func(who sample) bool { return !cohorts || !p.inFirstCohort(who.column) }):
		return doubt.Merged.Errorf("%s has no genotype at %d%% of the SNPs, in place of 0/0, as when samples are called apart and merged, "+
			"so the differences between samples would be lost: "+
			"call them jointly, or merge them with bcftools merge --missing-to-ref and give each one's callable regions with --include", name, share)
	}
	return nil
}
