package vcf

import (
	"cmp"
	"maps"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
)

// Survey is what scans gather beside the calls, to judge whether the records can be a
// whole genome's. A genome may come in many files, which are judged together.
type Survey struct {
	readers  []*Reader
	samples  []sample // the chosen ones, in the order of their columns
	coverage coverage
	spacing  spacing
	panel    panel
	linkage  linkage
	// groups is set by a joint scan.
	groups []*fileGroup
}

// Verdict is the outcome of a survey.
type Verdict struct {
	// Findings has each chosen sample by name.
	Findings map[string]*Findings
	// Doubts say why the records cannot be the variants of a whole genome.
	Doubts []error
	// Bare lists the callable contigs on which files of variants have no record.
	Bare []Bare
	// Uncovered counts the unmasked sites at the ends of contigs that files of
	// variants probably stop short of. Scan yields them as identical all the same.
	Uncovered int64
}

// Join takes in the survey of another file, if that is of the same kind and chosen samples.
func (s *Survey) Join(other *Survey) bool {
	own, their := s.readers[0], other.readers[0]
	numbers := make(map[string]int, len(s.samples))
	for i := range s.samples {
		numbers[s.samples[i].name] = i
	}
	matches := make([]int, len(other.samples))
	for i := range other.samples {
		match, known := numbers[other.samples[i].name]
		if !known {
			return false
		}
		matches[i] = match
	}
	if own.Kind != their.Kind || len(s.samples) != len(matches) {
		return false
	}
	for i, match := range matches {
		s.samples[match].add(&other.samples[i])
	}
	s.readers = append(s.readers, other.readers...)
	s.coverage.add(&other.coverage)
	s.spacing.add(&other.spacing)
	if slices.Equal(own.Samples, their.Samples) {
		s.panel.add(&other.panel)
		s.linkage.add(&other.linkage)
	}
	return true
}

func (who *sample) add(other *sample) {
	for dosage := range who.written {
		for phased := range who.written[dosage] {
			addEach(who.written[dosage][phased][:], other.written[dosage][phased][:])
		}
	}
	maps.Copy(who.Heterozygotes, other.Heterozygotes)
}

// Judge follows the last Join. Its error means that even the counts of sites are wrong.
func (s *Survey) Judge() (*Verdict, error) {
	v := &Verdict{Findings: map[string]*Findings{}, Uncovered: s.coverage.uncovered}
	unlisted, inbredPanel := s.panel.unlisted(), s.panel.firstIsInbred()
	for i := range s.samples {
		who := &s.samples[i]
		who.OneSidedPhase = who.hasOneSidedPhase()
		who.Homozygous = who.isHomozygous()
		who.InbredLine = who.Homozygous && s.linkage.showsHaplotypes(i)
		who.Inbred = who.Homozygous || inbredPanel && who.heterozygous() <= 2*s.samples[0].heterozygous()
		who.Unlisted = unlisted[i]
		v.Findings[who.name] = &who.Findings
	}
	reader := s.readers[0]
	note := func(check doubt.Check, err error) {
		if err != nil && !reader.trusts(check) {
			v.Doubts = append(v.Doubts, err)
		}
	}
	note(doubt.Singletons, s.panel.checkSingletons())
	if reader.Kind == VariantsOnly {
		v.Bare = s.listBare()
	}
	if s.groups != nil {
		return v, s.judgeGroups(v)
	}
	if reader.Kind == AllSites {
		return v, nil
	}
	note(doubt.Spacing, cmp.Or(s.spacing.check(), s.coverage.checkOnePerContig(v.Bare)))
	return v, s.checkMerged()
}

// endSurvey hands the reader what the scan gathered.
func (s *scanner) endSurvey() {
	survey := s.survey // a copy lets the scanner go
	survey.readers, survey.samples = []*Reader{s.Reader}, s.samples
	if s.Kind == VariantsOnly && s.opts.Kind == 0 && !s.trusts(doubt.Complete) {
		if warning := survey.coverage.checkEnds(); warning != "" {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	s.Survey, s.text, s.binary = &survey, nil, nil
}

// surveySNP passes a record to the tallies that want it.
func (s *scanner) surveySNP(rec *record) {
	panel, linkage := &s.survey.panel, &s.survey.linkage
	panel.follow(len(rec.listed) > 0 && rec.listed[0] == 0 && rec.genotypes[0].uncalled)
	tallied, linked := panel.toSkip < 0, !linkage.done && rec.substitutes && linkage.wants(s.samples)
	if !tallied && !linked {
		return
	}
	if b := s.row.binary; b != nil {
		b.readZygosities(panel.genotypes)
	} else {
		readZygosities(s.row.text, panel.genotypes)
	}
	if tallied {
		panel.tally()
	}
	if linked {
		linkage.addSite(rec.start, panel.genotypes, s.samples)
	}
}
