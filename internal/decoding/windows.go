package decoding

import (
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// part is the share of a block in one window.
type part struct {
	// window counts windows from position 0.
	window int64
	// first is the number of called sites in the block before the part.
	first             int64
	called, different int64
}

// cutter walks a block through the windows. Its positions count sites, which may be bins.
type cutter struct {
	size      int64
	position  int64
	windowEnd int64
	open      part
	use       func(part)
	// dropped holds each run of dropped columns that lies ahead.
	dropped []region.Interval
	// plainEnd is the next end of a window or start of dropped columns.
	plainEnd int64
}

// newCutter stands at the start of a block.
func newCutter(block *align.Block, dropped []region.Interval) cutter {
	first, _ := block.SiteRange()
	return cutter{position: first, dropped: dropped}
}

// eachPart calls use for each window, of so many sites, in which the block has called sites.
func (b Block) eachPart(size int64, use func(part)) {
	c := newCutter(b.Block, b.Dropped)
	c.size, c.use = size, use
	for gap := range b.Gaps() {
		switch {
		case gap.Missing > 0:
			c.addCalled(gap.Same)
			c.skip(gap.Missing)
		case c.position+gap.Same < c.plainEnd:
			c.position += gap.Same + 1
			c.open.called += gap.Same + 1
			c.open.different++
		default:
			c.addCalled(gap.Same + 1)
			c.open.different++
		}
	}
	c.addCalled(b.Tail())
	c.close()
}

// passDropped steps over dropped columns at the position, and says where the next begin.
func (c *cutter) passDropped() int64 {
	for ; len(c.dropped) > 0; c.dropped = c.dropped[1:] {
		if c.dropped[0].Start > c.position {
			return c.dropped[0].Start
		}
		c.position = c.dropped[0].End
	}
	return math.MaxInt64
}

func (c *cutter) skip(sites int64) {
	for sites > 0 {
		limit := c.passDropped()
		fits := min(sites, limit-c.position)
		c.position, sites = c.position+fits, sites-fits
	}
}

func (c *cutter) addCalled(sites int64) {
	for sites > 0 {
		if c.position >= c.plainEnd {
			limit := c.passDropped()
			if c.position >= c.windowEnd {
				c.close()
				c.open.window = c.position / c.size
				c.windowEnd = (c.open.window + 1) * c.size
			}
			c.plainEnd = min(limit, c.windowEnd)
		}
		fits := min(sites, c.plainEnd-c.position)
		c.position += fits
		c.open.called += fits
		sites -= fits
	}
}

func (c *cutter) close() {
	if c.open.called > 0 {
		c.use(c.open)
		c.open = part{first: c.open.first + c.open.called}
	}
}
