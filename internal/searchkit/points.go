package searchkit

import (
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/search"
)

// Scored is a point together with its score.
type Scored struct {
	Point []float64
	Score search.Score
}

// Pair joins points to their scores.
func Pair(points [][]float64, scores []search.Score) []Scored {
	scored := make([]Scored, len(points))
	for i, point := range points {
		scored[i] = Scored{point, scores[i]}
	}
	return scored
}

// Points returns the points without their scores.
func Points(scored []Scored) [][]float64 {
	points := make([][]float64, len(scored))
	for i := range scored {
		points[i] = scored[i].Point
	}
	return points
}

// Rank sorts from best to worst. Ties keep their order.
func Rank(scored []Scored) { slices.SortStableFunc(scored, betterFirst) }

// Best returns the best of one or more points, and the first of any that tie.
func Best(scored []Scored) Scored { return slices.MinFunc(scored, betterFirst) }

// MedianScore is the middle score among the feasible of some ranked points, or
// an infeasible one if there are none.
func MedianScore(ranked []Scored) search.Score {
	feasible := sort.Search(len(ranked), func(i int) bool { return !ranked[i].Score.Feasible })
	return ranked[feasible/2].Score
}

func betterFirst(a, b Scored) int { return BetterFirst(a.Score, b.Score) }

// BetterFirst orders scores from the best.
func BetterFirst(a, b search.Score) int {
	switch {
	case a.Better(b):
		return -1
	case b.Better(a):
		return 1
	}
	return 0
}

// NewRand returns the random numbers of a strategy with the given seed.
func NewRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Clamp returns the nearest number in [0, 1].
func Clamp(coordinate float64) float64 { return min(max(coordinate, 0), 1) }

// StartOrCentre returns a copy of start or, if that is nil, the centre of the cube.
func StartOrCentre(dimensions int, start []float64) []float64 {
	if start == nil {
		return slices.Repeat([]float64{0.5}, dimensions)
	}
	return slices.Clone(start)
}

// UniformPoint draws a point from the whole cube.
func UniformPoint(random *rand.Rand, dimensions int) []float64 {
	point := make([]float64, dimensions)
	for i := range point {
		point[i] = random.Float64()
	}
	return point
}

// GaussianPoint draws a point around centre, clamped to the cube.
func GaussianPoint(random *rand.Rand, centre []float64, sigma float64) []float64 {
	point := make([]float64, len(centre))
	for i := range point {
		point[i] = Clamp(centre[i] + sigma*random.NormFloat64())
	}
	return point
}

// Along returns from + multiple*direction.
func Along(from []float64, multiple float64, direction []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(from)), from, multiple, direction)
}

// Towards returns the point a fraction of the way from one point to another.
func Towards(from []float64, fraction float64, to []float64) []float64 {
	return Along(from, fraction, Along(to, -1, from))
}
