package fitrun

import (
	"context"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/likelihood"
)

// LogLikelihoods scores a model at each point, on a genome. It tells progress how many are done.
func LogLikelihoods(
	ctx context.Context, backend fit.Backend, blocks []align.Block, options likelihood.Options,
	model *demography.Model, genome demography.Genome, points [][]float64, progress func(done int),
) ([]float64, error) {
	evaluator, err := backend.Evaluator(blocks, options)
	if err != nil {
		return nil, err
	}
	defer fit.Release(evaluator)
	// A batch holds a value for each point and block.
	const (
		mostValues = 1 << 20
		mostPoints = 1 << 10
	)
	values := make([]float64, 0, len(points))
	for batch := range slices.Chunk(points, min(1+mostValues/len(blocks), mostPoints)) {
		histories := make([]demography.Demography, len(batch))
		for i, point := range batch {
			histories[i], err = model.Resolve(point)
			if err != nil {
				return nil, fmt.Errorf("point %d: %w", len(values)+i+1, err)
			}
			histories[i].Genome = genome
		}
		results, err := evaluator.Evaluate(ctx, histories)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			if !result.Feasible {
				return nil, fmt.Errorf("point %d has no likelihood, since a pair may never find a common ancestor",
					len(values)+1)
			}
			values = append(values, result.Total())
		}
		progress(len(values))
	}
	return values, nil
}
