package observed

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// addUnrecorded adds the callable contigs that lack variants by chance, as loci do in simulations too.
func (c *collector) addUnrecorded() error {
	bare, err := c.coverage.Unrecorded()
	if err != nil {
		return err
	}
	var uncovered []string
	for _, contig := range bare {
		if !contig.Covered {
			uncovered = append(uncovered, contig.Name)
			continue
		}
		if err := c.addInvariant(c.VCF.Selection.Plan(contig.Name), contig.End); err != nil {
			return err
		}
	}
	if added := len(bare) - len(uncovered); added > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%d callable contig(s) have no record, and count as having no variants", added))
	}
	if len(uncovered) > 0 {
		c.Warnings = append(c.Warnings, "these contigs are left out, as chance cannot explain that they have no record: "+textio.List(uncovered))
	}
	return nil
}

// addInvariant adds the stretches of a contig that no mask removes.
func (c *collector) addInvariant(plan region.Plan, end int64) error {
	w := vcfWalker{collector: c}
	end = min(end, plan.Window.End)
	for start := plan.Window.Start; start < end; {
		zone, next := plan.At(start)
		next = min(next, end)
		if zone == region.Kept {
			if err := w.cover(start, next); err != nil {
				return err
			}
		}
		start = next
	}
	return w.flush()
}
