package sim

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// skippedWindows is the shortest masked run, in linkage windows, across which a replica starts its genealogy
// afresh. The coalescence times of a pair on its two sides have a correlation of under 2%.
const skippedWindows = 4

// segments lists the parts of some sites that are to be simulated: all but the long runs that every template of a group masks.
func (r *replicator) segments(g *group, templates []align.Block, sites region.Interval) ([]region.Interval, error) {
	bin, whole := templates[0].BasesPerSite(), []region.Interval{sites}
	if !r.recombines() || templates[g.templates[0]].Counts().Missing == 0 {
		return whole, nil
	}
	plan, err := r.planFor(float64((sites.End-sites.Start)*bin), alwaysWindow)
	if err != nil {
		return nil, err
	}
	shortest := skippedWindows * plan.window / float64(bin)
	skipped := whole
	for _, i := range g.templates {
		if float64(templates[i].Counts().Missing) < shortest {
			return whole, nil
		}
		r.called = AppendCalled(r.called[:0], &templates[i])
		skipped = without(skipped, r.called, shortest)
		if skipped == nil {
			return whole, nil
		}
	}
	return without(whole, skipped, 1), nil
}

// without lists what is left of some intervals once others are taken out, if it has at least some length. Both lists are in order.
func without(intervals, others []region.Interval, shortest float64) (left []region.Interval) {
	keep := func(start, end int64) {
		if float64(end-start) >= max(shortest, 1) {
			left = append(left, region.Interval{Start: start, End: end})
		}
	}
	for _, own := range intervals {
		for ; len(others) > 0 && others[0].Start < own.End; others = others[1:] {
			keep(own.Start, others[0].Start)
			own.Start = max(own.Start, others[0].End)
			if own.Start > own.End {
				break
			}
		}
		keep(own.Start, own.End)
	}
	return left
}
