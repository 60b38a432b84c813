package align

import (
	"iter"
	"sort"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

// columnRun is some adjacent columns of an alignment.
type columnRun struct{ start, length int64 }

// DroppedFrom yields the start and end of each run of dropped gap columns that
// ends after a position. Such columns count towards positions but are in no block.
func (c *Contig) DroppedFrom(position int64) iter.Seq2[int64, int64] {
	return func(yield func(start, end int64) bool) {
		for _, run := range c.droppedFrom(position) {
			if !yield(run.start, run.start+run.length) {
				return
			}
		}
	}
}

func (c *Contig) droppedFrom(position int64) []columnRun {
	runs := c.droppedRuns()
	return runs[sort.Search(len(runs), func(i int) bool { return runs[i].start+runs[i].length > position }):]
}

// placedRuns is [Block.Runs] with the place of each run along the contig, in sites.
// The dropped columns among them come as missing sites.
func (c *Contig) placedRuns(b *Block) iter.Seq2[Symbol, region.Interval] {
	return func(yield func(Symbol, region.Interval) bool) {
		position, _ := b.SiteRange()
		dropped := c.droppedFrom(position)
		for symbol, n := range b.Runs() {
			for n > 0 {
				next, end := symbol, position+n
				switch {
				case len(dropped) == 0 || dropped[0].start >= end:
					n = 0
				case dropped[0].start > position:
					end = dropped[0].start
					n -= end - position
				default:
					next, end, dropped = Missing, dropped[0].start+dropped[0].length, dropped[1:]
				}
				if !yield(next, region.Interval{Start: position, End: end}) {
					return
				}
				position = end
			}
		}
	}
}
