package align

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// vcfGroup is the files that each hold some contigs of the same samples.
type vcfGroup struct {
	survey *vcf.Survey
	first  *source
	// pairs has the parts of each pair.
	pairs   [][]*part
	numbers map[trackKey]int
}

func (j *joiner) groupVCFs() (groups []*vcfGroup) {
	groupOf := map[*source]*vcfGroup{}
	for _, p := range j.parts {
		if p.file.survey == nil {
			continue
		}
		if groupOf[p.file] == nil {
			i := slices.IndexFunc(groups, func(g *vcfGroup) bool { return g.survey == p.file.survey || g.survey.Join(p.file.survey) })
			if i < 0 {
				i = len(groups)
				groups = append(groups, &vcfGroup{survey: p.file.survey, first: p.file, numbers: map[trackKey]int{}})
			}
			groupOf[p.file] = groups[i]
		}
		g := groupOf[p.file]
		if _, known := g.numbers[p.key]; !known {
			g.numbers[p.key] = len(g.pairs)
			g.pairs = append(g.pairs, nil)
		}
		g.pairs[g.numbers[p.key]] = append(g.pairs[g.numbers[p.key]], p)
	}
	return groups
}

// completeVCFs judges the VCFs of each genome together, and settles what their records leave unsaid.
func (j *joiner) completeVCFs() error {
	for _, g := range j.groupVCFs() {
		verdict, err := g.survey.Judge()
		if err != nil {
			return fmt.Errorf("%s: %w", g.first.input.Path, err)
		}
		j.data.uncovered += verdict.Uncovered
		for _, err := range verdict.Doubts {
			j.doubt(g.first, err)
		}
		covered := j.listBare(verdict.Bare)
		for _, parts := range g.pairs {
			for _, p := range parts {
				p.samples = [2]*vcf.Findings{verdict.Findings[p.Individuals[0]], verdict.Findings[p.Individuals[1]]}
			}
			if err := j.addInvariant(parts[len(parts)-1], covered); err != nil {
				return fmt.Errorf("%s: %w", g.first.input.Path, err)
			}
			j.maskUnseen(parts)
		}
	}
	return nil
}

// listBare tells the user of the callable contigs without a record, and gives those that are data.
func (j *joiner) listBare(bare []vcf.Bare) (covered []vcf.Bare) {
	for _, contig := range bare {
		if contig.Covered {
			covered = append(covered, contig)
		} else {
			j.leaveOut(LeftOut{contig.Name, "callable, but not covered by the VCF"})
		}
	}
	if len(covered) > 0 {
		j.data.Warnings = append(j.data.Warnings, vcf.DescribeCovered(covered))
	}
	return covered
}

func (j *joiner) addInvariant(p *part, contigs []vcf.Bare) (err error) {
	t := &trackBuilder{pair: pair{populations: p.Populations}, track: p.Track}
	selection := j.selection.ForAll(p.Individuals[:]...)
	for _, contig := range contigs {
		t.startContig(contig.Name, p.file.input.Path, 0, newLayout(selection.Plan(contig.Name), j.BlockSize, 0))
		if selection.LeftOut(contig.Name) == "" {
			t.add(Same, contig.End)
		} else {
			t.mask(NotIncluded, contig.End)
		}
	}
	p.Track, err = t.finish()
	return err
}
