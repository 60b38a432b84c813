package align

import "iter"

// Runs yields the block's sites in order, as runs of one symbol and their lengths.
// No run is empty, and each difference is a run of its own.
func (b *Block) Runs() iter.Seq2[Symbol, int64] {
	return func(yield func(Symbol, int64) bool) {
		for gap := range b.Gaps() {
			if gap.Same > 0 && !yield(Same, gap.Same) {
				return
			}
			if !yield(gap.Event()) {
				return
			}
		}
		if tail := b.Tail(); tail > 0 {
			yield(Same, tail)
		}
	}
}

// Slice returns a copy of those of the block's sites that lie in [from, to),
// counted along the contig as by [Block.SiteRange]. It reads the block from its
// start, so use [Block.Cut] for many pieces.
func (b *Block) Slice(from, to int64) Block {
	site, _ := b.SiteRange()
	piece := b.emptyAt(max(from, site))
	for symbol, n := range b.Runs() {
		if site >= to {
			break
		}
		piece.Append(symbol, min(site+n, to)-max(site, from))
		site += n
	}
	return piece
}

// Cut copies the block into pieces, which part at the multiples of a number of sites along the contig.
func (b *Block) Cut(sites int64) []Block {
	var pieces []Block
	site, _ := b.SiteRange()
	for symbol, n := range b.Runs() {
		for n > 0 {
			if len(pieces) == 0 || site%sites == 0 {
				pieces = append(pieces, b.emptyAt(site))
			}
			fits := min(n, sites-site%sites)
			pieces[len(pieces)-1].Append(symbol, fits)
			site += fits
			n -= fits
		}
	}
	return pieces
}

func (b *Block) emptyAt(site int64) Block {
	empty := b.Empty()
	empty.Start = site * b.BasesPerSite()
	return empty
}
