package coordinator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

const (
	// Rough costs in seconds. Measurements soon correct their scale.
	gapCost   = 5e-9
	blockCost = 300e-9
	modelCost = 200e-6
	// slopeCost is the cost of scoring with slopes, as a multiple of that without.
	slopeCost = 4

	// A worker keeps the HMMs of a whole round, so a large batch is cut into
	// rounds whose HMMs take about this many bytes.
	modelBudget = 24 << 20
)

// Evaluator scores histories on a pool's workers. It is safe for concurrent use.
type Evaluator struct {
	pool       *Pool
	options    likelihood.Options
	settings   []byte
	columns    []column // before the scheduler has changed them
	grid       *grid    // for queries without directions
	slopeGrids sync.Map // by number of directions
	chunks     [][]align.Block
	offsets    []int // of each chunk's first block, and then the number of blocks
	pairs      int   // kinds of pair, each of which needs its own HMM
	closed     atomic.Bool
}

var _ likelihood.Evaluator = (*Evaluator)(nil)

// Evaluator binds data and a time grid to the pool. It keeps the blocks, which
// must not change. Workers do not fetch a chunk that they hold from another
// Evaluator or fit.
func (p *Pool) Evaluator(blocks []align.Block, opts likelihood.Options) (*Evaluator, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	settings, err := json.Marshal(opts)
	if err != nil {
		return nil, err
	}
	e := &Evaluator{pool: p, options: opts, settings: settings, chunks: likelihood.Split(blocks), offsets: []int{0}}
	chunksOfPair := map[[2]int]float64{}
	for _, chunk := range e.chunks {
		chunksOfPair[chunk[0].Populations]++
	}
	e.pairs = len(chunksOfPair)

	columns := make([]column, len(e.chunks))
	var encoded []byte
	for i, chunk := range e.chunks {
		if encoded = align.AppendBlocks(encoded[:0], chunk); len(encoded) > wire.MaxChunkBytes {
			return nil, fmt.Errorf("the blocks of %s are too large to send to a worker: use a smaller block size", chunk[0].Contig)
		}
		columns[i] = column{
			chunk:  wire.Chunk{Hash: wire.HashOf(encoded), Size: len(encoded), Width: wire.LogLikelihoodWidth(len(chunk), 0)},
			weight: scoringCost(chunk) + modelCost/chunksOfPair[chunk[0].Populations],
		}
		e.offsets = append(e.offsets, e.offsets[i]+len(chunk))
	}
	e.columns, e.grid = columns, newGrid(wire.LogLikelihood, settings, slices.Clone(columns))
	p.library.add(e)
	return e, nil
}

func scoringCost(blocks []align.Block) (seconds float64) {
	for i := range blocks {
		seconds += blockCost + gapCost*float64(blocks[i].GapCount())
	}
	return seconds
}

// Close lets go of the blocks before the pool is closed. Call it, once no
// evaluation is running, if one pool is to serve many data sets.
func (e *Evaluator) Close() {
	e.closed.Store(true)
	e.pool.library.remove(e)
}

func (e *Evaluator) appendChunk(dst []byte, hash wire.Hash) ([]byte, bool) {
	columns := e.grid.byHash[hash]
	if len(columns) == 0 {
		return dst, false
	}
	return align.AppendBlocks(dst, e.chunks[columns[0]]), true
}

// Evaluate scores each history on every block. With no workers it waits for one.
func (e *Evaluator) Evaluate(ctx context.Context, histories []demography.Demography) ([]likelihood.Result, error) {
	return e.Differentiate(ctx, likelihood.Queries(histories))
}

// Differentiate answers each query on every block. With no workers it waits for one.
func (e *Evaluator) Differentiate(ctx context.Context, queries []likelihood.Query) ([]likelihood.Result, error) {
	if e.closed.Load() {
		return nil, ErrClosed
	}
	directions, err := likelihood.Directions(queries...)
	if err != nil {
		return nil, err
	}
	results, items := make([]likelihood.Result, len(queries)), make([][]byte, len(queries))
	for i, query := range queries {
		if items[i], err = wire.EncodeQuery(query); err != nil {
			return nil, err
		}
		results[i].Feasible = true
	}
	if len(queries) == 0 || len(e.chunks) == 0 {
		return results, nil
	}

	err = e.pool.runItems(ctx, e.gridFor(directions), items, e.largestRound(queries[0]), func(item, column int, cell wire.Values) {
		storeCell(&results[item], cell, e.offsets[column], e.offsets[column+1], e.offsets[len(e.chunks)], directions)
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// runItems shares items evenly among as few rounds of at most largest as will do.
func (p *Pool) runItems(ctx context.Context, g *grid, items [][]byte, largest int, store func(item, column int, cell wire.Values)) (err error) {
	rounds := make([]*round, (len(items)+largest-1)/largest)
	for i := range rounds {
		from, to := i*len(items)/len(rounds), (i+1)*len(items)/len(rounds)
		rounds[i], err = newRound(g, items[from:to], p.bodyLimit(), func(item, column int, cell wire.Values) { store(from+item, column, cell) })
		if err != nil {
			return err
		}
	}
	return p.run(ctx, rounds)
}

// gridFor returns the grid whose cells have room for some number of slopes.
func (e *Evaluator) gridFor(directions int) *grid {
	if directions == 0 {
		return e.grid
	}
	known, found := e.slopeGrids.Load(directions)
	if !found {
		columns := slices.Clone(e.columns)
		for i := range columns {
			columns[i].chunk.Width = wire.LogLikelihoodWidth(len(e.chunks[i]), directions)
			columns[i].weight *= slopeCost
		}
		known, _ = e.slopeGrids.LoadOrStore(directions, newGrid(wire.LogLikelihood, e.settings, columns))
	}
	return known.(*grid)
}

func (e *Evaluator) largestRound(like likelihood.Query) int {
	states := e.options.StatesFor(like.History)
	modelBytes := e.pairs * states * (5<<10 + 32*states + 40*states*len(like.Directions))
	return min(max(modelBudget/modelBytes, 8), wire.MaxItems)
}

// storeCell puts a cell in its range of a result's blocks.
func storeCell(result *likelihood.Result, cell wire.Values, from, to, blocks, directions int) {
	if !result.Feasible {
		return
	}
	if result.PerBlock == nil { // not sooner, so that workers need not wait for it
		*result = likelihood.NewResult(blocks, directions)
	}
	if !wire.ReadLogLikelihood(cell, result.PerBlock[from:to], result.Slopes[from*directions:to*directions]) {
		*result = likelihood.Result{}
	}
}
