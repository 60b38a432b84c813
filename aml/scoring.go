package aml

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// score is one run of the default method.
func (c *chain) score() {
	c.screen()
	c.approach()
	c.refine()
}

// screen starts from the points of a Latin hypercube whose summaries are
// nearest in rank to the observed ones.
func (c *chain) screen() {
	const kept = 5
	n := 10*(c.p+c.d) + 20
	points := mat.NewDense(n, c.p, nil)
	for i := range c.p {
		for row, stratum := range c.random.Perm(n) {
			points.Set(row, i, (float64(stratum)+c.random.Float64())/float64(n))
		}
	}
	var draws []Draw
	for row := range n {
		draws = c.drawsAt(draws, points.RawRowView(row), 1)
	}
	distances := rankDistances(c.simulate(draws), c.observed)
	order := c.random.Perm(n)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	c.x, c.shape = make([]float64, c.p), identity(c.p, 0.1)
	for _, row := range order[:kept] {
		floats.AddScaled(c.x, 1.0/kept, points.RawRowView(row))
	}
	c.begin("screen")
}

// rankDistances is each row's squared distance from a target, in mid-ranks.
func rankDistances(sample *mat.Dense, target []float64) []float64 {
	n, _ := sample.Dims()
	distances := make([]float64, n)
	for j := range target {
		column := mat.Col(nil, j, sample)
		sorted := slices.Sorted(slices.Values(column))
		rank := func(value float64) float64 {
			below, _ := slices.BinarySearch(sorted, value)
			notAbove, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
			return float64(below+notAbove) / 2
		}
		targetRank := rank(target[j])
		for i, value := range column {
			gap := rank(value) - targetRank
			distances[i] += gap * gap
		}
	}
	return distances
}

// approach takes long steps from small rounds, until two in a row have settled
// or half of the budget is gone.
func (c *chain) approach() {
	n := smallestRound(c.p, c.d)
	for settled := 0; settled < 2 && c.spent+2*n <= c.budget/2; {
		q := c.scoreRound(n)
		move, size := c.step(q, 2*math.Sqrt(float64(c.p)))
		settled++
		if q.blind || size >= float64(c.p) || decompose(q.curvature).values[c.p-1] >= 9 {
			settled = 0
		}
		c.advance(1, move)
		c.rescale(q)
		c.record("approach")
	}
}

// refine spends what is left on rounds that double in size, and averages their
// answers. A step beyond the noise restarts the average, and earns another small
// round, unless it turns back: on a curved ridge, that is an overshoot.
func (c *chain) refine() {
	const extraRounds = 4
	p, excess := float64(c.p), float64(c.d-c.p)
	averaged, repeats, previous := 0, 0, make([]float64, c.p)
	for shares := []int{7, 3, 1}; len(shares) > 0; {
		// A vast budget makes more rounds, not larger ones, so that memory stays bounded.
		n := (c.budget - c.spent) / shares[0]
		parts := 1 + n/max(batchValues/(c.p+c.d), 8*smallestRound(c.p, c.d))
		n = n / parts &^ 3
		var q quadratic
		if c.isLocal() {
			q = c.localRound(n)
		} else {
			q = c.scoreRound(n / 2)
		}
		move, size := c.step(q, math.Sqrt(p))
		noise := 20 * p * (1 + excess) / float64(n)
		travelling := size > max(0.1, noise) && dot(c.inShapeUnits(move), c.inShapeUnits(previous)) >= 0
		if travelling {
			averaged = 0
		}
		averaged += n
		share := float64(n) / float64(averaged)
		c.converged = share*share*size <= max(0.25*p, noise)
		c.advance(share, move)
		c.rescale(q)
		c.record("refine")

		roomy := (c.budget-c.spent)/7 >= 3*smallestRound(c.p, c.d)
		previous = move
		if travelling && len(shares) == 3 && repeats < extraRounds && roomy {
			repeats++
		} else if parts == 1 || len(shares) > 1 {
			shares = shares[1:]
		}
	}
}

func (c *chain) inShapeUnits(move []float64) []float64 {
	return solve(c.shape, mat.NewVecDense(c.p, move)).RawMatrix().Data
}

// surveyRounds is enough to shrink a cloud from a tenth of the box to a thousandth.
const surveyRounds = 7

// survey learns the shape and the covariance at x, without moving.
func (c *chain) survey(rounds, n int) {
	for range rounds {
		c.rescale(c.scoreRound(n))
	}
}
