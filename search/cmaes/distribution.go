package cmaes

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Limits on the standard deviation along an axis. The upper one stops growth
// along a parameter that has no effect, and the lower one keeps steps above the
// rounding of a coordinate and of the eigenvalues.
const shortestAxis, longestAxis = 1e-8, 0.5

// distribution is the normal distribution with covariance
// sigma² axes diag(lengths²) axesᵀ, and the history that adapts it.
type distribution struct {
	rates
	mean    *mat.VecDense
	sigma   float64
	axes    *mat.Dense
	lengths []float64

	// The trails are fading sums of the mean's steps, whitened for sigma.
	trail, sigmaTrail *mat.VecDense
	generations       int
}

func newDistribution(mean []float64, sigma float64, population int) *distribution {
	n := len(mean)
	ones := slices.Repeat([]float64{1}, n)
	return &distribution{
		rates: newRates(n, population),
		mean:  mat.NewVecDense(n, slices.Clone(mean)), sigma: sigma,
		axes: mat.DenseCopyOf(mat.NewDiagDense(n, ones)), lengths: ones,
		trail: mat.NewVecDense(n, nil), sigmaTrail: mat.NewVecDense(n, nil),
	}
}

// draw returns a generation.
func (d *distribution) draw(random *rand.Rand) [][]float64 {
	n := len(d.lengths)
	points, onAxes := make([][]float64, len(d.weights)), mat.NewVecDense(n, nil)
	for i := range points {
		for axis, length := range d.lengths {
			onAxes.SetVec(axis, d.sigma*length*random.NormFloat64())
		}
		points[i] = make([]float64, n)
		point := mat.NewVecDense(n, points[i])
		point.MulVec(d.axes, onAxes)
		point.AddVec(point, d.mean)
	}
	return points
}

// retreat answers a generation in which no point was feasible.
func (d *distribution) retreat(feasible []float64) {
	d.mean = mat.NewVecDense(len(feasible), slices.Clone(feasible))
	d.sigma /= 2
}

// update learns from the last generation, ranked from the best.
func (d *distribution) update(ranked [][]float64) {
	n := len(d.lengths)
	steps, meanStep := make([]*mat.VecDense, len(ranked)), mat.NewVecDense(n, nil)
	for rank, point := range ranked {
		steps[rank] = mat.NewVecDense(n, nil)
		steps[rank].SubVec(mat.NewVecDense(n, point), d.mean)
		steps[rank].ScaleVec(1/d.sigma, steps[rank])
		meanStep.AddScaledVec(meanStep, max(d.weights[rank], 0), steps[rank])
	}
	d.mean.AddScaledVec(d.mean, d.sigma, meanStep)

	d.generations++
	d.extend(d.sigmaTrail, d.sigmaPath, d.whitened(meanStep))
	excess := d.sigmaTrail.Norm(2) / d.standardLength
	kept := 1 - d.rankOne - d.rankMany*numeric.Sum(d.weights)
	// While sigma is far too small, the trail would stretch the covariance instead.
	if excess > (1.4+2/float64(n+1))*math.Sqrt(1-math.Pow(1-d.sigmaPath, float64(2*d.generations))) {
		meanStep.Zero()
		kept += d.rankOne * d.path * (2 - d.path)
	}
	d.extend(d.trail, d.path, meanStep)

	covariance := d.covariance(kept, steps)
	d.sigma *= math.Exp(d.sigmaPath / d.damping * (excess - 1))
	d.reshape(covariance)
}

// extend adds a step to a trail, so that random steps keep its variance.
func (d *distribution) extend(trail *mat.VecDense, rate float64, step *mat.VecDense) {
	trail.ScaleVec(1-rate, trail)
	trail.AddScaledVec(trail, math.Sqrt(rate*(2-rate)*d.parents), step)
}

// whitened multiplies a step by the inverse square root of the covariance.
func (d *distribution) whitened(step *mat.VecDense) *mat.VecDense {
	var onAxes, white mat.VecDense
	onAxes.MulVec(d.axes.T(), step)
	floats.Div(onAxes.RawVector().Data, d.lengths)
	white.MulVec(d.axes, &onAxes)
	return &white
}

// covariance blends a share of the present one with the trail and the ranked steps.
func (d *distribution) covariance(kept float64, steps []*mat.VecDense) *mat.SymDense {
	n := len(d.lengths)
	next := mat.NewSymDense(n, nil)
	for axis, length := range d.lengths {
		next.SymRankOne(next, kept*length*length, d.axes.ColView(axis))
	}
	next.SymRankOne(next, d.rankOne, d.trail)
	for rank, weight := range d.weights {
		if weight < 0 {
			white := d.whitened(steps[rank])
			weight *= float64(n) / max(mat.Dot(white, white), shortestAxis)
		}
		next.SymRankOne(next, d.rankMany*weight, steps[rank])
	}
	return next
}

// reshape adopts a covariance, or keeps the old one if it has no eigenvectors.
func (d *distribution) reshape(covariance *mat.SymDense) {
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) { //nolint:misspell // gonum's name
		return
	}
	eigen.VectorsTo(d.axes)
	for axis, variance := range eigen.Values(nil) {
		d.lengths[axis] = min(max(math.Sqrt(max(variance, 0)), shortestAxis/d.sigma), longestAxis/d.sigma)
	}
	// Moving the scale into sigma keeps both from drifting out of range.
	scale := slices.Max(d.lengths)
	floats.Scale(1/scale, d.lengths)
	d.trail.ScaleVec(1/scale, d.trail)
	d.sigma *= scale
}
