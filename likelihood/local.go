package likelihood

import (
	"context"
	"sync/atomic"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
)

// Local is an Evaluator that runs in this process.
type Local struct {
	options Options
	threads int
	chunks  []*Chunk
	offsets []int // of each chunk's first block, and then the number of blocks
}

// NewLocal prepares blocks for scoring on the given number of threads, or on
// all processors if that is 0.
func NewLocal(blocks []align.Block, opts Options, threads int) (*Local, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	groups := Split(blocks)
	l := &Local{options: opts, threads: threads, chunks: make([]*Chunk, len(groups)), offsets: make([]int, len(groups)+1)}
	for i, group := range groups {
		l.offsets[i+1] = l.offsets[i] + len(group)
	}
	return l, parallel.Each(context.Background(), threads, len(groups), func(i int) (err error) {
		l.chunks[i], err = Compile(groups[i])
		return err
	})
}

// Evaluate scores each history on every block.
func (l *Local) Evaluate(ctx context.Context, histories []demography.Demography) ([]Result, error) {
	return l.Differentiate(ctx, Queries(histories))
}

// Differentiate answers each query on every block.
func (l *Local) Differentiate(ctx context.Context, queries []Query) ([]Result, error) {
	directions, err := Directions(queries...)
	if err != nil {
		return nil, err
	}
	type progress struct {
		scorer     *Scorer
		scored     atomic.Int64
		infeasible atomic.Bool
	}
	results, all := make([]Result, len(queries)), make([]progress, len(queries))
	for i, query := range queries {
		if all[i].scorer, err = NewScorer(query, l.options); err != nil {
			return nil, err
		}
		results[i] = NewResult(l.offsets[len(l.chunks)], directions)
	}
	err = parallel.Each(ctx, l.threads, len(queries)*len(l.chunks), func(cell int) error {
		query, chunk := cell/len(l.chunks), cell%len(l.chunks)
		p, result, first := &all[query], &results[query], l.offsets[chunk]
		feasible, err := p.scorer.Score(l.chunks[chunk], result.PerBlock[first:], result.Slopes[first*directions:])
		if !feasible {
			p.infeasible.Store(true)
		}
		if p.scored.Add(1) == int64(len(l.chunks)) {
			p.scorer = nil // frees its tables
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range results {
		if all[i].infeasible.Load() {
			results[i] = Result{}
		}
	}
	return results, nil
}
