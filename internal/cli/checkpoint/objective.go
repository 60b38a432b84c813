package checkpoint

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/coalswarm/coalswarm/search"
)

// Remember returns an objective whose batches go through the journal.
func (j *Journal) Remember(objective search.Objective) search.Objective {
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		answer, err := j.Recall(encodeBatch(batch), func() ([]float64, error) {
			scores, err := objective(ctx, batch)
			return flatten(scores), err
		})
		if err != nil {
			return nil, err
		}
		return unflatten(answer)
	}
}

func encodeBatch(batch search.Batch) []byte {
	request := binary.LittleEndian.AppendUint64(nil, batch.Seed)
	request = appendFloats(request, []float64{number(batch.WantSlopes), float64(len(batch.Points))})
	for _, point := range batch.Points {
		request = appendFloats(request, point)
	}
	return request
}

func number(flag bool) float64 {
	if flag {
		return 1
	}
	return 0
}

// flatten gives each score as its value and feasibility, and then each of its
// matrices as a height, a width and the rows.
func flatten(scores []search.Score) (flat []float64) {
	for _, score := range scores {
		flat = append(flat, score.Value, number(score.Feasible))
		for _, matrix := range matrices(&score) {
			width := 0
			if len(*matrix) > 0 {
				width = len((*matrix)[0])
			}
			flat = append(flat, float64(len(*matrix)), float64(width))
			for _, row := range *matrix {
				flat = append(flat, row...)
			}
		}
	}
	return flat
}

func matrices(score *search.Score) []*[][]float64 {
	return []*[][]float64{&score.Slopes, &score.Stiffness}
}

func unflatten(flat []float64) (scores []search.Score, err error) {
	for len(flat) > 1 {
		score := search.Score{Value: flat[0], Feasible: flat[1] == 1}
		flat = flat[2:]
		for _, matrix := range matrices(&score) {
			if fits := len(flat) > 1 && min(flat[0], flat[1]) >= 0 && flat[0]*max(flat[1], 1) <= float64(len(flat)-2); !fits {
				return nil, errors.New("the checkpoint holds a malformed score")
			}
			height, width := int(flat[0]), int(flat[1])
			flat = flat[2:]
			for range height {
				*matrix, flat = append(*matrix, flat[:width:width]), flat[width:]
			}
		}
		scores = append(scores, score)
	}
	return scores, nil
}
