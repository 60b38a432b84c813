package align

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

const (
	// leastSharers is the fewest blocks that share a mask. Fewer would save little memory, and take longer to read.
	leastSharers = 8
	// leastSharedRuns take about as many bytes in those blocks as a mask does beside its runs.
	leastSharedRuns = 4
)

// ShareMasks stores only once the masked runs that the blocks of a place, which have the same
// contig, start and length, all have. No block's sites change. [Load] has done this for its tracks.
func ShareMasks(lists ...[]Block) {
	type place struct {
		contig       string
		start, sites int64
	}
	places, count := map[place][]*Block{}, 0
	for _, blocks := range lists {
		count += len(blocks)
	}
	if count < leastSharers {
		return
	}
	for _, blocks := range lists {
		for i := range blocks {
			if b := &blocks[i]; b.gapCount-int(b.counts.Different) >= leastSharedRuns {
				at := place{b.Contig, b.Start, b.counts.Sites()}
				places[at] = append(places[at], b)
			}
		}
	}
	var s sharer
	for _, blocks := range places {
		s.share(blocks)
	}
}

// sharer takes masked runs out of blocks, and reuses its buffers.
type sharer struct {
	// runs are those of the mask, counted from a block's first site.
	runs, spare []region.Interval
	gaps        []byte
}

func (s *sharer) share(blocks []*Block) {
	first := blocks[0]
	if len(blocks) < leastSharers || first.mask != nil && !slices.ContainsFunc(blocks, func(b *Block) bool { return b.mask != first.mask }) {
		return
	}
	// Most often all have the runs of the first, and one pass does.
	s.runs = append(s.runs[:0], region.Interval{End: first.counts.Sites()})
	s.narrow(first)
	if s.takeOut(blocks) {
		return
	}
	for _, b := range blocks[1:] {
		s.narrow(b)
		if len(s.runs) < leastSharedRuns {
			return
		}
	}
	s.takeOut(blocks)
}

// narrow keeps those parts of the runs that a block has masked.
func (s *sharer) narrow(b *Block) {
	kept, rest, site := s.spare[:0], s.runs, int64(0)
	for gap := range b.Gaps() {
		start := site + gap.Same
		site = start + max(gap.Missing, 1)
		for gap.Missing > 0 && len(rest) > 0 && rest[0].Start < site {
			if rest[0].End > start {
				kept = append(kept, region.Interval{Start: max(rest[0].Start, start), End: min(rest[0].End, site)})
			}
			if rest[0].End > site {
				break
			}
			rest = rest[1:]
		}
	}
	s.runs, s.spare = kept, s.runs
}

// takeOut makes the runs the mask of the blocks, unless one of those has not masked them all.
func (s *sharer) takeOut(blocks []*Block) bool {
	var runs Block
	for _, run := range s.runs {
		runs.appendGap(Gap{Same: run.Start - runs.counts.Sites(), Missing: run.End - run.Start})
	}
	m := maskOf(&runs)
	contents := make([]content, len(blocks))
	for i, b := range blocks {
		var covered bool
		contents[i], covered = s.under(m, b)
		if !covered {
			return false
		}
	}
	for i, b := range blocks {
		b.content = contents[i]
	}
	return true
}

// under returns a block's sites with the runs, which are those of m, left to m.
func (s *sharer) under(m *mask, b *Block) (c content, covered bool) {
	own := Block{content: content{gaps: s.gaps[:0]}}
	rest, site := s.runs, int64(0)
	for gap := range b.Gaps() {
		start := site + gap.Same
		site = start + max(gap.Missing, 1)
		if gap.Missing == 0 {
			own.appendGap(gap)
			continue
		}
		for ; len(rest) > 0 && rest[0].End <= site; rest = rest[1:] {
			if rest[0].Start < start {
				return c, false
			}
			gap.Missing -= rest[0].End - rest[0].Start
		}
		own.appendSame(gap.Same)
		if gap.Missing > 0 {
			own.appendMasked(gap.Missing)
		}
	}
	own.appendSame(b.Tail())
	s.gaps = own.gaps
	own.gaps = slices.Clip(append([]byte(nil), own.gaps...))
	own.mask, own.counts, own.gapCount = m, b.counts, b.gapCount
	return own.content, len(rest) == 0
}

// shareAgain gives a mask back to a block that was rewritten, and still has all of its runs.
func (s *sharer) shareAgain(b *Block, m *mask) {
	s.runs = s.runs[:0]
	for site, rest := int64(0), m.gaps; len(rest) > 0; {
		var gap Gap
		gap, rest = cutGap(rest)
		site += gap.Same + gap.Missing
		s.runs = append(s.runs, region.Interval{Start: site - gap.Missing, End: site})
	}
	b.content, _ = s.under(m, b)
}

// noteBlock counts a block that a track has closed. Now and then it shares the masks of the
// places that every track has passed, so that a long contig is never held with a mask for each.
func (s *source) noteBlock() {
	s.unshared++
	if s.unshared < 2*len(s.tracks) {
		return
	}
	passed := int64(math.MaxInt64)
	for _, t := range s.tracks {
		passed = min(passed, t.inBases(t.blockEnd-t.blockSize))
	}
	s.shareMasksBefore(passed)
}

// closeContigs ends the open contig of every track.
func (s *source) closeContigs() {
	for _, t := range s.tracks {
		t.closeContig()
	}
	s.shareMasksBefore(math.MaxInt64)
}

// shareMasksBefore takes the new blocks that start before a position.
func (s *source) shareMasksBefore(position int64) {
	s.unshared = 0
	if len(s.tracks) < leastSharers {
		return
	}
	lists := make([][]Block, len(s.tracks))
	for i, t := range s.tracks {
		from, blocks := t.offered, t.track.Blocks
		for t.offered < len(blocks) && blocks[t.offered].Start < position {
			t.offered++
		}
		lists[i] = blocks[from:t.offered]
	}
	ShareMasks(lists...)
}
