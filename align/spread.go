package align

import (
	"cmp"
	"math/bits"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
)

// A multihetsep row counts the uncalled sites since the row before, but does not
// place them. Any one place would tie the mask to the differences, so they are
// spread over the gap. No row moves, so masks and regions still find their sites.

// longestUncalledRun is short beside the tracts of recent ancestry, whose lengths date a split.
// Under a human mask, runs of 400 or 1,000 would move some estimate by over half a standard error.
const longestUncalledRun = 700

// addSpread appends some missing sites evenly among some identical ones, in equal runs of up to
// a length. Runs are longer where the identical sites are too few to part them, as in a centromere.
func (t *trackBuilder) addSpread(missing, same, longestRun int64) {
	if missing == 0 {
		t.add(Same, same)
		return
	}
	runs := int64(1)
	if missing > longestRun {
		// No real gap needs more, and one row could otherwise claim gigabytes.
		const mostRuns = 1 << 14
		runs += min(min(missing-1, 4*same)/longestRun, mostRuns)
	}
	for ; runs > 1; runs-- {
		missingPart, samePart := missing/runs, same/runs
		t.addRunAmong(missingPart, samePart)
		missing -= missingPart
		same -= samePart
	}
	t.addRunAmong(missing, same)
}

// addRunAmong appends identical sites with a masked run somewhere among them.
// The place is as good as random, but depends only on the position, so all pairs agree.
// The middle would put a recent split 20% too high.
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

// checkMaskedRows doubts a mask that mostly repeats the one a multihetsep was made with. Its
// sites hold no rows, but are taken to be called in part, since the uncalled ones were spread.
func (j *joiner) checkMaskedRows() {
	const mostBias, fewestLacking = 0.02, 50
	var kept Counts
	var maskedSites, maskedDifferences int64
	var first *source
	for _, p := range j.parts {
		if p.file.input.Format == formatMultihetsep && (first == nil || p.key == j.parts[0].key) {
			first = cmp.Or(first, p.file)
			masked := p.Audit().Masked
			kept = kept.Plus(p.Counts())
			maskedSites += masked[NotIncluded] + masked[Excluded]
			maskedDifferences += p.maskedDifferences
		}
	}
	expected := kept.Divergence() * float64(maskedSites)
	lacking := expected - float64(maskedDifferences)
	if lacking > max(expected/2, mostBias*float64(kept.Different), fewestLacking) && !j.trusts(doubt.Masks) {
		j.doubt(first, doubt.Masks.Errorf("the masks remove %d differences where %.0f are expected, so they seem to repeat the mask that the "+
			"multihetsep was made with, whose sites would be taken off twice: leave them out, or apply them when making it",
			maskedDifferences, expected))
	}
}

// respread rewrites a stored contig in which each row's uncalled sites come first.
// A row is taken to end at the next difference or masked run.
func (c *packedContig) respread() {
	t := newTrackBuilder(pair{})
	t.startContig(c.Name, "", c.Start, newLayout(unmasked, 0, 0))
	var missing, same int64 // of the open row
	endRow := func() {
		t.addSpread(missing, same, longestUncalledRun)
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
		same += block.Tail()
	}
	endRow()
	track, _ := t.finish() // one block is within the limit
	c.blocks = track.Blocks
}
