package fit

import (
	"context"
	"math"
	"strconv"

	"github.com/coalswarm/coalswarm/demography"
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
			requests[i] = replica.Request{Truth: s.truth(point), Seed: sim.Seed(sim.Seed(s.Settings.Seed, int(batch.Seed)), i)}
		}
		results, err := scorer.Score(ctx, requests)
		scores := make([]search.Score, len(results))
		for i, result := range results {
			scores[i] = s.places.score(result, len(s.free))
		}
		return scores, err
	}), err
}

// truthDigits is the precision of the values that are simulated from.
const truthDigits = 5

// truth is the history to simulate for a feasible point. Processors differ in the
// last digits of a fit, and a simulator turns any difference into another random
// draw, so the free parameters are rounded, unless that leaves the model.
func (s *space) truth(point []float64) demography.Demography {
	values := s.values(point)
	for _, i := range s.free {
		values[i], _ = strconv.ParseFloat(strconv.FormatFloat(values[i], 'g', truthDigits, 64), 64) // it was just written
	}
	history, err := s.model.Resolve(values)
	if err != nil {
		return s.model.Build(s.values(point))
	}
	return history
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
