package vcf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// jointSurvey gathers what only the samples together can show. Each group of files has its own survey for the rest.
type jointSurvey struct {
	Survey
	kept int64 // the open contig's unmasked sites so far
	// unrecorded has, for each sample, the contig with the most callable sites on which only others have records.
	unrecorded []contigEnd
}

func newJointSurvey(names []string) (s jointSurvey) {
	for column, name := range names {
		s.samples = append(s.samples, sample{column: column, name: name})
	}
	s.panel, s.unrecorded = newPanel(len(names), s.samples), make([]contigEnd, len(names))
	return s
}

func (s *jointScanner) surveyStretch() {
	out, survey := &s.stretch, &s.survey
	if out.Zone != region.Kept {
		return
	}
	survey.kept += out.End - out.Start
	if !out.SNP {
		return
	}
	survey.coverage.onContig++
	panel := &survey.panel
	panel.follow(false)
	if panel.toSkip >= 0 && survey.linkage.done {
		return
	}
	for i := range s.people {
		dosage := out.Written[s.people[i].slots[0]]
		panel.genotypes[i] = zygosityOf(dosage)
		if dosage != Unknown {
			survey.samples[i].written[dosage][0][0]++
		}
	}
	if panel.toSkip < 0 {
		panel.tally()
	}
	if !survey.linkage.done && survey.linkage.wants(survey.samples) {
		survey.linkage.addSite(out.Start, panel.genotypes, survey.samples)
	}
}

func (s *jointScanner) endContig() {
	contig, survey := s.stretch.Contig, &s.survey
	survey.coverage.endContig(survey.kept)
	survey.kept = 0
	for i, who := range s.people {
		if who.lane != nil || s.Kind != VariantsOnly {
			continue
		}
		if own := s.masks.ForAll(who.name); own.LeftOut(contig) == "" {
			plan := own.Plan(contig)
			if kept := plan.CountKept(region.Interval{End: s.stretch.Start}); kept > survey.unrecorded[i].kept {
				survey.unrecorded[i] = contigEnd{contig: contig, kept: kept}
			}
		}
	}
}

// endSurvey hands the reader what the scan gathered.
func (s *jointScanner) endSurvey() error {
	survey := s.survey.Survey
	survey.readers, survey.groups = []*Reader{s.Reader}, s.groups
	numbers := map[string]int{}
	for i := range survey.samples {
		who := &survey.samples[i]
		numbers[who.name] = i
		*who = sample{column: i, name: who.name, Findings: Findings{Heterozygotes: map[string][]hemizygous.Bin{}}}
	}
	met := map[string]bool{}
	for _, group := range s.groups {
		for i := range group.survey.samples {
			own := &group.survey.samples[i]
			survey.samples[numbers[own.name]].add(own)
			if err := s.checkRecorded(group, own.name, s.survey.unrecorded[numbers[own.name]]); err != nil {
				return err
			}
		}
		for _, reader := range group.survey.readers {
			for _, contig := range reader.Contigs {
				if key := strings.ToLower(contig); !met[key] {
					met[key], s.Contigs = true, append(s.Contigs, contig)
				}
			}
		}
	}
	s.warnOfUnmasked()
	s.Survey = &survey
	return nil
}

// checkRecorded refuses a sample whose lack of records on a contig cannot be chance.
func (s *jointScanner) checkRecorded(group *fileGroup, name string, lacking contigEnd) error {
	if lacking.kept == 0 || s.trusts(doubt.Complete) {
		return nil
	}
	limit := float64(mostHidden)
	if !slices.ContainsFunc(group.survey.readers, func(r *Reader) bool { return len(r.Contigs) > 1 }) {
		limit = mostExpected // each contig has a file, and one is easily forgotten
	}
	expected := group.survey.coverage.density() * float64(lacking.kept)
	if expected <= limit {
		return nil
	}
	return doubt.Complete.Errorf("%s has no record on %s, where it should have about %.0f, and would match the reference throughout: "+
		"add its file for that contig, or choose the others with --region", textio.Printable(name), textio.Printable(lacking.contig), expected)
}

// warnOfUnmasked names the first sample whose own mask lacks some contigs on which it has records, and others are called.
func (s *jointScanner) warnOfUnmasked() {
	for _, group := range s.groups {
		for _, name := range group.samples {
			if !s.masks.HasOwnMask(name) {
				continue
			}
			var contigs []string
			for _, reader := range group.survey.readers {
				for _, contig := range reader.Contigs {
					if s.done[strings.ToLower(contig)] && len(s.masks.OwnIntervals(name, contig)) == 0 {
						contigs = append(contigs, contig)
					}
				}
			}
			if contigs != nil {
				s.Warnings = append(s.Warnings, fmt.Sprintf("the mask of %s has nothing on %s, so it is missing there; "+
					"if it was called there, add that part of its mask", textio.Printable(name), textio.List(contigs)))
				return
			}
		}
	}
}

// judgeGroups judges the files of each sample as if they were alone.
func (s *Survey) judgeGroups(v *Verdict) error {
	for _, group := range s.groups {
		own, err := group.survey.Judge()
		if err != nil {
			return group.lanes[0].blame(err)
		}
		for name, findings := range own.Findings {
			v.Findings[name].Unlisted, v.Findings[name].CalledApart = findings.Unlisted, findings.CalledApart
		}
		v.Uncovered = max(v.Uncovered, own.Uncovered)
		if len(v.Doubts) == 0 && len(own.Doubts) > 0 {
			v.Doubts = append(v.Doubts, group.lanes[0].blame(own.Doubts[0]))
		}
	}
	return nil
}
