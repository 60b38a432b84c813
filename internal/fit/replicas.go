package fit

import (
	"context"
	"math"

	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search"
)

// replicaObjective simulates a replica at each point that it is given, and
// returns the slopes of that replica's regions at the peak.
func (s *summit) replicaObjective() (search.Objective, error) {
	query, err := s.query(s.peak.Point, true)
	if err != nil {
		return nil, err
	}
	scorer, err := s.Replicas(s.layout, query, s.grid)
	return s.Remember(func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		requests := make([]replica.Request, len(batch.Points))
		for i, point := range batch.Points {
			truth, err := s.model.Resolve(s.values(point))
			if err != nil {
				return nil, err
			}
			requests[i] = replica.Request{Truth: truth, Seed: sim.Seed(sim.Seed(s.Settings.Seed, int(batch.Seed)), i)}
		}
		results, err := scorer.Score(ctx, requests)
		scores := make([]search.Score, len(results))
		for i, result := range results {
			scores[i] = s.places.score(result, len(s.free))
		}
		return scores, err
	}), err
}

// roundSize is a quarter of the number of replicas. Small data get many, since
// they are cheap, and since their replicas must also estimate a variance.
func (s *summit) roundSize() int {
	const differences, most, leastTerms = 400_000, 50, 40
	if s.Settings.Replicas > 0 {
		return (s.Settings.Replicas + 3) / 4
	}
	// Simulation follows recombinations, where there are more of those than mutations.
	events := float64(s.Data.Counts().Different) * max(s.model.Build(s.best.Values).RecombRate, 1)
	size := min(int(math.Round(differences/events)), most)
	if s.tooFew() {
		size = max(size, leastTerms/s.places.count)
	}
	return max(size, 1)
}
