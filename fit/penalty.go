package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// penalised subtracts the penalty from an objective that covers a share of the data.
func (s *space) penalised(objective search.Objective, share float64) search.Objective {
	if len(s.model.Penalty) == 0 {
		return objective
	}
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		scores, err := objective(ctx, batch)
		for i := range scores {
			score := &scores[i]
			score.Value -= share * s.model.Penalty.Value(s.values(batch.Points[i]))
			if len(score.Slopes) == 0 {
				continue
			}
			gradient, hessian := s.penaltyDerivatives(batch.Points[i])
			for _, group := range score.Slopes {
				floats.AddScaled(group, -share/float64(len(score.Slopes)), gradient)
			}
			hessian.Scale(share, hessian)
			score.Stiffness = slices.Collect(slices.Chunk(hessian.RawMatrix().Data, len(gradient)))
		}
		return scores, err
	}
}

// penaltyDerivatives are in the unit cube, whose coordinates are linear in the logarithms of the parameters.
func (s *space) penaltyDerivatives(point []float64) (gradient []float64, hessian *mat.Dense) {
	first, second := s.model.Penalty.LogDerivatives(s.values(point))
	gradient = make([]float64, len(point))
	hessian = mat.NewDense(len(point), len(point), nil)
	for k, i := range s.free {
		gradient[k] = first[i] * s.logSpan(k)
		for l, j := range s.free {
			if second[i][j] != 0 {
				hessian.Set(k, l, second[i][j]*s.logSpan(k)*s.logSpan(l))
			}
		}
	}
	return gradient, hessian
}
