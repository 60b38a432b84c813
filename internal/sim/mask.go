package sim

import (
	"iter"

	"github.com/coalswarm/coalswarm/align"
)

// Called yields the start and end of each run of a block's sites that are not missing.
func Called(block *align.Block) iter.Seq2[int64, int64] {
	return func(yield func(from, to int64) bool) {
		from, at := block.Start, block.Start
		if block.Counts().Missing > 0 {
			for gap := range block.Gaps() {
				if at += gap.Same; gap.Missing == 0 {
					at++
					continue
				}
				if from < at && !yield(from, at) {
					return
				}
				at += gap.Missing
				from = at
			}
		}
		if end := block.Start + block.Counts().Sites(); from < end {
			yield(from, end)
		}
	}
}
