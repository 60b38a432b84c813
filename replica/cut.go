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
	long := func(b align.Block) bool { return b.Bases() > 2*placeBases }
	uncalled := func(b align.Block) bool { return b.Counts().Called() == 0 }
	if !slices.ContainsFunc(blocks, long) && !slices.ContainsFunc(blocks, uncalled) {
		return slices.Clip(blocks)
	}
	for _, block := range blocks {
		if long(block) {
			pieces = append(pieces, block.Cut(block.SitesIn(placeBases))...)
		} else {
			pieces = append(pieces, block)
		}
	}
	return slices.DeleteFunc(pieces, uncalled)
}

// masksOf is the blocks without their differences.
func masksOf(blocks []align.Block) []align.Block {
	masks := make([]align.Block, len(blocks))
	for i := range blocks {
		masks[i] = blocks[i].WithoutDifferences()
	}
	return masks
}
