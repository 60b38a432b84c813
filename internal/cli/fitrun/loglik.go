package fitrun

import (
	"context"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/likelihood"
)

// LogLikelihoods scores the model at each point, on the stated genome. It tells progress how many are done.
func (j Job) LogLikelihoods(ctx context.Context, points [][]float64, progress func(done int)) ([]float64, error) {
	first := j.Model.Build(points[0])
	first.Genome = j.Genome.Stated
	evaluator, err := fit.NewEvaluator(j.Data, first, j.Options)
	if err != nil {
		return nil, WithAdvice(err)
	}
	defer fit.Release(evaluator)
	// A batch may hold a value for each point and block.
	const (
		mostValues = 1 << 20
		mostPoints = 1 << 10
	)
	values := make([]float64, 0, len(points))
	for batch := range slices.Chunk(points, min(1+mostValues/len(j.Data.Blocks()), mostPoints)) {
		histories := make([]demography.Demography, len(batch))
		for i, point := range batch {
			histories[i], err = j.Model.Resolve(point)
			if err != nil {
				return nil, fmt.Errorf("point %d: %w", len(values)+i+1, err)
			}
			histories[i].Genome = j.Genome.Stated
		}
		results, err := likelihood.Sum(ctx, evaluator, likelihood.Queries(histories), likelihood.Groups{})
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			if !result.Feasible && j.Data.Triples != nil {
				return nil, fmt.Errorf("point %d has no likelihood, since its recomb_rate is too high for a triple, or the three may never meet", len(values)+1)
			} else if !result.Feasible {
				return nil, fmt.Errorf("point %d has no likelihood, since a pair may never find a common ancestor", len(values)+1)
			}
			values = append(values, result.All)
		}
		progress(len(values))
	}
	return values, nil
}
