package align

import (
	"encoding/binary"
	"math"
	"slices"
)

// mask is masked runs that several blocks have in common. Such a block stores only its other
// sites, closed up, and the runs are put back among those as it is read. A mask never changes.
type mask struct {
	// gaps is a gap list without differences. Its identical sites stand for a block's own sites, of any symbol.
	gaps []byte
	runs int
	// between counts the own sites up to the last run, and missing the sites of the runs.
	between, missing int64
}

// maskOf takes a block that has masked runs and no differences.
func maskOf(b *Block) *mask {
	return &mask{gaps: slices.Clip(slices.Clone(b.gaps)), runs: b.gapCount, between: b.counts.Same - b.tail, missing: b.counts.Missing}
}

// endless is the length of the gap that follows the last of a list.
const endless = math.MaxInt64 / 2

// cutGap splits off the first gap of a list that is known to be well formed.
func cutGap(gaps []byte) (gap Gap, rest []byte) {
	if len(gaps) == 0 {
		return Gap{Same: endless}, nil
	}
	head, gaps := cutUvarint(gaps)
	if head&1 == 1 {
		gap.Missing, gaps = cutUvarint(gaps)
	}
	gap.Same = head >> 1
	return gap, gaps
}

// cutUvarint does not branch on whether a number has one byte or two, which cannot be predicted.
func cutUvarint(data []byte) (n int64, rest []byte) {
	if len(data) > 1 && data[0]&data[1] < 0x80 {
		long := int64(data[0] >> 7)
		return int64(data[0]&0x7f) | int64(data[1])<<7&-long, data[1+long:]
	}
	value, size := binary.Uvarint(data)
	return int64(value), data[size:]
}

// merger reads a block's own gaps with the runs of its mask among them.
type merger struct {
	// own and shared are the next gap of each list, both measured from the present site.
	own, shared         Gap
	ownRest, sharedRest []byte
}

func (m *merger) start(b *Block) {
	m.own, m.ownRest = cutGap(b.gaps)
	m.shared, m.sharedRest = cutGap(b.mask.gaps)
}

func (m *merger) done() bool { return m.own.Same > MaxSites && m.shared.Same > MaxSites }

func (m *merger) next() (gap Gap) {
	if m.shared.Same < m.own.Same || m.shared.Same == m.own.Same && m.own.Missing == 0 {
		gap = m.shared
		m.own.Same -= gap.Same
		m.shared, m.sharedRest = cutGap(m.sharedRest)
		return gap
	}
	gap = m.own
	m.own, m.ownRest = cutGap(m.ownRest)
	m.shared.Same -= gap.Same + max(gap.Missing, 1)
	// A masked run of its own takes in the shared ones that it touches.
	for gap.Missing > 0 && m.shared.Same <= 0 {
		passed := m.shared.Same
		gap.Missing += m.shared.Missing
		m.shared, m.sharedRest = cutGap(m.sharedRest)
		m.shared.Same += passed
	}
	return gap
}

// putUnder adds a mask to a block that has none, and at least the mask's own sites.
func (b *Block) putUnder(m *mask) {
	mayTouch := b.counts.Missing > 0
	b.mask = m
	b.counts.Missing += m.missing
	if !mayTouch {
		b.gapCount += m.runs
		return
	}
	var merged merger
	merged.start(b)
	for b.gapCount = 0; !merged.done(); b.gapCount++ {
		merged.next()
	}
}

// Unshared returns an equal block that holds all of its masked runs itself.
func (b *Block) Unshared() Block {
	if b.mask == nil {
		return *b
	}
	whole := b.Empty()
	whole.gaps = make([]byte, 0, len(b.gaps)+len(b.mask.gaps)+b.mask.runs)
	for gap := range b.Gaps() {
		whole.appendGap(gap)
	}
	whole.appendSame(b.Tail())
	return whole
}

// WithoutDifferences returns the block with its differences made identical. It still shares its mask.
func (b *Block) WithoutDifferences() Block {
	blank := b.Empty()
	missing := b.counts.Missing
	if b.mask != nil {
		missing -= b.mask.missing
	}
	for rest := b.gaps; blank.counts.Missing < missing; {
		var gap Gap
		gap, rest = cutGap(rest)
		if gap.Missing == 0 {
			gap.Same++
		}
		blank.appendSame(gap.Same)
		blank.Append(Missing, gap.Missing)
	}
	blank.appendSame(b.counts.Called() - blank.counts.Same)
	if b.mask != nil {
		blank.putUnder(b.mask)
	}
	return blank
}
