package replica

import (
	"slices"

	"github.com/coalswarm/coalswarm/align"
)

// placeBases is the length into which a block of over twice that is cut.
const placeBases = 1_000_000

// cutLong lists the blocks, the long ones in pieces. It leaves out pieces in
// which nothing is called. If that changes nothing, it makes no copy.
func cutLong(blocks []align.Block) (pieces []align.Block) {
	long := func(b align.Block) bool { return bases(&b) > 2*placeBases }
	uncalled := func(b align.Block) bool { return b.Counts().Called() == 0 }
	if !slices.ContainsFunc(blocks, long) && !slices.ContainsFunc(blocks, uncalled) {
		return slices.Clip(blocks)
	}
	for _, block := range blocks {
		if long(block) {
			pieces = append(pieces, cut(&block, max(placeBases/max(block.BinSize, 1), 1))...)
		} else {
			pieces = append(pieces, block)
		}
	}
	return slices.DeleteFunc(pieces, uncalled)
}

// cut splits a block at the multiples of a number of sites.
func cut(block *align.Block, sites int64) (pieces []align.Block) {
	bin := max(block.BinSize, 1)
	site := block.Start / bin
	eachRun(block, func(symbol align.Symbol, length int64) {
		for length > 0 {
			if len(pieces) == 0 || site%sites == 0 {
				pieces = append(pieces, emptyLike(block, site*bin))
			}
			fits := min(length, sites-site%sites)
			pieces[len(pieces)-1].Append(symbol, fits)
			site, length = site+fits, length-fits
		}
	})
	return pieces
}

// maskOf is the block without its differences.
func maskOf(block *align.Block) align.Block {
	mask := emptyLike(block, block.Start)
	eachRun(block, func(symbol align.Symbol, length int64) {
		if symbol == align.Different {
			symbol = align.Same
		}
		mask.Append(symbol, length)
	})
	return mask
}

func emptyLike(block *align.Block, start int64) align.Block {
	return align.Block{Contig: block.Contig, Start: start, Populations: block.Populations, BinSize: block.BinSize}
}

func eachRun(block *align.Block, visit func(symbol align.Symbol, length int64)) {
	for gap := range block.Gaps() {
		if visit(align.Same, gap.Same); gap.Missing > 0 {
			visit(align.Missing, gap.Missing)
		} else {
			visit(align.Different, 1)
		}
	}
	visit(align.Same, block.Tail())
}
