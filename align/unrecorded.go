package align

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// variantsByPair groups the parts that come from files of variants, which may each hold some contigs of a pair.
func (j *joiner) variantsByPair() (groups [][]*part) {
	type pairKey struct {
		trackKey
		haplotypes [2]string
	}
	numbers := map[pairKey]int{}
	for _, p := range j.parts {
		if p.file.coverage == nil {
			continue
		}
		key := pairKey{p.key, p.Haplotypes}
		if _, known := numbers[key]; !known {
			numbers[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[numbers[key]] = append(groups[numbers[key]], p)
	}
	return groups
}

// addUnrecorded adds the callable contigs that have no record only by chance, and lists the others.
func (j *joiner) addUnrecorded() error {
	byFirstFile := map[*source][]vcf.Bare{} // pairs that share one file share all
	for _, group := range j.variantsByPair() {
		bare, known := byFirstFile[group[0].file]
		if !known {
			bare = j.judgeCoverage(group)
			byFirstFile[group[0].file] = bare
		}
		last := group[len(group)-1]
		t := &trackBuilder{pair: pair{populations: last.Populations}, track: last.Track}
		for _, contig := range bare {
			if !contig.Covered {
				j.leaveOut(LeftOut{contig.Name, "callable, but not covered by the VCF"})
				continue
			}
			t.startContig(contig.Name, last.file.input.Path, 0, newLayout(j.selection.Plan(contig.Name), j.BlockSize, 0))
			t.add(Same, contig.End)
		}
		var err error
		if last.Track, err = t.finish(); err != nil {
			return fmt.Errorf("%s: %w", last.file.input.Path, err)
		}
	}
	return nil
}

func (j *joiner) judgeCoverage(group []*part) []vcf.Bare {
	var coverage vcf.Coverage
	for _, p := range group {
		coverage.Add(p.file.coverage)
	}
	j.data.uncovered += coverage.Uncovered
	bare, err := coverage.Unrecorded()
	if err != nil {
		j.doubt(group[0].file, err)
	}
	return bare
}
