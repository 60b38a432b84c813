package fit

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/replica"
)

const (
	// A region is long enough to be nearly independent of its neighbours. The
	// first and last block of a contig are short, so a little under 1 Mbp will do.
	leastRegionBases = 900_000
	mostRegions      = 200
)

// regions cuts the genome into long stretches, each with all its pairs.
type regions struct {
	layout *replica.Layout
	count  int
	// places and blocks hold the region of each of the layout's places and blocks.
	places, blocks grouping
}

func newRegions(data *align.Dataset) regions {
	r := regions{layout: replica.NewLayout(data)}
	var total int64
	for _, bases := range r.layout.Bases {
		total += bases
	}
	length := max(leastRegionBases, total/mostRegions)
	var filled int64
	for _, bases := range r.layout.Bases {
		if r.count == 0 || filled >= length {
			r.count++
			filled = 0
		}
		r.places.of = append(r.places.of, r.count-1)
		filled += bases
	}
	for _, place := range r.layout.Place {
		r.blocks.of = append(r.blocks.of, r.places.of[place])
	}
	r.places.count, r.blocks.count = r.count, r.count
	return r
}

// fewRegions reports whether the data are too short to show the variance of their own score.
func (p *problem) fewRegions() bool { return p.regions().count < p.thresholds.leastRegions.count() }
