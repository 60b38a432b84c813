package fit

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/replica"
)

// regions cuts the genome into long stretches, each with all its pairs.
type regions struct {
	layout *replica.Layout
	count  int
	// places and blocks hold the region of each of the layout's places and blocks.
	places, blocks grouping
}

func newRegions(data *align.Dataset, t thresholds) regions {
	r := regions{layout: replica.NewLayout(data)}
	var total int64
	for _, bases := range r.layout.Bases {
		total += bases
	}
	length := max(int64(t.leastRegionBases.Value), total/int64(t.mostRegions.Value))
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

// shareIn is the part of the called sites that a request simulates.
func (r regions) shareIn(request replica.Request) float64 {
	var included, all int64
	for i, place := range r.layout.Place {
		called := r.layout.Blocks[i].Counts().Called()
		all += called
		if request.Includes(place) {
			included += called
		}
	}
	return float64(included) / float64(all)
}
