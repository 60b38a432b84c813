package decoding

import (
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// part is the share of a block in one window, or in several adjacent ones that have only identical sites.
type part struct {
	// window is the first, counted from position 0.
	window, windows int64
	// first is the number of called sites in the block before the part.
	first int64
	// called and different count the sites in each window.
	called, different int64
}

// drop takes so many windows off the front of a part.
func (p *part) drop(windows int64) {
	p.window += windows
	p.windows -= windows
	p.first += windows * p.called
}

// cutter walks a block through the windows. Its positions count sites, which may be bins.
type cutter struct {
	size      int64
	position  int64
	windowEnd int64
	open      part
	use       func(*part)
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

// eachPart calls use for the windows, of so many sites, in which the block has called sites. Use may change the part.
// Unless differences are counted they pass for identical sites, which makes the parts far fewer.
func (b Block) eachPart(size int64, countDifferences bool, use func(*part)) {
	c := newCutter(b.Block, b.Dropped)
	c.size, c.use = size, use
	switch {
	case b.Contig.Partial:
		c.addWithin(b.Block, b.Contig.Start, b.Contig.End)
	case countDifferences:
		c.addGaps(b.Block)
	default:
		c.addCalledRuns(b.Block)
	}
	c.close()
}

// addWithin is addGaps for the sites from start up to end, in a block without bins or dropped columns.
func (c *cutter) addWithin(b *align.Block, start, end int64) {
	// add reports whether the last of some called sites is within.
	add := func(sites int64) bool {
		before := min(max(start-c.position, 0), sites)
		c.position += before
		c.open.first += before
		within := min(max(end-c.position, 0), sites-before)
		c.addCalled(within)
		return within > 0 && before+within == sites
	}
	for gap := range b.Gaps() {
		if gap.Missing > 0 {
			add(gap.Same)
			c.skip(gap.Missing)
		} else if add(gap.Same + 1) {
			c.open.different++
		}
		if c.position >= end {
			return
		}
	}
	add(b.Tail())
}

func (c *cutter) addCalledRuns(b *align.Block) {
	if counts := b.Counts(); counts.Missing == 0 {
		c.addCalled(counts.Called())
		return
	}
	var called int64
	for gap := range b.Gaps() {
		if gap.Missing == 0 {
			called += gap.Same + 1
			continue
		}
		c.addCalled(called + gap.Same)
		c.skip(gap.Missing)
		called = 0
	}
	c.addCalled(called + b.Tail())
}

func (c *cutter) addGaps(b *align.Block) {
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
				sites -= c.addWholeWindows(min(sites, limit-c.position))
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

// addWholeWindows makes one part of those that some called sites fill, and says how many sites
// it took. It leaves the last site, which may be a difference.
func (c *cutter) addWholeWindows(sites int64) (taken int64) {
	if sites <= c.size || c.position != c.open.window*c.size {
		return 0
	}
	windows := (sites - 1) / c.size
	taken = windows * c.size
	c.open.called = c.size
	c.pass(windows)
	c.position += taken
	return taken
}

func (c *cutter) close() {
	if c.open.called > 0 {
		c.pass(1)
	}
}

// pass hands over the open part, as so many windows, and opens the next.
func (c *cutter) pass(windows int64) {
	window, first := c.open.window+windows, c.open.first+windows*c.open.called
	c.open.windows = windows
	c.use(&c.open)
	c.open = part{window: window, first: first}
}
