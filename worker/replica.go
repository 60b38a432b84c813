package worker

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// replicate fills t.values for a job of the kind wire.Replica.
func (t *thread) replicate(ctx context.Context, j *job) error {
	var settings wire.ReplicaSettings
	if err := json.Unmarshal(j.Settings, &settings); err != nil {
		return fmt.Errorf("malformed settings: %w", err)
	}
	key := scorerKey{string(settings.Options), string(settings.Query)}
	j.client.scorers.Resize(1)
	clear(t.values)
	wanted, stop := whileWanted(j)
	defer stop()
	return j.client.scorers.Use(key, key.load, func(scorer *likelihood.Scorer) error {
		return eachChunk(ctx, t, j, replica.DecodePart, func(part *replica.Part, cells wire.Values) error {
			width := wire.LogLikelihoodWidth(part.Places(), scorer.Directions())
			if len(cells) != len(j.Items)*width*wire.ValueBytes {
				return fmt.Errorf("a part has %d places, which do not fit its cells", part.Places())
			}
			for i, item := range j.Items {
				var request replica.Request
				if err := json.Unmarshal(item, &request); err != nil {
					return fmt.Errorf("malformed request: %w", err)
				}
				_, cell := cells.Cut(i * width)
				err := t.cell(j, func() error {
					result, err := part.ScoreContext(wanted, request, scorer)
					wire.PutLogLikelihood(cell, result.Feasible, result.PerBlock, result.Slopes)
					return err
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}
