package vcf

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/region"
	"github.com/coalswarm/coalswarm/internal/textio"
)

// mostHidden is how many records the end of a contig may lack. Recent
// coalescence hides this many from one pair at about one end in a thousand.
const mostHidden = 1000

// coverage gathers the signs that a file of variants is not all there: it was
// cut short, or made for only a part of a contig.
type coverage struct {
	records, span int64 // span adds up the bases from each contig's first record to its last
	ends          []contigEnd
}

// contigEnd is what comes before a contig's first record, or after its last.
type contigEnd struct {
	contig string
	region.Interval
	kept int64
}

// addContig takes the positions of a contig's first and last records.
func (c *coverage) addContig(contig string, plan region.Plan, first, last, length int64) {
	c.span += last - first + 1
	for _, bare := range []region.Interval{{End: first - 1}, {Start: last, End: length}} {
		if kept := plan.CountKept(bare); kept > mostHidden {
			c.ends = append(c.ends, contigEnd{contig, bare, kept})
		}
	}
}

// checkCoverage notes the ends that are too long for the file's density of records.
func (s *scanner) checkCoverage() {
	c := &s.coverage
	if c.records < enoughRecords {
		return
	}
	var places []string
	for _, end := range c.ends {
		if float64(end.kept)*float64(c.records) > mostHidden*float64(c.span) {
			s.Uncovered += end.kept
			places = append(places, fmt.Sprintf("%s:%d-%d", end.contig, end.Start+1, end.End))
		}
	}
	if len(places) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("there is a record every %d bases, but none in %s, whose unmasked sites count as identical",
			max(c.span/c.records, 1), textio.List(places)))
	}
}

// CheckCovered takes the sum of some readers' Uncovered, and refuses it above 1% of the called sites.
func CheckCovered(uncovered, called int64) error {
	const most = 0.01
	if float64(uncovered) > most*float64(called) {
		return fmt.Errorf("%d of the %d called sites lie far beyond the first or last VCF record of their contig: the file is cut short, or holds only a part. "+
			"Choose what it covers with --region or --include or, if it is whole, say so with --format %s", uncovered, called, VariantsOnlyName)
	}
	return nil
}

// checkMerged refuses samples that were called apart and then merged. Each has
// no genotype at the others' own variants, which are most of their differences.
func (s *scanner) checkMerged() error {
	const fewest = 20
	if len(s.samples) < 2 || slices.ContainsFunc(s.samples, func(who sample) bool { return who.matching > 0 }) {
		return nil
	}
	for _, who := range s.samples {
		if who.uncalled >= max(fewest, s.coverage.records/fewest) {
			return fmt.Errorf("%s has no genotype in %d of %d records, and no chosen sample is ever 0/0, so the differences between samples would be lost: "+
				"call them jointly, or merge them with bcftools merge --missing-to-ref and give each one's callable regions with --include",
				textio.Printable(who.name), who.uncalled, s.coverage.records)
		}
	}
	return nil
}
