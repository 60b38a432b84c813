package task

import (
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// LogLikelihood tasks score histories. The settings are likelihood.Options as
// JSON, and each item is the output of EncodeQuery. A chunk is the output of
// align.AppendBlocks. A cell is 1 if the history is feasible and 0 if not,
// followed by the log-likelihood of each block and then each block's slopes.
// An item's size is its number of directions.
var LogLikelihood = Kind[[]align.Block]{
	Name:   "loglik",
	Append: align.AppendBlocks,
	TooLarge: func(chunk []align.Block) error {
		return fmt.Errorf("the blocks of %s are too large to send to a worker: use a smaller block size", chunk[0].Contig)
	},
	Width:   func(chunk []align.Block, directions int) int { return logLikelihoodWidth(len(chunk), directions) },
	Compute: func(j Job) error { return score(j, putBlocks) },
}

func logLikelihoodWidth(blocks, directions int) int { return 1 + blocks*(1+directions) }

// putLogLikelihood overwrites the start of dst with one cell.
func putLogLikelihood(dst wire.Values, result likelihood.Result) {
	dst.Set(0, 0)
	if result.Feasible {
		dst.Set(0, 1)
	}
	for i, value := range result.PerBlock {
		dst.Set(1+i, value)
	}
	for i, value := range result.Slopes {
		dst.Set(1+len(result.PerBlock)+i, value)
	}
}

func putBlocks(ref wire.Chunk, result likelihood.Result, cell wire.Values) error {
	if 1+len(result.PerBlock)+len(result.Slopes) != ref.Width {
		return fmt.Errorf("a chunk has %d blocks, which cannot give %d values", len(result.PerBlock), ref.Width)
	}
	putLogLikelihood(cell, result)
	return nil
}

// ReadLogLikelihood reverses putLogLikelihood.
func ReadLogLikelihood(cell wire.Values, perBlock, slopes []float64) (feasible bool) {
	for i := range perBlock {
		perBlock[i] = cell.At(1 + i)
	}
	for i := range slopes {
		slopes[i] = cell.At(1 + len(perBlock) + i)
	}
	return cell.At(0) == 1
}

// putter writes the result of a chunk's blocks into a cell, if it fits.
type putter func(ref wire.Chunk, result likelihood.Result, cell wire.Values) error

func score(j Job, put putter) error {
	j.KeepScorers(j.RoundItems)
	options, keys := string(j.Settings), make([]ScorerKey, j.Items.Len())
	for i, item := range j.Items.All() {
		keys[i] = ScorerKey{options, string(item)}
	}
	return eachChunk(j, compileChunk, func(ref wire.Chunk, chunk *likelihood.Chunk, cells wire.Values) error {
		for step := range keys {
			// Threads start at different histories, or they would queue for each HMM in turn.
			item := (step + j.Thread*len(keys)/j.Threads) % len(keys)
			_, cell := cells.Cut(item * ref.Width)
			err := j.Cell(func() error {
				return j.UseScorer(keys[item], func(scorer *likelihood.Scorer) (err error) {
					result := likelihood.NewResult(chunk.Blocks(), scorer.Directions())
					if result.Feasible, err = scorer.Score(chunk, result.PerBlock, result.Slopes); err != nil {
						return err
					}
					return put(ref, result, cell)
				})
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func compileChunk(encoded []byte) (*likelihood.Chunk, error) {
	blocks, err := align.DecodeBlocks(encoded)
	if err != nil {
		return nil, err
	}
	return likelihood.Compile(blocks)
}
