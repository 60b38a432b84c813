package fit

import "github.com/coalswarm/coalswarm/align"

// A sample of one kind of pair has at least this many pieces. The variance of
// their scores has to estimate a curvature, and they fill the kernel's lanes.
const (
	leastPieces        = 64
	piecesPerParameter = 12
)

// sample copies at least count pieces, spread evenly along the blocks, with
// about the given number of gaps for each kind of pair, or all that it has.
func sample(blocks []align.Block, gaps, count int) (pieces []align.Block) {
	var kinds [][2]int
	totals := map[[2]int]int{}
	for i := range blocks {
		kind := blocks[i].Populations
		if _, seen := totals[kind]; !seen {
			kinds = append(kinds, kind)
		}
		totals[kind] += blocks[i].GapCount()
	}
	const (
		shortestPiece = 20
		longestPiece  = 2000
	)
	for _, kind := range kinds {
		length := min(max(min(gaps, totals[kind])/count, shortestPiece), longestPiece)
		period := max(totals[kind]/max(gaps/length, 1), length)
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
				pieces = append(pieces, block.Empty())
			}
			piece := &pieces[len(pieces)-1]
			piece.Append(align.Same, gap.Same)
			piece.Append(gap.Event())
		}
		open = at < length
		at++
		if at == period {
			at = 0
		}
	}
	if at < length && at > 0 {
		if !open {
			pieces = append(pieces, block.Empty())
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
