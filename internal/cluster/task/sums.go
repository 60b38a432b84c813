package task

import (
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Sums tasks are LogLikelihood tasks, on the same chunks, in which the worker adds up the blocks.
// A chunk's detail is its GroupedChunk.Rows, and a cell is an encoded likelihood.Tally.
var Sums = Kind[GroupedChunk]{
	Name:   "sums",
	Detail: func(chunk GroupedChunk) string { return chunk.Rows },
	Width: func(chunk GroupedChunk, directions int) int {
		return likelihood.TallyWords(len(chunk.Groups), directions)
	},
	Compute: func(j Job) error { return score(j, putSums) },
}

// GroupedChunk is a chunk whose blocks are added up in the rows of a tally.
type GroupedChunk struct {
	Blocks []align.Block
	// Rows has a byte with the row of each block, or is empty if there is only one row.
	Rows string
	// Groups holds the group that each row belongs to.
	Groups []int
}

func putSums(ref wire.Chunk, result likelihood.Result, cell wire.Values) error {
	var groups likelihood.Groups
	for _, row := range []byte(ref.Detail) {
		groups.Of, groups.Count = append(groups.Of, int(row)), max(groups.Count, int(row)+1)
	}
	blocks := len(result.PerBlock)
	directions := len(result.Slopes) / blocks
	if groups.Of != nil && len(groups.Of) != blocks || likelihood.TallyWords(groups.Count, directions) != ref.Width {
		return fmt.Errorf("a chunk has %d blocks, which do not fit its groups or its cells", blocks)
	}
	tally := likelihood.NewTally(groups.Count, directions)
	err := tally.Add(result, groups)
	copy(cell, tally.Append(cell[:0]))
	return err
}
