package auto

import (
	"slices"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// race runs ascents side by side, as one strategy. An ascent that joins a
// higher one is dropped, and one that cannot catch up with the leader is stopped.
type race struct {
	climbers []*newton.Climber // best first
	// patience is how many steps, at its present pace, a climber may lag.
	patience float64
	// knowsPeaks also drops an ascent on the last slope to a peak that another has reached.
	knowsPeaks bool
}

func newRace(starts [][]float64, tolerance, patience float64) *race {
	r := &race{patience: patience}
	for _, start := range starts {
		r.climbers = append(r.climbers, newton.New(start, tolerance))
	}
	return r
}

func (r *race) Ask() search.Batch {
	batch := search.Batch{WantSlopes: true}
	for _, c := range r.climbers {
		batch.Points = append(batch.Points, c.Ask().Points...)
	}
	return batch
}

func (r *race) Tell(scores []search.Score) {
	for _, c := range r.climbers {
		if !c.Converged() {
			c.Tell(scores[:1])
			scores = scores[1:]
		}
	}
	slices.SortStableFunc(r.climbers, func(a, b *newton.Climber) int { return searchkit.BetterFirst(a.Score(), b.Score()) })
	var kept []*newton.Climber
	for _, c := range r.climbers {
		redundant := func(higher *newton.Climber) bool { return c.Joins(higher) || r.knowsPeaks && c.Approaches(higher) }
		if c.Score().Feasible && !slices.ContainsFunc(kept, redundant) {
			kept = append(kept, c)
			if kept[0].Score().Value-c.Score().Value > r.patience*c.Pace() {
				c.Stop()
			}
		}
	}
	r.climbers = kept
}

func (r *race) optima() (optima []Optimum) {
	for _, c := range r.climbers {
		optima = append(optima, Optimum{c.Point(), c.Score(), c.Converged() && !c.Stopped()})
	}
	return optima
}
