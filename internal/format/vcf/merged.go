package vcf

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Samples that were called apart and then merged have no genotype at the others'
// own variants, where they match the reference. Those are most of their differences.

// history is what the header says of how a file was made. It settles only what the genotypes leave open.
type history struct{ merged, subset bool }

var (
	mergeCommand  = regexp.MustCompile(`(?i)^##\S*(mergeCommand|CombineVariants)`)
	fillingMerge  = regexp.MustCompile(`\s(-0|--missing-to-ref|-g|--gvcf)\b`)
	subsetCommand = regexp.MustCompile(`^##\S*(viewCommand=.*\s(-[sS]|--samples)|SelectVariants)`)
)

func (h *history) note(line []byte) {
	if bytes.Contains(line, []byte("Command")) {
		h.merged = h.merged || mergeCommand.Match(line) && !fillingMerge.Match(line)
		h.subset = h.subset || subsetCommand.Match(line)
	}
}

// oftenUncalled reports whether a sample lacks enough genotypes to matter: 20, and one in 20.
func (p *panel) oftenUncalled(who *chosenTally) bool {
	const fewest = 20
	return who.all[uncalled] >= max(fewest, p.records/fewest)
}

// losesRuns reports whether the first chosen sample lacks its genotypes in runs, as
// poor coverage makes it do. The gaps of a merge lie among its calls.
func (p *panel) losesRuns() bool {
	after := func(lacked int) float64 {
		return float64(p.runs[lacked][1]) / float64(p.runs[lacked][0]+p.runs[lacked][1]+1)
	}
	return after(1)-after(0) > 0.5
}

// calledAlone reports whether a sample's missing genotypes take the place of its 0/0.
// Losses at random give such ratios only if two thirds of the genotypes are lost.
func (p *panel) calledAlone(who *chosenTally) bool {
	const own, ofAll = 20, 4
	// Far from the reference 0/0 is rare anyway, but not beside a heterozygote.
	counts := who.besideHeterozygote
	if p.besideHeterozygote[heterozygous] < own {
		counts = who.all
	}
	// One without any call has simply failed.
	return p.oftenUncalled(who) && who.all[uncalled] < p.records &&
		(counts[uncalled] > own*counts[allReference]+own/2 || p.besideHeterozygote[uncalled] > ofAll*p.besideHeterozygote[allReference]+own)
}

// overlap is how far beyond chance a sample lacks the genotypes that the first chosen one lacks: 1 for always, and 0 or less for no more.
func (p *panel) overlap(column int) (overlap float64, lacks int) {
	with := &p.withFirst[column]
	for first := range zygosityCount {
		lacks += with[first][uncalled]
	}
	firstLacks, both := p.chosen[0].all[uncalled], with[uncalled][uncalled]
	return float64(both)/float64(firstLacks+1) - float64(lacks-both)/float64(p.records-firstLacks+1), lacks
}

func (p *panel) inFirstCohort(column int) bool {
	overlap, _ := p.overlap(column)
	return overlap > 0.6
}

// mergesCohorts reports whether the first chosen sample lacks its genotypes together with some others, and the rest do so elsewhere.
func (p *panel) mergesCohorts() bool {
	members, outsiders := 0, 0
	for column := range p.genotypes {
		if overlap, lacks := p.overlap(column); p.inFirstCohort(column) {
			members++
		} else if overlap < 0.1 && lacks > 0 {
			outsiders++
		}
	}
	return members > 1 && outsiders > 0 && p.oftenUncalled(&p.chosen[0]) && !p.losesRuns()
}

// mayBeCut reports whether the missing genotypes look like the variants of samples that are no longer in the file.
func (p *panel) mayBeCut(h history) bool {
	first := &p.chosen[0]
	switch {
	case !p.oftenUncalled(first) || p.losesRuns():
		return false
	case len(p.genotypes) > 1:
		return 10*p.whollyUncalled > p.records && 3*p.whollyUncalled > 2*first.all[uncalled]
	}
	// A file of one sample's own variants has no 0/0 either, so that alone is no sign.
	return first.all[uncalled] > 20*first.all[allReference] && (h.merged || h.subset || 2*first.all[uncalled] > p.records)
}

// checkMerged marks the samples that were called apart, and refuses to compare them.
func (s *Survey) checkMerged() error {
	p, reader := &s.panel, s.readers[0]
	if reader.trusts(doubt.Merged) || p.records == 0 {
		return nil
	}
	describe := func(i int) (name string, percent int) {
		return textio.Printable(s.samples[i].name), 100 * p.chosen[i].all[uncalled] / p.records
	}
	cut := p.mayBeCut(reader.history)
	if cut && !reader.history.merged && !reader.trusts(doubt.Unrecorded) {
		name, percent := describe(0)
		return doubt.Merged.Errorf("%s has no genotype at %d%% of the SNPs, mostly where no other sample has one. If those are the variants of "+
			"samples that were taken out of the file, give --trust unrecorded. If they are lost genotypes, the file can be read as it is",
			name, percent)
	}
	cohorts := cut || p.mergesCohorts()
	for i := range s.samples {
		s.samples[i].CalledApart = cohorts || len(p.genotypes) > 1 && p.calledAlone(&p.chosen[i])
	}
	first := slices.IndexFunc(s.samples, func(who sample) bool { return who.CalledApart })
	if first < 0 || !slices.ContainsFunc(s.samples[1:], func(who sample) bool { return !cohorts || !p.inFirstCohort(who.column) }) {
		return nil
	}
	name, percent := describe(first)
	return doubt.Merged.Errorf("%s has no genotype at %d%% of the SNPs, in place of 0/0, as when samples are called apart and merged, "+
		"so the differences between samples would be lost: "+
		"call them jointly, or give the files from before the merge, and each one's callable regions with --include SAMPLE=BED", name, percent)
}
