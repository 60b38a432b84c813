package searchkit

import (
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/search"
)

// The hunt for a feasible start takes up to huntRounds batches of huntPoints,
// with a standard deviation that grows by huntSigma in each.
const (
	huntRounds = 25
	huntPoints = 20
	huntSigma  = 0.02
)

// Rounds turns a method written as "score these points, then do that" into a
// search.Strategy. The method sees unfolded points, and has converged when it
// requests nothing more.
type Rounds struct {
	pending [][]float64
	resume  func([]Scored)
}

// Request makes the points the next batch, and passes their scores on.
func (r *Rounds) Request(points [][]float64, then func([]Scored)) {
	r.pending, r.resume = points, then
}

// Ask implements search.Strategy.
func (r *Rounds) Ask() search.Batch {
	var batch search.Batch
	for _, point := range r.pending {
		batch.Points = append(batch.Points, Mapped(point, Fold))
	}
	return batch
}

// Tell implements search.Strategy.
func (r *Rounds) Tell(scores []search.Score) {
	scored := Pair(r.pending, scores)
	r.pending = nil
	r.resume(scored)
}

// Begin scores the start, a point of the cube, and passes it or a feasible
// point near it to climb.
func (r *Rounds) Begin(random *rand.Rand, start []float64, climb func(Scored)) {
	var misses int
	var hunt func([]Scored)
	hunt = func(tried []Scored) {
		if best := Best(tried); best.Score.Feasible {
			climb(best)
			return
		}
		misses++
		if misses > huntRounds {
			return
		}
		points := make([][]float64, huntPoints)
		for i := range points {
			points[i] = Mapped(GaussianPoint(random, start, huntSigma*float64(misses)), Unfold)
		}
		r.Request(points, hunt)
	}
	r.Request([][]float64{Mapped(start, Unfold)}, hunt)
}
