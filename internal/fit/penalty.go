package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// penalty is the model's penalty at a point, if it has one.
func (s *space) penalty(point []float64) float64 {
	if s.model.Penalty == nil {
		return 0
	}
	return s.model.Penalty(s.values(point))
}

// penalised subtracts the penalty from an objective that covers a share of the data.
func (s *space) penalised(objective search.Objective, share float64) search.Objective {
	if s.model.Penalty == nil {
		return objective
	}
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		scores, err := objective(ctx, batch)
		for i := range scores {
			score := &scores[i]
			score.Value -= share * s.penalty(batch.Points[i])
			if len(score.Slopes) == 0 {
				continue
			}
			slope, curvature := s.penaltyDerivatives(batch.Points[i])
			for _, term := range score.Slopes {
				floats.AddScaled(term, -share/float64(len(score.Slopes)), slope)
			}
			curvature.Scale(share, curvature)
			score.Stiffness = slices.Collect(slices.Chunk(curvature.RawMatrix().Data, len(slope)))
		}
		return scores, err
	}
}

func (s *space) penaltyDerivatives(point []float64) (slope []float64, curvature *mat.Dense) {
	const step = 1e-5
	// The cube's walls would flatten a difference that crossed them.
	inside := make([]float64, len(point))
	for k, unit := range point {
		inside[k] = min(max(unit, step), 1-2*step)
	}
	var hessian mat.SymDense
	fd.Hessian(&hessian, s.penalty, inside, &fd.Settings{Formula: fd.Forward, Step: step})
	return fd.Gradient(nil, s.penalty, inside, &fd.Settings{Formula: fd.Central, Step: step}), mat.DenseCopyOf(&hessian)
}
