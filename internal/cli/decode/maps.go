package decode

import (
	"sync"

	"github.com/coalswarm/coalswarm/align"
)

// atlas gives the change of coordinates that maps make. It is safe for concurrent use.
// Contigs are decoded in order, so it keeps only the last.
type atlas struct {
	data *align.Dataset

	mutex       sync.Mutex
	contig      *string
	coordinates align.Coordinates
}

func (a *atlas) of(contig string) align.Coordinates {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.contig == nil || *a.contig != contig {
		a.contig, a.coordinates = &contig, a.data.Coordinates(contig)
	}
	return a.coordinates
}

// siteFinder finds the called sites of a real block among those of its mapped chain.
type siteFinder struct {
	coordinates  align.Coordinates
	real, mapped []calledRun
}

// calledRun is some adjacent called sites. It has a position on the contig, and so many of its block's lie before it.
type calledRun struct{ position, before, length int64 }

func newSiteFinder(block placed, coordinates align.Coordinates) *siteFinder {
	return &siteFinder{coordinates, calledRuns(block.Block, block.contig), calledRuns(block.chain, &align.Contig{})}
}

// calledRuns lists those of a block, which masked sites and the contig's dropped columns part.
func calledRuns(block *align.Block, contig *align.Contig) (runs []calledRun) {
	c := newCutter(block, contig)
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
