package fit

import (
	"context"
	"fmt"
	"math"

	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search"
)

const (
	// A region is long enough to be nearly independent of its neighbours. The
	// first and last block of a contig are short, so a little under 1 Mbp will do.
	leastRegionBases = 900_000
	mostRegions      = 200
	// Fewer regions than this cannot estimate a variance.
	leastRegions = 20
)

// regions cuts the genome into long stretches, each with all its pairs.
type regions struct {
	layout *replica.Layout
	// places and blocks hold the region of each of the layout's places and blocks.
	places, blocks terms
}

func (f *fitter) newRegions() (*regions, error) {
	g := &regions{layout: replica.NewLayout(f.ordered)}
	var total, open int64
	for _, bases := range g.layout.Bases {
		total += bases
	}
	length := max(leastRegionBases, total/mostRegions)
	for _, bases := range g.layout.Bases {
		if g.places.count == 0 || open >= length {
			g.places.count, open = g.places.count+1, 0
		}
		g.places.of, open = append(g.places.of, g.places.count-1), open+bases
	}
	g.blocks.count = g.places.count
	for _, place := range g.layout.Place {
		g.blocks.of = append(g.blocks.of, g.places.of[place])
	}
	if f.Settings.Bootstrap > 0 && g.tooFew() {
		return nil, fmt.Errorf("--bootstrap needs %d regions of 1 Mbp, and the data have %d; without it the intervals come from simulation", leastRegions, g.blocks.count)
	}
	return g, nil
}

func (g *regions) tooFew() bool { return g.blocks.count < leastRegions }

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
		return s.places.scores(results, len(s.free)), err
	}), err
}

func (t terms) scores(results []likelihood.Result, dimensions int) []search.Score {
	scores := make([]search.Score, len(results))
	for i, result := range results {
		scores[i] = t.score(result, dimensions)
	}
	return scores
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
