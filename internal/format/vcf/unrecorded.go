package vcf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Bare is a callable contig on which files of variants have no record.
type Bare struct {
	Name string
	// End is the contig's length or, if that is unknown, where the include masks end.
	End int64
	// Covered means that it lacks variants by chance, and so is data.
	Covered bool
}

// DescribeCovered tells a user of some contigs that are Covered, of which there must be one.
func DescribeCovered(covered []Bare) string {
	return fmt.Sprintf("%d short callable contig(s), such as %s, have no VCF record and count as having no variants",
		len(covered), textio.Printable(covered[0].Name))
}

// listedContig is a callable contig, with or without records.
type listedContig struct {
	Bare
	sites    int64
	recorded bool
	expected float64 // records
}

// listBare lists the callable contigs that a mask, a header or a table of lengths
// names, and that have no record. Leaving all of them out would inflate diversity,
// since short contigs often have no variant. A long one was not called at all.
func (s *Survey) listBare() (bare []Bare) {
	c := &s.coverage
	perSite := c.density()
	listed := s.listCallable()
	for i := range listed {
		listed[i].expected = perSite * float64(listed[i].sites)
	}
	limit := c.longestByChance(listed, perSite)
	short := make([]*listedContig, 0, len(listed))
	for i := range listed {
		if listed[i].expected <= limit {
			listed[i].Covered = true
			short = append(short, &listed[i])
		}
	}
	if len(listed)-len(short) > 2*len(c.scanned) && !slices.ContainsFunc(short, func(contig *listedContig) bool { return contig.recorded }) {
		// The files hold a few chromosomes of many, and no sign that anything smaller was called.
		for _, contig := range short {
			contig.Covered = false
		}
	}
	// Contigs are called in batches of the list, or down to some length.
	uncoverRuns(short)
	slices.SortStableFunc(short, func(a, b *listedContig) int { return cmp.Compare(a.sites, b.sites) })
	uncoverRuns(short)

	for _, contig := range listed {
		if !contig.recorded {
			bare = append(bare, contig.Bare)
		}
	}
	return bare
}

// longestByChance is the most records that a contig may be expected to hold, and have none. Recent
// ancestry that leaves some sizeable contigs without a record leaves about as many with very few.
func (c *coverage) longestByChance(listed []listedContig, perSite float64) float64 {
	const sizeable, emptyPerPoor = 10, 5
	poor, empty := 0, 0
	for _, contig := range c.scanned {
		if sizeable*float64(contig.records) <= perSite*float64(contig.sites) && contig.records > 0 {
			poor++
		}
	}
	for _, contig := range listed {
		if !contig.recorded && sizeable <= contig.expected && contig.expected <= mostHidden {
			empty++
		}
	}
	if empty > emptyPerPoor*poor+2 {
		return sizeable
	}
	return min(mostExpected*float64(1+poor), mostHidden)
}

// uncoverRuns finds the runs of short contigs without a record that chance cannot explain.
// A pair's contig has none with a chance of at most 1/(1 + expected). A bottleneck
// raises that, so it is scaled by how often the other contigs have a record.
func uncoverRuns(contigs []*listedContig) {
	const mostSurprise = 15 // the log of one in three million
	var recorded, shouldBe float64
	for _, contig := range contigs {
		shouldBe += contig.expected / (1 + contig.expected)
		if contig.recorded {
			recorded++
		}
	}
	for start := 0; start < len(contigs); {
		end := start
		surprise := 0.0
		others := shouldBe
		for ; end < len(contigs) && !contigs[end].recorded; end++ {
			surprise += math.Log1p(contigs[end].expected)
			others -= contigs[end].expected / (1 + contigs[end].expected)
		}
		if surprise*min((recorded+1)/(others+1), 1) > mostSurprise {
			for _, contig := range contigs[start:end] {
				contig.Covered = false
			}
		}
		start = end + 1
	}
}

// listCallable keeps the order of the mask or, without one, of the header.
// It is empty if every contig has a record, as then there is nothing to judge.
func (s *Survey) listCallable() (listed []listedContig) {
	opts := &s.readers[0].opts
	var names []string
	for _, set := range opts.Selection.Include {
		names = append(names, set.Contigs...)
	}
	type state struct{ met, done bool }
	states := make(map[string]state, len(s.readers[0].Contigs))
	for _, r := range s.readers {
		if len(opts.Selection.Include) == 0 && !slices.Equal(r.listed, names) {
			names = append(names, r.listed...)
		}
		for _, name := range r.Contigs {
			states[strings.ToLower(name)] = state{met: true}
		}
	}
	names = append(names, slices.Sorted(maps.Keys(opts.Lengths))...)
	if !slices.ContainsFunc(names, func(name string) bool { return !states[strings.ToLower(name)].met }) {
		return nil
	}
	listed = make([]listedContig, 0, len(names))
	for _, name := range names {
		key := strings.ToLower(name)
		met := states[key].met
		if states[key].done || opts.Selection.LeftOut(name) != "" {
			continue
		}
		states[key] = state{met: met, done: true}
		plan := opts.Selection.Plan(name)
		end := cmp.Or(s.lengthOf(name), plan.IncludedEnd)
		if sites := plan.CountKept(region.Interval{End: end}); sites > 0 {
			listed = append(listed, listedContig{Bare: Bare{Name: name, End: end}, sites: sites, recorded: met})
		}
	}
	return listed
}

func (s *Survey) lengthOf(contig string) int64 {
	for _, r := range s.readers {
		if length := cmp.Or(r.opts.Lengths.Of(contig), r.lengths.Of(contig)); length > 0 {
			return length
		}
	}
	return 0
}

// checkOnePerContig finds loci that were thinned to one SNP each. Of those that vary, a share
// of at least half their frequency should vary twice.
func (c *coverage) checkOnePerContig(bare []Bare) error {
	const fewestExpected, shortfall = 40, 20
	var once, more float64
	for _, contig := range c.scanned {
		if contig.records == 1 {
			once++
		} else if contig.records > 1 {
			more++
		}
	}
	invariant := 0
	for _, contig := range bare {
		if contig.Covered {
			invariant++
		}
	}
	expected := once * once / float64(2*(len(c.scanned)+invariant)+1)
	if expected < fewestExpected || shortfall*more > expected {
		return nil
	}
	return doubt.Spacing.Errorf("%.0f contigs have one record and %.0f have more: the SNPs seem to have been thinned to one a locus, "+
		"but a site without a record counts as identical. Use the calls from before the thinning", once, more)
}
