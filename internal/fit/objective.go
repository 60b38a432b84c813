package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// slopeStep is the step, in the unit cube, over which matrices are differenced.
const slopeStep = 1e-7

// terms says how blocks add up to a score.
type terms struct {
	// of holds the term of each block.
	of    []int
	count int
	// weights, unless nil, holds the weight of each term.
	weights []float64
}

func (t terms) score(result likelihood.Result, dimensions int) search.Score {
	score := search.Score{Feasible: result.Feasible}
	if len(result.Slopes) > 0 {
		score.Slopes = slices.Collect(slices.Chunk(make([]float64, t.count*dimensions), dimensions))
	}
	for block, value := range result.PerBlock {
		weight := 1.0
		if t.weights != nil {
			weight = t.weights[t.of[block]]
		}
		if score.Value += weight * value; score.Slopes != nil {
			floats.AddScaled(score.Slopes[t.of[block]], weight, result.BlockSlopes(block))
		}
	}
	return score
}

// logLikelihood scores points of the space with an evaluator. A point that
// describes no valid history is infeasible.
func (s *space) logLikelihood(evaluator likelihood.Evaluator, t terms) search.Objective {
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		var queries []likelihood.Query
		var places []int
		for i, point := range batch.Points {
			if query, err := s.query(point, batch.WantSlopes); err == nil {
				queries, places = append(queries, query), append(places, i)
			}
		}
		results, err := evaluator.Differentiate(ctx, queries)
		scores := make([]search.Score, len(batch.Points))
		for i, result := range results {
			scores[places[i]] = t.score(result, len(s.free))
		}
		return scores, err
	}
}

// query steps backwards in a coordinate where it cannot step forwards.
func (s *space) query(point []float64, withSlopes bool) (q likelihood.Query, err error) {
	q.History, err = s.model.Resolve(s.values(point))
	for k := 0; k < len(point) && withSlopes && err == nil; k++ {
		d := likelihood.Direction{Step: slopeStep}
		d.Toward, err = s.model.Resolve(s.values(moved(point, k, d.Step)))
		if err != nil || point[k]+d.Step > 1 {
			d.Step = -slopeStep
			d.Toward, err = s.model.Resolve(s.values(moved(point, k, d.Step)))
		}
		q.Directions = append(q.Directions, d)
	}
	return q, err
}

func moved(point []float64, coordinate int, step float64) []float64 {
	point = slices.Clone(point)
	point[coordinate] += step
	return point
}
