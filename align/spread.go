package align

import (
	"math/bits"

	"github.com/coalswarm/coalswarm/internal/region"
)

// A multihetsep row counts the uncalled sites since the row before, but does not
// place them. Any one place would tie the mask to the differences, so they are
// spread over the gap. No row moves, so masks and regions still find their sites.
const (
	// longestSpreadRun is short beside the tracts of recent ancestry, whose lengths date a split.
	longestSpreadRun = 1000
	// leastBetweenRuns keeps a centromere in one piece, rather than strewn with called sites.
	leastBetweenRuns = 250
)

// addSpread appends some missing sites, in equal runs, evenly among some identical ones.
func (t *trackBuilder) addSpread(missing, same int64) {
	if missing == 0 {
		t.add(Same, same)
		return
	}
	for runs := min((missing-1)/longestSpreadRun, same/leastBetweenRuns) + 1; runs > 1; runs-- {
		missingPart, samePart := missing/runs, same/runs
		t.addRunAmong(missingPart, samePart)
		missing -= missingPart
		same -= samePart
	}
	t.addRunAmong(missing, same)
}

// addRunAmong appends identical sites with a masked run somewhere among them.
// The place is as good as random, but depends only on the position, so all pairs agree.
func (t *trackBuilder) addRunAmong(missing, same int64) {
	const goldenRatio = 0x9e37_79b9_7f4a_7c15 // of 2^64
	high, _ := bits.Mul64(uint64(t.position)*goldenRatio, uint64(same)+1)
	before := int64(high)
	if end := t.position + missing + same; end <= t.plainEnd {
		t.position = end
		t.block.appendSame(before)
		t.block.Append(Missing, missing)
		t.block.appendSame(same - before)
		return
	}
	t.add(Same, before)
	t.add(Missing, missing)
	t.add(Same, same-before)
}

// respread rewrites a stored contig in which each row's uncalled sites come first.
// A row is taken to end at the next difference or masked run.
func (c *packedContig) respread() {
	t := newTrackBuilder(pair{})
	t.startContig(c.Name, "", c.Start, newLayout(region.Plan{Window: region.Interval{End: region.Unbounded}}, 0, 0))
	var missing, same int64 // of the open row
	endRow := func() {
		t.addSpread(missing, same)
		missing, same = 0, 0
	}
	addMissing := func(n int64) {
		if n > 0 && same > 0 {
			endRow()
		}
		missing += n
	}
	position := c.Start
	for i := range c.blocks {
		block := &c.blocks[i]
		if block.Start < position {
			return // replay refuses blocks that overlap
		}
		addMissing(block.Start - position)
		position = block.Start + block.counts.Sites()
		for gap := range block.Gaps() {
			same += gap.Same
			addMissing(gap.Missing)
			if gap.Missing == 0 {
				endRow()
				t.add(Different, 1)
			}
		}
		same += block.tail
	}
	endRow()
	track, _ := t.finish() // one block is within the limit
	c.blocks = track.Blocks
}
