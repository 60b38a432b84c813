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

// flatten gives each score as its value, its feasibility, and the number and
// width of its slopes, and then the slopes.
func flatten(scores []search.Score) (flat []float64) {
	for _, score := range scores {
		width := 0
		if len(score.Slopes) > 0 {
			width = len(score.Slopes[0])
		}
		flat = append(flat, score.Value, number(score.Feasible), float64(len(score.Slopes)), float64(width))
		for _, slope := range score.Slopes {
			flat = append(flat, slope...)
		}
	}
	return flat
}

func unflatten(flat []float64) (scores []search.Score, err error) {
	const lead = 4
	for len(flat) > 0 {
		if len(flat) < lead || !(flat[2] >= 0 && flat[3] >= 0 && flat[2]*max(flat[3], 1) <= float64(len(flat)-lead)) {
			return nil, errors.New("the checkpoint holds a malformed score")
		}
		score := search.Score{Value: flat[0], Feasible: flat[1] == 1}
		terms, width := int(flat[2]), int(flat[3])
		flat = flat[lead:]
		for range terms {
			score.Slopes, flat = append(score.Slopes, flat[:width:width]), flat[width:]
		}
		scores = append(scores, score)
	}
	return scores, nil
}
