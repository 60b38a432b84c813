package aml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// densityDraws make one estimate of the likelihood.
	densityDraws = 50
	// The first step is calibrated to be firstStep of the box, from this many gradients.
	calibrationGradients = 5
	firstStep            = 0.02
	longestStep          = 0.1
	widestDifference     = 0.1
	fewestIterations     = 30
	// stableGain limits SPSA's first gain, in variances over the number of parameters.
	stableGain = 8
)

// climber is one run of a stochastic gradient method, with gains a/(k+A) and
// differences c/k^(1/6) at iteration k.
type climber struct {
	*chain
	method  Method
	density density

	gains, differences []float64 // a and c, for each parameter
	delay              float64   // A
	path               [][]float64
}

func gradientCost(method Method, p int) int {
	if method == SPSA {
		return 2 * densityDraws
	}
	return 2 * densityDraws * p
}

func leastGradientBudget(method Method, p, d int) int {
	surveys := 2 * (surveyRounds + finalSurvey) * smallestRound(p, d)
	tests := (maxBlocks + 1) * fewestRepeats * densityDraws
	return startCost(p) + surveys + tests + (calibrationGradients+fewestIterations)*gradientCost(method, p)
}

// finalSurvey is the size of the round that gives standard errors, in smallest rounds.
const finalSurvey = 10

// climb reports the mean of the last half of the iterates, because the gain
// never falls below 1/11 of its first value.
func (c *chain) climb(method Method, kernel Kernel) error {
	g := &climber{chain: c, method: method, density: density{kernel: kernel, observed: c.observed}}
	if err := g.findStart(); err != nil {
		return err
	}
	round := smallestRound(c.p, c.d)
	c.shape = identity(c.p, 0.1)
	c.survey(surveyRounds, round)

	cost := gradientCost(method, c.p)
	left := c.budget - c.spent - 2*finalSurvey*round - calibrationGradients*cost
	repeats := min(max(left/10/((maxBlocks+1)*densityDraws), fewestRepeats), mostRepeats)
	iterations := (left - (maxBlocks+1)*repeats*densityDraws) / cost
	g.calibrate(iterations)
	g.iterate(iterations, repeats)

	c.x, _ = moments(mat.NewDense(len(g.path)-len(g.path)/2, c.p, slices.Concat(g.path[len(g.path)/2:]...)))
	c.survey(1, finalSurvey*round)
	c.record("average")
	return nil
}

// calibrate sets the differences to two standard errors, each with the other
// parameters held, and the gains from the slope at the start.
func (g *climber) calibrate(iterations int) {
	information := gram(solve(g.shape, identity(g.p, 1)), 1)
	g.differences, g.gains = make([]float64, g.p), make([]float64, g.p)
	for i := range g.p {
		g.differences[i] = min(2*inverseRoot(information.At(i, i)), widestDifference)
	}
	slopes := make([]float64, g.p)
	for range calibrationGradients {
		for i, slope := range g.gradient(1) {
			slopes[i] += math.Abs(slope) / calibrationGradients
		}
	}
	g.delay = 0.1 * float64(iterations)
	for i := range g.p {
		first := firstStep / max(floats.Max(slopes), 1)
		if g.method == SPSA {
			// From a good start the slope is slight, and a gain to match would
			// let each parameter's error throw all the others about.
			first = min(first, stableGain/(float64(g.p)*information.At(i, i)))
		}
		g.gains[i] = first * (g.delay + 1)
	}
}

func (g *climber) move(boost float64) {
	k := float64(len(g.path) + 1)
	for i, slope := range g.gradient(k) {
		g.x[i] = clip(g.x[i] + min(max(boost*g.gains[i]/(k+g.delay)*slope, -longestStep), longestStep))
	}
	g.path = append(g.path, slices.Clone(g.x))
}

// gradient estimates the slope of the log-likelihood at x, in iteration k.
func (g *climber) gradient(k float64) []float64 {
	widths := floats.ScaleTo(make([]float64, g.p), math.Pow(k, -1.0/6), g.differences)
	var offsets [][]float64
	if g.method == SPSA {
		offsets = append(offsets, floats.MulTo(widths, widths, g.randomSigns()))
	} else {
		for i, width := range widths {
			offsets = append(offsets, make([]float64, g.p))
			offsets[i][i] = width
		}
	}
	draws := make([]Draw, 0, gradientCost(g.method, g.p))
	for _, offset := range offsets {
		draws = g.drawsAcross(draws, g.x, offset, densityDraws)
	}
	samples := splitRows(g.simulate(draws), 2*len(offsets))
	gradient := make([]float64, g.p)
	for pair, offset := range offsets {
		ends := g.density.logLikelihoods(samples[2*pair], samples[2*pair+1])
		for i, width := range offset {
			if width != 0 {
				gradient[i] = (ends[0] - ends[1]) / (2 * width)
			}
		}
	}
	return gradient
}

// drawsAcross appends n draws at point + offset and n at point - offset, with
// the same seeds so that their noise cancels. Near a wall the pair moves inwards.
func (c *chain) drawsAcross(draws []Draw, point, offset []float64, n int) []Draw {
	ahead, behind := make([]float64, c.p), make([]float64, c.p)
	for i, reach := range offset {
		middle := min(max(point[i], math.Abs(reach)), 1-math.Abs(reach))
		ahead[i], behind[i] = middle+reach, middle-reach
	}
	draws = c.drawsAt(draws, ahead, n)
	values := c.problem.values(behind)
	for _, twin := range draws[len(draws)-n:] {
		draws = append(draws, Draw{values, twin.Seed})
	}
	return draws
}

func (c *chain) randomSigns() []float64 {
	signs := make([]float64, c.p)
	for i := range signs {
		signs[i] = float64(2*c.random.IntN(2) - 1)
	}
	return signs
}
