package coordinator

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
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
	// classCost is that of scoring with classes of rates, and of holding their HMMs.
	classCost = 7

	// A worker keeps the HMMs of a whole round, so a large batch is cut into
	// rounds whose HMMs take about this many bytes.
	modelBudget = 24 << 20
)

// Evaluator scores histories on a pool's workers. It is safe for concurrent use.
type Evaluator struct {
	binding binding[[]align.Block]
	options likelihood.Options
	offsets []int // of each chunk's first block, and then the number of blocks
	pairs   int   // kinds of pair, each of which needs its own HMM
	// sums holds a binding for each way in which blocks have been grouped.
	sums sync.Map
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
	chunks := likelihood.Split(blocks)
	e := &Evaluator{options: opts, offsets: []int{0}}
	chunksOfPair := map[[2]int]float64{}
	for i, chunk := range chunks {
		chunksOfPair[chunk[0].Populations]++
		e.offsets = append(e.offsets, e.offsets[i]+len(chunk))
	}
	e.pairs = len(chunksOfPair)
	cost := func(chunk []align.Block, directions int) float64 {
		seconds := scoringCost(chunk) + modelCost/chunksOfPair[chunk[0].Populations]
		if chunk[0].Window > 0 {
			seconds *= classCost
		}
		if directions > 0 {
			return slopeCost * seconds
		}
		return seconds
	}
	e.binding = binding[[]align.Block]{kind: task.LogLikelihood, settings: settings, chunks: chunks, cost: cost}
	e.binding.refs = p.library.refsOf(chunks)
	if err := e.binding.open(p); err != nil {
		return nil, err
	}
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
func (e *Evaluator) Close() { e.binding.close() }

// Evaluate scores each history on every block. With no workers it waits for one.
func (e *Evaluator) Evaluate(ctx context.Context, histories []demography.Demography) ([]likelihood.Result, error) {
	return e.Differentiate(ctx, likelihood.Queries(histories))
}

// Differentiate answers each query on every block. With no workers it waits for one.
func (e *Evaluator) Differentiate(ctx context.Context, queries []likelihood.Query) ([]likelihood.Result, error) {
	return e.binding.differentiate(ctx, queries, e.offsets, e.largestRound)
}

func (e *Evaluator) largestRound(like likelihood.Query) int {
	states := e.options.StatesFor(like.History)
	modelBytes := e.pairs * states * (5<<10 + 32*states + 40*states*len(like.Directions))
	if like.History.Genome.HasClasses() {
		modelBytes *= classCost
	}
	return min(max(modelBudget/modelBytes, 8), wire.MaxItems)
}
