package aml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	maxBlocks     = 10
	shortestBlock = 10
	// Between blocks the likelihood is estimated this many times.
	fewestRepeats, mostRepeats = 5, 25
	// A run has converged after this many blocks in a row with no re-tuning and no rise.
	quietBlocks  = 3
	retuneFactor = 1.5
	// tracedSteps is about the most iterates of a run that the trace keeps.
	tracedSteps = 1000
)

// iterate climbs in blocks, and re-tunes the gains after each. Once the run has
// converged, the rest of its iterations only serve the average.
func (g *climber) iterate(iterations, repeats int) {
	blocks := min(iterations/shortestBlock, maxBlocks)
	earlier, quiet := g.replicate(repeats), 0
	for block := range blocks {
		// Too small a gain imitates a plateau, so the last test doubles it.
		boost := 1.0
		if quiet == quietBlocks-1 {
			boost = 2
		}
		from := len(g.path)
		for len(g.path) < (block+1)*iterations/blocks {
			g.move(boost)
			if len(g.path)%(1+iterations/tracedSteps) == 0 {
				g.record("climb")
			}
		}
		if g.converged {
			continue
		}
		later := g.replicate(repeats)
		quiet++
		if g.retune(g.path[from:]) || g.hasRisen(earlier, later) {
			quiet = 0
		}
		earlier, g.converged = later, quiet == quietBlocks
	}
}

func (g *climber) replicate(repeats int) []*mat.Dense {
	return g.simulateEach(slices.Repeat([][]float64{g.x}, repeats), densityDraws)
}

// retune lowers the gain of a parameter that ranged over most of its box, and
// raises that of one that drifted steadily. It reports a change unless chance,
// with so many parameters, explains it.
func (g *climber) retune(block [][]float64) (changed bool) {
	significant := distuv.UnitNormal.Quantile(1 - 0.025/float64(g.p))
	for i := range g.p {
		low, high := block[0][i], block[0][i]
		increments := make([]float64, len(block)-1)
		for k, point := range block[1:] {
			low, high, increments[k] = min(low, point[i]), max(high, point[i]), point[i]-block[k][i]
		}
		switch drift, noise := meanAndError(increments); {
		case high-low > 0.7:
			g.gains[i] /= retuneFactor
			changed = true
		case math.Abs(drift) > 2*noise:
			g.gains[i] *= retuneFactor
			changed = changed || math.Abs(drift) > significant*noise
		}
	}
	return changed
}

// hasRisen is a one-sided Welch test of the log-likelihood, at 5%.
func (g *climber) hasRisen(earlier, later []*mat.Dense) bool {
	n := len(earlier)
	values := g.density.logLikelihoods(slices.Concat(earlier, later)...)
	before, beforeError := meanAndError(values[:n])
	after, afterError := meanAndError(values[n:])
	a, b := beforeError*beforeError, afterError*afterError
	if a*a+b*b == 0 {
		return after > before
	}
	freedom := float64(n-1) * (a + b) * (a + b) / (a*a + b*b)
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival((after-before)/math.Sqrt(a+b)) < 0.05
}
