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
	Compute: score,
}

func logLikelihoodWidth(blocks, directions int) int { return 1 + blocks*(1+directions) }

// putLogLikelihood overwrites the start of dst with one cell.
func putLogLikelihood(dst wire.Values, feasible bool, perBlock, slopes []float64) {
	dst.Set(0, 0)
	if feasible {
		dst.Set(0, 1)
	}
	for i, value := range perBlock {
		dst.Set(1+i, value)
	}
	for i, value := range slopes {
		dst.Set(1+len(perBlock)+i, value)
	}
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

func score(j Job) error {
	j.KeepScorers(j.RoundItems)
	options, keys := string(j.Settings), make([]ScorerKey, len(j.Items))
	for i, item := range j.Items {
		keys[i] = ScorerKey{options, string(item)}
	}
	return eachChunk(j, compileChunk, func(chunk *likelihood.Chunk, cells wire.Values) error {
		return scoreChunk(j, keys, chunk, cells)
	})
}

func compileChunk(encoded []byte) (*likelihood.Chunk, error) {
	blocks, err := align.DecodeBlocks(encoded)
	if err != nil {
		return nil, err
	}
	return likelihood.Compile(blocks)
}

func scoreChunk(j Job, keys []ScorerKey, chunk *likelihood.Chunk, cells wire.Values) error {
	width := len(cells) / wire.ValueBytes / len(keys)
	numbers := make([]float64, width)
	for step := range keys {
		// Threads start at different histories, or they would queue for each HMM in turn.
		item := (step + j.Thread*len(keys)/j.Threads) % len(keys)
		_, cell := cells.Cut(item * width)
		err := j.Cell(func() error {
			return j.UseScorer(keys[item], func(scorer *likelihood.Scorer) error {
				if blocks := chunk.Blocks(); logLikelihoodWidth(blocks, scorer.Directions()) != width {
					return fmt.Errorf("a chunk has %d blocks, which cannot give %d values", blocks, width)
				}
				clear(numbers) // copies of a task must agree even where a history is infeasible
				perBlock, slopes := numbers[:chunk.Blocks()], numbers[chunk.Blocks():width-1]
				feasible, err := scorer.Score(chunk, perBlock, slopes)
				putLogLikelihood(cell, feasible, perBlock, slopes)
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
