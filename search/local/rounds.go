package local

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// The hunt for a feasible start takes up to huntRounds batches of huntPoints,
// with a standard deviation that grows by huntSigma in each.
const (
	huntRounds = 25
	huntPoints = 20
	huntSigma  = 0.02
)

// rounds turns a method written as "score these points, then do that" into a
// search.Strategy. The method sees unfolded points, and has converged when it
// requests nothing more.
type rounds struct {
	pending [][]float64
	resume  func([]searchkit.Scored)
}

func (r *rounds) request(points [][]float64, then func([]searchkit.Scored)) {
	r.pending, r.resume = points, then
}

func (r *rounds) Ask() search.Batch {
	var batch search.Batch
	for _, point := range r.pending {
		batch.Points = append(batch.Points, mapped(point, fold))
	}
	return batch
}

func (r *rounds) Tell(scores []search.Score) {
	scored := searchkit.Pair(r.pending, scores)
	r.pending = nil
	r.resume(scored)
}

// begin scores the start, a point of the cube, and passes it or a feasible
// point near it to climb.
func (r *rounds) begin(random *rand.Rand, start []float64, climb func(searchkit.Scored)) {
	var misses int
	var hunt func([]searchkit.Scored)
	hunt = func(tried []searchkit.Scored) {
		if best := searchkit.Best(tried); best.Score.Feasible {
			climb(best)
			return
		}
		if misses++; misses > huntRounds {
			return
		}
		points := make([][]float64, huntPoints)
		for i := range points {
			points[i] = mapped(searchkit.GaussianPoint(random, start, huntSigma*float64(misses)), unfold)
		}
		r.request(points, hunt)
	}
	r.request([][]float64{mapped(start, unfold)}, hunt)
}

// along returns from + multiple*direction.
func along(from []float64, multiple float64, direction []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(from)), from, multiple, direction)
}

// towards returns the point a fraction of the way from one point to another.
func towards(from []float64, fraction float64, to []float64) []float64 {
	return along(from, fraction, along(to, -1, from))
}
