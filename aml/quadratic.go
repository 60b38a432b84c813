package aml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// quadratic approximates the log-likelihood at x + shape*e by gradient'e - e'(curvature)e/2.
type quadratic struct {
	gradient  []float64
	curvature *mat.Dense
	// noise is what sampling error adds to each eigenvalue of the curvature.
	noise float64
	// blind means that a summary missed its observed value and did not vary.
	blind bool
}

// fromCloud changes the units of q from those of a cloud to those of the chain.
func (c *chain) fromCloud(q quadratic, k cloud) quadratic {
	change := solve(k.shape, c.shape)
	q.gradient = times(change.T(), q.gradient)
	q.curvature = product(change.T(), product(q.curvature, change))
	return q
}

// step is the best e that stays in the box and is no longer than radius.
// It returns the move in the cube, and the step's squared length in standard errors.
func (c *chain) step(q quadratic, radius float64) (move []float64, size float64) {
	curvature := decompose(q.curvature)
	for damping := 0.001; ; damping *= 1.5 {
		inverse := curvature.apply(func(value float64) float64 { return 1 / (max(value, 0) + damping) })
		e := c.holdAtWalls(times(inverse, q.gradient), inverse)
		if dot(e, e) <= radius*radius || math.IsInf(damping, 1) {
			return times(c.shape, e), dot(e, times(q.curvature, e))
		}
	}
}

// holdAtWalls pins the coordinates that e would take out of the box, worst
// first, and lets the others take their best values given that.
func (c *chain) holdAtWalls(e []float64, inverse *mat.Dense) []float64 {
	var pinned []int
	for {
		worst, excess := -1, 0.0
		for i, unit := range c.x {
			target := unit + dot(c.shape.RawRowView(i), e)
			if beyond := target - clip(target); math.Abs(beyond) > math.Abs(excess) && !slices.Contains(pinned, i) {
				worst, excess = i, beyond
			}
		}
		if worst < 0 {
			return e
		}
		pinned = append(pinned, worst)
		response := times(inverse, c.shape.RawRowView(worst))
		if give := dot(c.shape.RawRowView(worst), response); give > 0 {
			floats.AddScaled(e, -excess/give, response)
			inverse.RankOne(inverse, -1/give, mat.NewVecDense(c.p, response), mat.NewVecDense(c.p, response))
		}
	}
}

func (c *chain) advance(share float64, move []float64) {
	for i := range c.x {
		c.x[i] = clip(c.x[i] + share*move[i])
	}
}
