package fit

import "github.com/coalswarm/coalswarm/align"

// samplePieces is the least number of pieces in a sample of one kind of pair.
// Their scatter has to estimate a curvature, and they fill the kernel's lanes.
const samplePieces = 64

// sample copies pieces spread evenly along the blocks, with about the given
// number of gaps for each kind of pair. It returns nil if that is no saving.
func sample(blocks []align.Block, gaps int) (pieces []align.Block) {
	var kinds [][2]int
	totals := map[[2]int]int{}
	for i := range blocks {
		kind := blocks[i].Populations
		if _, seen := totals[kind]; !seen {
			kinds = append(kinds, kind)
		}
		totals[kind] += blocks[i].GapCount()
	}
	if countGaps(blocks) <= gaps*len(kinds)*3/2 {
		return nil
	}
	const longestPiece = 2000
	length := min(max(gaps/samplePieces, 1), longestPiece)
	for _, kind := range kinds {
		period := max(totals[kind]/(gaps/length), length)
		seen := 0
		for i := range blocks {
			if blocks[i].Populations == kind {
				pieces = appendPieces(pieces, &blocks[i], seen, period, length)
				seen += blocks[i].GapCount()
			}
		}
	}
	return pieces
}

// appendPieces keeps the first length gaps of every period, where the block's
// first gap has the number first.
func appendPieces(pieces []align.Block, block *align.Block, first, period, length int) []align.Block {
	if at := first % period; at >= length && at+block.GapCount() <= period {
		return pieces
	}
	at, open := first%period, false
	for gap := range block.Gaps() {
		if at < length {
			if !open || at == 0 {
				pieces = append(pieces, align.Block{Populations: block.Populations})
			}
			piece := &pieces[len(pieces)-1]
			piece.Append(align.Same, gap.Same)
			if gap.Missing == 0 {
				piece.Append(align.Different, 1)
			}
			piece.Append(align.Missing, gap.Missing)
		}
		open = at < length
		if at++; at == period {
			at = 0
		}
	}
	if at < length && at > 0 {
		if !open {
			pieces = append(pieces, align.Block{Populations: block.Populations})
		}
		pieces[len(pieces)-1].Append(align.Same, block.Tail())
	}
	return pieces
}

func countGaps(blocks []align.Block) (gaps int) {
	for i := range blocks {
		gaps += blocks[i].GapCount()
	}
	return gaps
}
