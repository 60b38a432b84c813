package align

import (
	"iter"
	"sort"
)

// columnRun is some adjacent columns of an alignment.
type columnRun struct{ start, length int64 }

// DroppedFrom yields the start and end of each run of dropped gap columns that
// ends after a position. Such columns count towards positions but are in no block.
func (c *Contig) DroppedFrom(position int64) iter.Seq2[int64, int64] {
	return func(yield func(start, end int64) bool) {
		first := sort.Search(len(c.dropped), func(i int) bool { return c.dropped[i].start+c.dropped[i].length > position })
		for _, run := range c.dropped[first:] {
			if !yield(run.start, run.start+run.length) {
				return
			}
		}
	}
}
