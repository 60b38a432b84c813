package worker

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cluster/store"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// scorerKey is an encoded query with its encoded options.
type scorerKey struct{ settings, query string }

// scorerCache holds the queries of a coordinator's present round, each of size 1.
type scorerCache = store.Cache[scorerKey, *likelihood.Scorer]

func newScorerCache() *scorerCache { return store.New[scorerKey, *likelihood.Scorer](0) }

func (k scorerKey) load() (*likelihood.Scorer, int64, error) {
	var opts likelihood.Options
	if err := json.Unmarshal([]byte(k.settings), &opts); err != nil {
		return nil, 0, fmt.Errorf("malformed options: %w", err)
	}
	query, err := wire.DecodeQuery([]byte(k.query))
	if err != nil {
		return nil, 0, err
	}
	scorer, err := likelihood.NewScorer(query, opts)
	return scorer, 1, err
}

// score fills t.values for a job of the kind wire.LogLikelihood.
func (t *thread) score(ctx context.Context, j *job) error {
	j.client.scorers.Resize(int64(j.RoundItems))
	settings, keys := string(j.Settings), make([]scorerKey, len(j.Items))
	for i, item := range j.Items {
		keys[i] = scorerKey{settings, string(item)}
	}
	return eachChunk(ctx, t, j, compileChunk, func(chunk *likelihood.Chunk, cells wire.Values) error {
		return t.scoreChunk(j, keys, chunk, cells)
	})
}

func compileChunk(encoded []byte) (*likelihood.Chunk, error) {
	blocks, err := align.DecodeBlocks(encoded)
	if err != nil {
		return nil, err
	}
	return likelihood.Compile(blocks)
}

func (t *thread) scoreChunk(j *job, keys []scorerKey, chunk *likelihood.Chunk, cells wire.Values) error {
	width := len(cells) / wire.ValueBytes / len(keys)
	numbers := make([]float64, width)
	for step := range keys {
		// Threads start at different histories, or they would queue for each HMM in turn.
		item := (step + t.index*len(keys)/t.threads) % len(keys)
		_, cell := cells.Cut(item * width)
		err := t.cell(j, func() error {
			return j.client.scorers.Use(keys[item], keys[item].load, func(scorer *likelihood.Scorer) error {
				if blocks := chunk.Blocks(); wire.LogLikelihoodWidth(blocks, scorer.Directions()) != width {
					return fmt.Errorf("a chunk has %d blocks, which cannot give %d values", blocks, width)
				}
				clear(numbers) // copies of a task must agree even where a history is infeasible
				perBlock, slopes := numbers[:chunk.Blocks()], numbers[chunk.Blocks():width-1]
				feasible, err := scorer.Score(chunk, perBlock, slopes)
				wire.PutLogLikelihood(cell, feasible, perBlock, slopes)
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
