package newton

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// Secant is a step that was taken, and how far the gradient fell over it.
type Secant struct{ Step, Drop []float64 }

// scatters reports whether there are enough slopes to estimate the curvature.
func scatters(slopes [][]float64) bool { return len(slopes) >= 2*len(slopes[0])+2 }

// remembered is the number of secants worth keeping. Old ones describe another
// place, but without a scatter they are all there is.
func remembered(slopes [][]float64) int {
	if scatters(slopes) {
		return 3
	}
	return 4 * len(slopes[0])
}

// Scatter is the sum of the outer products of the slopes about their mean. It
// estimates the variance of the gradient, which for a true model is also the
// curvature.
func Scatter(slopes [][]float64) *mat.SymDense {
	mean := search.Score{Slopes: slopes}.Gradient()
	floats.Scale(1/float64(len(slopes)), mean)
	centred := mat.NewDense(len(slopes), len(mean), nil)
	for i, slope := range slopes {
		floats.SubTo(centred.RawRowView(i), slope, mean)
	}
	var scatter mat.SymDense
	scatter.SymOuterK(1, centred.T())
	return &scatter
}

func estimateCurvature(score search.Score, secants []Secant) *mat.SymDense {
	slopes := score.Slopes
	n := len(slopes[0])
	curvature := mat.NewSymDense(n, nil)
	if scatters(slopes) {
		curvature = Scatter(slopes)
		if len(secants) > 0 {
			last := secants[len(secants)-1]
			step := mat.NewVecDense(n, last.Step)
			if ratio := floats.Dot(last.Step, last.Drop) / mat.Inner(step, curvature, step); ratio > 0 {
				curvature.ScaleSym(min(max(ratio, 0.25), 4), curvature)
			}
		}
	} else {
		// A low guess leaves it to the trust region to limit untried directions.
		for i := range n {
			curvature.SetSym(i, i, 1)
		}
	}
	for i, row := range score.Stiffness {
		for j, value := range row[:i+1] {
			curvature.SetSym(i, j, curvature.At(i, j)+value)
		}
	}
	for _, s := range secants {
		s.Update(curvature)
	}
	return curvature
}

// Update corrects a curvature by the BFGS update, with Powell's damping to stay positive definite.
func (s Secant) Update(curvature *mat.SymDense) {
	const leastShare = 0.2
	n := len(s.Step)
	step, drop := mat.NewVecDense(n, s.Step), mat.VecDenseCopyOf(mat.NewVecDense(n, s.Drop))
	var predicted mat.VecDense
	predicted.MulVec(curvature, step)
	along, observed := mat.Dot(step, &predicted), mat.Dot(step, drop)
	if !(along > 0) {
		return
	}
	if observed < leastShare*along {
		trust := (1 - leastShare) * along / (along - observed)
		drop.ScaleVec(trust, drop)
		drop.AddScaledVec(drop, 1-trust, &predicted)
		observed = leastShare * along
	}
	curvature.SymRankOne(curvature, -1/along, &predicted)
	curvature.SymRankOne(curvature, 1/observed, drop)
}
