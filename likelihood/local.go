package likelihood

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
)

// CompiledBudget is the bytes of chunks that a process keeps beside its data. They hold about
// 120 million differences, or half as many masked runs. Any others are compiled whenever they are scored.
const CompiledBudget = 512 << 20

// queriesTogether share the compiling of a chunk that is not kept. The HMMs of so many are held at once.
const queriesTogether = 8

// Local is an Evaluator that runs in this process.
type Local struct {
	options Options
	threads int
	// kept holds the first chunks, and others the blocks of the rest.
	kept    []*Chunk
	others  [][]align.Block
	offsets []int // of each chunk's first block, and then the number of blocks
}

// NewLocal prepares blocks for scoring on the given number of threads, or on
// all processors if that is 0. It keeps those beyond the [CompiledBudget], which must not change.
func NewLocal(blocks []align.Block, opts Options, threads int) (*Local, error) {
	return newLocal(blocks, opts, threads, CompiledBudget)
}

func newLocal(blocks []align.Block, opts Options, threads int, budget int64) (*Local, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	groups := Split(blocks)
	l := &Local{options: opts, threads: threads, offsets: make([]int, len(groups)+1)}
	for i, group := range groups {
		if err := checkGroup(group); err != nil {
			return nil, err
		}
		l.offsets[i+1] = l.offsets[i] + len(group)
		budget -= CompiledBytes(group)
		if budget < 0 {
			l.others = append(l.others, group)
		}
	}
	l.kept = make([]*Chunk, len(groups)-len(l.others))
	return l, parallel.Each(context.Background(), threads, len(l.kept), func(i int) (err error) {
		l.kept[i], err = Compile(groups[i])
		return err
	})
}

func (l *Local) chunk(i int) (*Chunk, error) {
	if i < len(l.kept) {
		return l.kept[i], nil
	}
	return Compile(l.others[i-len(l.kept)])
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
	chunks := len(l.offsets) - 1
	answers := make([]answer, len(queries))
	for i, query := range queries {
		if answers[i].scorer, err = NewScorer(query, l.options); err != nil {
			return nil, err
		}
		answers[i].Result = NewResult(l.offsets[chunks], directions)
		answers[i].chunksLeft.Store(int64(chunks))
	}
	together := 1
	if len(l.others) > 0 {
		together = queriesTogether
	}
	batches := slices.Collect(slices.Chunk(answers, together))
	err = parallel.Each(ctx, l.threads, len(batches)*chunks, func(cell int) error {
		batch, index := batches[cell/chunks], cell%chunks
		chunk, err := l.chunk(index)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = batch[i].add(chunk, l.offsets[index])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(queries))
	for i := range answers {
		if !answers[i].infeasible.Load() {
			results[i] = answers[i].Result
		}
	}
	return results, nil
}

// answer is the result of a query, while threads fill it in.
type answer struct {
	Result
	scorer     *Scorer
	chunksLeft atomic.Int64
	infeasible atomic.Bool
}

// add scores a chunk, given the number of its first block.
func (a *answer) add(chunk *Chunk, first int) error {
	feasible, err := a.scorer.Score(chunk, a.PerBlock[first:], a.Slopes[first*a.scorer.Directions():])
	if !feasible {
		a.infeasible.Store(true)
	}
	if a.chunksLeft.Add(-1) == 0 {
		a.scorer = nil // frees its tables
	}
	return err
}
