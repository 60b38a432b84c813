package aml

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// chain is one search: a run, or the refit of a bootstrap data set. It is
// written as if it simulated for itself; see lockstep.
type chain struct {
	problem  Problem
	p, d     int
	observed []float64
	random   *rand.Rand
	ask      func([]Draw) []float64

	budget, spent int
	// thinning is the variance of its simulations over that of whole data sets.
	thinning int
	// start, unless nil, takes the place of the start that the search finds.
	start []float64

	// x is the estimate, in the unit cube. The columns of shape are about one
	// standard error long, so x + shape*z is a cloud for standard normal z.
	// The shape is for what is simulated, and the covariance for whole data sets.
	x          []float64
	shape      *mat.Dense
	covariance *mat.Dense
	// weak means that some direction had hardly any curvature.
	weak      bool
	converged bool
	trace     []Step
}

// Purposes of random streams.
const (
	forRun = iota << 32
	forCheck
	forBootstrap
	forRefit
)

func (l *lockstep) newChain(seed, stream uint64, budget int) *chain {
	problem := l.problem
	// Neighbouring seeds of one generator are mixed into unrelated states of another.
	mixer := rand.NewPCG(seed, stream)
	return &chain{
		problem: problem, p: len(problem.Parameters), d: len(problem.Summaries), observed: problem.observed(),
		random: rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64())), budget: budget, thinning: max(l.thinned.Factor, 1),
	}
}

// isLocal reports whether the chain can learn the likelihood itself, and not only a quasi-likelihood.
// That of thinned summaries is not the one that is wanted.
func (c *chain) isLocal() bool { return c.d <= fewSummaries && c.thinning == 1 }

// drawsAt appends n draws at one point.
func (c *chain) drawsAt(draws []Draw, point []float64, n int) []Draw {
	values := c.problem.values(point)
	for range n {
		draws = append(draws, Draw{values, c.random.Uint64()})
	}
	return draws
}

// simulate returns a row of summaries for each draw.
func (c *chain) simulate(draws []Draw) *mat.Dense {
	summaries := c.ask(draws)
	c.spent += len(draws)
	return mat.NewDense(len(draws), c.d, summaries)
}

// simulateEach returns a sample of n at each point.
func (c *chain) simulateEach(points [][]float64, n int) []*mat.Dense {
	draws := make([]Draw, 0, n*len(points))
	for _, point := range points {
		draws = c.drawsAt(draws, point, n)
	}
	return splitRows(c.simulate(draws), len(points))
}

// begin records the point from which a run sets out.
func (c *chain) begin(stage string) {
	if c.start != nil {
		c.x = c.start
	}
	c.record(stage)
}

func (c *chain) record(stage string) {
	c.trace = append(c.trace, Step{Stage: stage, Simulations: c.spent, Values: c.problem.values(c.x)})
}

func clip(unit float64) float64 { return min(max(unit, 0), 1) }

// onBound reports whether a coordinate of the cube is, for all purposes, at a wall.
func onBound(unit float64) bool { return min(unit, 1-unit) < 1e-4 }
