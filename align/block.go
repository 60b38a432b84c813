package align

import (
	"encoding/binary"
	"iter"
)

// Symbol is what one site shows for a pair of haplotypes. A triple has [Pattern.Symbol] in place of Different.
type Symbol uint8

// The three symbols, numbered as in IMCoalHMM's text format.
const (
	Same Symbol = iota
	Different
	Missing
)

// Counts tallies sites by symbol.
type Counts struct {
	Same      int64 `json:"same"`
	Different int64 `json:"different"`
	Missing   int64 `json:"missing"`
}

// Called is the number of sites that are not missing.
func (c Counts) Called() int64 { return c.Same + c.Different }

// Sites is the number of sites of any symbol.
func (c Counts) Sites() int64 { return c.Called() + c.Missing }

// Divergence is the share of called sites that differ, or 0 if there are none.
func (c Counts) Divergence() float64 { return float64(c.Different) / float64(max(c.Called(), 1)) }

// Plus returns the sum of two tallies.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.Same + d.Same, c.Different + d.Different, c.Missing + d.Missing}
}

// Gap is a run of identical sites and the event that ends it: a masked run
// of Missing sites or, when Missing is 0, one difference.
type Gap struct {
	Same    int64
	Missing int64
	// Pattern is that of a triple's difference, and otherwise 0.
	Pattern Pattern
}

// Event is the sites that end the gap.
func (g Gap) Event() (symbol Symbol, n int64) {
	switch {
	case g.Missing > 0:
		return Missing, g.Missing
	case g.Pattern != Alike:
		return g.Pattern.Symbol(), 1
	}
	return Different, 1
}

// Block is a stretch of one contig for one pair of haplotypes, or for a triple. It is scored as
// one Markov chain. It holds a list of gaps, about two bytes for each difference
// or masked run, and is filled with Append. Copies share that list, so append
// only before copying. The blocks of many pairs at one place keep the masked runs
// that they have in common only once; see [ShareMasks].
type Block struct {
	// Contig and Start (counted from 0) place the block in the reference.
	// Start is in bases, whatever the BinSize.
	Contig string
	Start  int64
	// Populations gives the population of each haplotype, counted from 0.
	Populations [2]int
	// BinSize, if above 1, is the number of bases that each site stands for.
	// Such a site is different if any of its bases is.
	BinSize int64
	Treatment

	content
}

// content is a block's sites. All else in a Block describes them, and goes with each piece of it.
type content struct {
	counts   Counts
	gapCount int
	// mask, unless nil, has sites that the fields below leave out.
	mask       *mask
	gaps       []byte // uvarint(same<<1 | masked), then uvarint(missing) if masked
	tail       int64  // identical sites after the last of gaps
	lastMasked int64  // length of the masked run that ends gaps, if one does
	// patterns is nil unless the block is of a triple, and then has that of each difference.
	patterns *[]byte
}

// Kind is what blocks must have in common to share an HMM.
type Kind struct {
	Populations [2]int
	// BinSize is at least 1.
	BinSize int64
	Treatment
}

// Kind returns the block's kind.
func (b *Block) Kind() Kind { return Kind{b.Populations, b.BasesPerSite(), b.Treatment} }

// BasesPerSite is BinSize, or 1 if that is not set.
func (b *Block) BasesPerSite() int64 { return max(b.BinSize, 1) }

// Bases is the length of the block in bases. Under a dilation they are average bases, of as much recombination.
func (b *Block) Bases() int64 {
	dilation := max(b.Dilation, 1)
	return (b.counts.Sites()*b.BasesPerSite() + dilation - 1) / dilation
}

// SitesIn is the number of sites, at least 1, that some [Block.Bases] take up.
func (b *Block) SitesIn(bases int64) int64 { return max(bases*max(b.Dilation, 1)/b.BasesPerSite(), 1) }

// SiteRange places the block on its contig, counting in sites, which may be bins.
func (b *Block) SiteRange() (first, end int64) {
	first = b.Start / b.BasesPerSite()
	return first, first + b.counts.Sites()
}

// Empty returns a block that is like b in every field, but has no sites.
func (b *Block) Empty() Block {
	empty := *b
	empty.content = content{}
	return empty
}

// Append adds n sites of one symbol to the end of the block.
func (b *Block) Append(symbol Symbol, n int64) {
	if n <= 0 {
		return
	}
	switch symbol {
	case Same:
		b.appendSame(n)
	case Different:
		b.counts.Different += n
		for range n {
			b.closeGap(0)
		}
		b.lastMasked = 0
	case Missing:
		if b.mask != nil { // its last run may touch this one
			*b = b.Unshared()
		}
		b.appendMasked(n)
	default:
		for range n {
			b.appendGap(Gap{Pattern: Pattern(symbol - Missing)})
		}
	}
}

// appendGap takes a masked run only if the block has no shared mask.
func (b *Block) appendGap(gap Gap) {
	b.appendSame(gap.Same)
	if gap.Missing > 0 {
		b.appendMasked(gap.Missing)
		return
	}
	b.counts.Different++
	b.closeGap(0)
	b.lastMasked = 0
	if gap.Pattern != Alike {
		b.appendPattern(gap.Pattern)
	}
}

func (b *Block) appendSame(n int64) {
	b.counts.Same += n
	b.tail += n
}

func (b *Block) closeGap(masked uint64) {
	b.gaps = binary.AppendUvarint(b.gaps, uint64(b.tail)<<1|masked)
	b.gapCount++
	b.tail = 0
}

// appendMasked joins adjacent masked runs, so that a track has one encoding.
func (b *Block) appendMasked(n int64) {
	b.counts.Missing += n
	if b.tail == 0 && b.lastMasked > 0 {
		var old [binary.MaxVarintLen64]byte
		b.gaps = b.gaps[:len(b.gaps)-binary.PutUvarint(old[:], uint64(b.lastMasked))]
		n += b.lastMasked
	} else {
		b.closeGap(1)
	}
	b.gaps = binary.AppendUvarint(b.gaps, uint64(n))
	b.lastMasked = n
}

// Counts tallies the block's sites.
func (b *Block) Counts() Counts { return b.counts }

// GapCount is the number of differences and masked runs.
func (b *Block) GapCount() int { return b.gapCount }

// Tail is the number of identical sites after the last gap.
func (b *Block) Tail() int64 {
	if b.mask == nil {
		return b.tail
	}
	return min(b.tail, b.counts.Sites()-b.mask.missing-b.mask.between)
}

// Gaps yields the block's gaps in order. Tail identical sites follow them.
func (b *Block) Gaps() iter.Seq[Gap] {
	return func(yield func(Gap) bool) {
		var merged merger
		if b.mask != nil {
			merged.start(b)
		}
		rest, patterns := b.gaps, b.patternList()
		for range b.gapCount {
			var gap Gap
			if b.mask == nil {
				gap, rest = cutGap(rest)
			} else {
				gap = merged.next()
			}
			if len(patterns) > 0 && gap.Missing == 0 {
				gap.Pattern, patterns = Pattern(patterns[0]), patterns[1:]
			}
			if !yield(gap) {
				return
			}
		}
	}
}
