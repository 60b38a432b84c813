package coordinator

import (
	"context"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// encodeQueries checks a batch, and makes an item of each query.
func (b *binding[C]) encodeQueries(queries []likelihood.Query) (items [][]byte, directions int, err error) {
	if b.closed.Load() {
		return nil, 0, ErrClosed
	}
	directions, err = likelihood.Directions(queries...)
	if err != nil {
		return nil, 0, err
	}
	for _, query := range queries {
		items = append(items, task.EncodeQuery(query))
	}
	return items, directions, nil
}

// differentiate answers queries on every block. Offsets has each chunk's first block, and then the number of blocks.
func (b *binding[C]) differentiate(
	ctx context.Context, queries []likelihood.Query, offsets []int, largestRound func(likelihood.Query) int,
) ([]likelihood.Result, error) {
	items, directions, err := b.encodeQueries(queries)
	if err != nil {
		return nil, err
	}
	results := make([]likelihood.Result, len(queries))
	for i := range results {
		results[i].Feasible = true
	}
	if len(queries) == 0 || len(b.chunks) == 0 {
		return results, nil
	}
	err = b.run(ctx, items, directions, largestRound(queries[0]), func(item, column int, cell wire.Values) {
		storeCell(&results[item], cell, offsets[column], offsets[column+1], offsets[len(offsets)-1], directions)
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// storeCell puts a cell in its range of a result's blocks.
func storeCell(result *likelihood.Result, cell wire.Values, from, to, blocks, directions int) {
	if !result.Feasible {
		return
	}
	if result.PerBlock == nil { // not sooner, so that workers need not wait for it
		*result = likelihood.NewResult(blocks, directions)
	}
	if !task.ReadLogLikelihood(cell, result.PerBlock[from:to], result.Slopes[from*directions:to*directions]) {
		*result = likelihood.Result{}
	}
}
