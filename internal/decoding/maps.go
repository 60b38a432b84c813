package decoding

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// siteFinder finds the called sites of a real block among those of its mapped chain.
type siteFinder struct {
	coordinates  align.Coordinates
	real, mapped []calledRun
}

// calledRun is some adjacent called sites. It has a position on the contig, and so many of its block's lie before it.
type calledRun struct{ position, before, length int64 }

func newSiteFinder(block Block) *siteFinder {
	return &siteFinder{*block.Coordinates, calledRuns(block.Block, block.Dropped), calledRuns(block.Chain, nil)}
}

// calledRuns lists those of a block, which masked sites and the contig's dropped columns part.
func calledRuns(block *align.Block, dropped []region.Interval) (runs []calledRun) {
	c := newCutter(block, dropped)
	var before int64
	for symbol, n := range block.Runs() {
		if symbol == align.Missing {
			c.skip(n)
			continue
		}
		for n > 0 {
			limit := c.passDropped()
			fits := min(n, limit-c.position)
			if last := len(runs) - 1; last < 0 || runs[last].position+runs[last].length < c.position {
				runs = append(runs, calledRun{position: c.position, before: before})
			}
			runs[len(runs)-1].length += fits
			c.position, before, n = c.position+fits, before+fits, n-fits
		}
	}
	return runs
}

// renumber changes sites in place. They must never go back. One that the map
// has squeezed out takes the place of the last called site before it.
func (f *siteFinder) renumber(sites []int64) {
	for i, site := range sites {
		for len(f.real) > 1 && f.real[1].before <= site {
			f.real = f.real[1:]
		}
		position := f.coordinates.Mapped(f.real[0].position + site - f.real[0].before)
		for len(f.mapped) > 1 && f.mapped[1].position <= position {
			f.mapped = f.mapped[1:]
		}
		run := f.mapped[0]
		sites[i] = run.before + min(max(position-run.position, 0), run.length-1)
	}
}
