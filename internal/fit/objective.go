package fit

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

const (
	// slopeStep is the step, in the unit cube, of a central difference.
	slopeStep = 1e-5
	// mostSlopes limits the terms of a score; neighbouring blocks share one.
	mostSlopes = 256
)

// objective scores points of the space with an evaluator.
func (s *space) objective(evaluator likelihood.Evaluator) search.Objective {
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		var points [][]float64
		for _, point := range batch.Points {
			points = append(points, point)
			for k := 0; k < len(point) && batch.WantSlopes; k++ {
				below, above := slices.Clone(point), slices.Clone(point)
				below[k], above[k] = max(point[k]-slopeStep, 0), min(point[k]+slopeStep, 1)
				points = append(points, below, above)
			}
		}
		results, err := s.evaluate(ctx, evaluator, points)
		if err != nil {
			return nil, err
		}
		scores := make([]search.Score, len(batch.Points))
		each := len(points) / len(scores)
		for i := range scores {
			result := results[i*each]
			scores[i] = search.Score{Value: result.Total(), Feasible: result.Feasible}
			if batch.WantSlopes && result.Feasible {
				scores[i].Slopes = slopes(points[i*each:][:each], results[i*each:][:each])
			}
		}
		return scores, nil
	}
}

// evaluate counts a point that describes no valid history as infeasible.
func (s *space) evaluate(ctx context.Context, evaluator likelihood.Evaluator, points [][]float64) ([]likelihood.Result, error) {
	var histories []demography.Demography
	var places []int
	for i, point := range points {
		if history, err := s.model.Resolve(s.values(point)); err == nil {
			histories, places = append(histories, history), append(places, i)
		}
	}
	scored, err := evaluator.Evaluate(ctx, histories)
	results := make([]likelihood.Result, len(points))
	for i, result := range scored {
		results[places[i]] = result
	}
	return results, err
}

// slopes takes a point and then its neighbours below and above in each coordinate.
func slopes(points [][]float64, results []likelihood.Result) [][]float64 {
	blocks := len(results[0].PerBlock)
	terms := make([][]float64, min(blocks, mostSlopes))
	for term := range terms {
		terms[term] = make([]float64, len(points[0]))
	}
	for k := range points[0] {
		below, above := 1+2*k, 2+2*k
		if !results[below].Feasible {
			below = 0
		}
		if !results[above].Feasible {
			above = 0
		}
		for block := 0; block < blocks && below != above; block++ {
			rise := results[above].PerBlock[block] - results[below].PerBlock[block]
			terms[block*len(terms)/blocks][k] += rise / (points[above][k] - points[below][k])
		}
	}
	return terms
}
