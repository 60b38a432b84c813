package observed

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/region"
	"github.com/coalswarm/coalswarm/internal/textio"
)

// mostExpected is how many variants a contig may be expected to hold, and still have none by chance.
const mostExpected = 50

// addUnrecorded adds the callable contigs on which a VCF of variants has no
// record. Short loci often have no variant, in simulations too, and leaving them
// out would inflate diversity. A long one shows that the files cover only a part
// of the genome, and then none is added.
func (c *collector) addUnrecorded() error {
	selection := cmp.Or(c.VCF.Selection, &region.Selection{})
	_, bases := c.Design.Size()
	perBase := float64(c.sites+1) / float64(bases)
	var contigs [][]region.Interval
	for _, name := range c.unrecordedNames(selection) {
		runs, callable := keptRuns(selection.Plan(name), c.lengths.Of(name))
		if float64(callable)*perBase > mostExpected {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s has no record and is too long to lack variants by chance, "+
				"so contigs without records are left out; if some are loci that do not vary, name just the loci with --include", textio.Printable(name)))
			return nil
		}
		if callable > 0 {
			contigs = append(contigs, runs)
		}
	}
	for _, runs := range contigs {
		w := vcfWalker{collector: c}
		for _, run := range runs {
			if err := w.cover(run.Start, run.End); err != nil {
				return err
			}
		}
		if err := w.flush(); err != nil {
			return err
		}
	}
	if len(contigs) > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%d callable contig(s) have no record, and count as having no variants", len(contigs)))
	}
	return nil
}

// unrecordedNames are those that a header or a mask gives, in lower case and in order.
func (c *collector) unrecordedNames(selection *region.Selection) []string {
	names := slices.Collect(maps.Keys(c.lengths))
	for _, set := range selection.Include {
		for _, name := range set.Contigs {
			names = append(names, strings.ToLower(name))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.seen[name] || selection.LeftOut(name) != "" })
}

// keptRuns lists the stretches of a contig that no mask removes. Its length is 0 if unknown.
func keptRuns(plan region.Plan, length int64) (runs []region.Interval, bases int64) {
	end := min(cmp.Or(length, plan.IncludedEnd), plan.Window.End)
	for start := plan.Window.Start; start < end; {
		zone, next := plan.At(start)
		if next = min(next, end); zone == region.Kept {
			runs, bases = append(runs, region.Interval{Start: start, End: next}), bases+next-start
		}
		start = next
	}
	return runs, bases
}
