package vcf

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	// mostHidden is how many records the end of a contig may lack. Recent
	// coalescence hides this many from one pair at about one end in a thousand.
	mostHidden = 1000
	// mostExpected is how many records one of a few contigs may be expected to hold, and still have none by chance.
	mostExpected = 50
)

// coverage gathers the signs of what some files of variants cover. They may be
// cut short, made for a part of a contig, or silent about a contig that does not vary.
type coverage struct {
	uncovered     int64
	records, span int64 // span adds up the bases from each contig's first record to its last
	ends          []contigEnd
	onContig      int64 // the unmasked records of the open contig
	scanned       []scannedContig
}

// scannedContig counts what the masks leave of a contig with records.
type scannedContig struct{ sites, records int64 }

// contigEnd is what comes before a contig's first record, or after its last.
type contigEnd struct {
	contig string
	region.Interval
	kept int64
}

// addEnds takes the positions of a contig's first and last records.
func (c *coverage) addEnds(contig string, plan region.Plan, first, last, length int64) {
	c.span += last - first + 1
	for _, bare := range []region.Interval{{End: first - 1}, {Start: last, End: length}} {
		if kept := plan.CountKept(bare); kept > mostHidden {
			c.ends = append(c.ends, contigEnd{contig, bare, kept})
		}
	}
}

func (c *coverage) endContig(sites int64) {
	c.scanned = append(c.scanned, scannedContig{sites, c.onContig})
	c.onContig = 0
}

// density is the records for each unmasked site.
func (c *coverage) density() float64 {
	// A contig's first record is no evidence, since the contig was chosen for having one.
	sites, records := int64(1), int64(1)
	for _, contig := range c.scanned {
		sites += contig.sites
		records += max(contig.records-1, 0)
	}
	return float64(records) / float64(sites)
}

// checkEnds counts the ends that are too long for the file's density of records, and names them in a warning.
func (c *coverage) checkEnds() (warning string) {
	if c.records < enoughRecords {
		return ""
	}
	var places []string
	for _, end := range c.ends {
		if float64(end.kept)*float64(c.records) > mostHidden*float64(c.span) {
			c.uncovered += end.kept
			places = append(places, fmt.Sprintf("%s:%d-%d", end.contig, end.Start+1, end.End))
		}
	}
	if len(places) == 0 {
		return ""
	}
	return fmt.Sprintf("there is a record every %d bases, but none in %s, whose unmasked sites count as identical; "+
		"if the file does not cover them, leave them out with --region or --include",
		max(c.span/c.records, 1), textio.List(places))
}

func (c *coverage) add(file *coverage) {
	c.uncovered += file.uncovered
	c.scanned = append(c.scanned, file.scanned...)
}

// CheckCovered takes the sum of some files' Uncovered, and refuses it above 1% of the called sites.
func CheckCovered(uncovered, called int64) error {
	const most = 0.01
	if float64(uncovered) > most*float64(called) {
		return doubt.Complete.Errorf("%d of the %d called sites lie far beyond the first or last VCF record of their contig: "+
			"the file is cut short, or holds only a part. Choose what it covers with --region or --include", uncovered, called)
	}
	return nil
}
