package fit

import (
	"fmt"

	"github.com/coalswarm/coalswarm/replica"
)

const (
	// A region is long enough to be nearly independent of its neighbours. The
	// first and last block of a contig are short, so a little under 1 Mbp will do.
	leastRegionBases = 900_000
	mostRegions      = 200
	// Fewer regions than this cannot estimate a variance.
	leastRegions = 20
)

// regions cuts the genome into long stretches, each with all its pairs.
type regions struct {
	layout *replica.Layout
	// places and blocks hold the region of each of the layout's places and blocks.
	places, blocks terms
}

func (f *fitter) newRegions() (*regions, error) {
	g := &regions{layout: replica.NewLayout(f.ordered)}
	var total, open int64
	for _, bases := range g.layout.Bases {
		total += bases
	}
	length := max(leastRegionBases, total/mostRegions)
	for _, bases := range g.layout.Bases {
		if g.places.count == 0 || open >= length {
			g.places.count, open = g.places.count+1, 0
		}
		g.places.of, open = append(g.places.of, g.places.count-1), open+bases
	}
	g.blocks.count = g.places.count
	for _, place := range g.layout.Place {
		g.blocks.of = append(g.blocks.of, g.places.of[place])
	}
	if f.Settings.Bootstrap > 0 && g.tooFew() {
		return nil, fmt.Errorf("--bootstrap needs %d regions of 1 Mbp, and the data have %d; without it the intervals come from simulation", leastRegions, g.blocks.count)
	}
	return g, nil
}

func (g *regions) tooFew() bool { return g.blocks.count < leastRegions }
