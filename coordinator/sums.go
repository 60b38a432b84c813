package coordinator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

var _ likelihood.Summer = (*Evaluator)(nil)

// Sum implements [likelihood.Summer]: each worker adds up its own blocks. With no workers it waits for one.
func (e *Evaluator) Sum(ctx context.Context, queries []likelihood.Query, groups likelihood.Groups) ([]likelihood.Sums, error) {
	outside := func(group int) bool { return group < 0 || group >= groups.Count }
	if blocks := e.offsets[len(e.offsets)-1]; groups.Of != nil && len(groups.Of) != blocks || slices.ContainsFunc(groups.Of, outside) {
		return nil, fmt.Errorf("each of the %d blocks needs one of the %d groups", blocks, groups.Count)
	}
	chunks, shrinks := e.group(groups)
	if !shrinks || len(queries) == 0 {
		return likelihood.SumBlocks(ctx, e, queries, groups)
	}
	items, directions, err := e.binding.encodeQueries(queries)
	if err != nil {
		return nil, err
	}
	tallies := make([]*likelihood.Tally, len(queries))
	for i := range tallies {
		tallies[i] = likelihood.NewTally(groups.Count, directions)
	}
	err = e.summing(chunks).run(ctx, items, directions, e.largestRound(queries[0]), func(item, column int, cell wire.Values) {
		tallies[item].Merge(cell, chunks[column].Groups)
	})
	if err != nil {
		return nil, err
	}
	sums := make([]likelihood.Sums, len(queries))
	for i, tally := range tallies {
		sums[i] = tally.Sums()
	}
	return sums, nil
}

// group gives each chunk a row for each group that it meets, and reports whether that makes
// the widest cell narrower. It need not, since a sum is twice as long as a block's value.
func (e *Evaluator) group(groups likelihood.Groups) (chunks []task.GroupedChunk, shrinks bool) {
	chunks = make([]task.GroupedChunk, len(e.binding.chunks))
	mostRows, mostBlocks, first := 0, 0, []int{0}
	for i, blocks := range e.binding.chunks {
		chunks[i] = task.GroupedChunk{Blocks: blocks, Groups: first}
		if groups.Of != nil {
			chunks[i].Rows, chunks[i].Groups = numberRows(groups.Of[e.offsets[i]:e.offsets[i+1]])
		}
		mostRows, mostBlocks = max(mostRows, len(chunks[i].Groups)), max(mostBlocks, len(blocks))
	}
	return chunks, 2*mostRows < mostBlocks
}

// numberRows takes the groups of a chunk's blocks, of which there are at most 256.
func numberRows(groupOf []int) (rows string, groups []int) {
	rowOf := make([]byte, len(groupOf))
	for block, group := range groupOf {
		row := slices.Index(groups, group)
		if row < 0 {
			row, groups = len(groups), append(groups, group)
		}
		rowOf[block] = byte(row)
	}
	return string(rowOf), groups
}

// summing keeps one binding for all groupings with the same rows, and with it what the scheduler has learnt.
func (e *Evaluator) summing(chunks []task.GroupedChunk) *binding[task.GroupedChunk] {
	var key strings.Builder
	for i := range chunks {
		key.WriteString(chunks[i].Rows)
	}
	known, _ := e.sums.LoadOrStore(key.String(), &binding[task.GroupedChunk]{
		kind: task.Sums, settings: e.binding.settings, chunks: chunks, pool: e.binding.pool, refs: e.binding.refs,
		cost: func(chunk task.GroupedChunk, directions int) float64 { return e.binding.cost(chunk.Blocks, directions) },
	})
	return known.(*binding[task.GroupedChunk])
}
