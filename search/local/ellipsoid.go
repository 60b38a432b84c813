package local

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// shortestAxis keeps a perturbation well above the rounding of a coordinate.
const shortestAxis = 1e-10

// ellipsoid is the surface on which SPSA's perturbations lie.
type ellipsoid struct {
	// diameters holds conjugate semi-diameters as its columns: the images of
	// orthogonal unit vectors under a map from the sphere.
	diameters   *mat.Dense
	longestAxis float64
}

// newSphere returns an ellipsoid that starts at its greatest size.
func newSphere(dimensions int, radius float64) ellipsoid {
	axes := mat.NewDiagDense(dimensions, slices.Repeat([]float64{radius}, dimensions))
	return ellipsoid{mat.DenseCopyOf(axes), radius}
}

// draw returns count random conjugate semi-diameters.
func (e ellipsoid) draw(random *rand.Rand, count int) [][]float64 {
	e.limitAxes()
	dimensions, _ := e.diameters.Dims()
	e.diameters.Mul(e.diameters, randomRotation(random, dimensions))
	drawn := make([][]float64, count)
	for i := range drawn {
		drawn[i] = mat.Col(nil, i, e.diameters)
	}
	return drawn
}

// stretch scales the ellipsoid along one of the semi-diameters last drawn.
func (e ellipsoid) stretch(drawn int, factor float64) {
	diameter := e.diameters.ColView(drawn).(*mat.VecDense)
	diameter.ScaleVec(factor, diameter)
}

func (e ellipsoid) scale(factor float64) { e.diameters.Scale(factor, e.diameters) }

// limitAxes stops the ellipsoid from growing without end along a plateau.
func (e ellipsoid) limitAxes() {
	var svd mat.SVD
	if !svd.Factorize(e.diameters, mat.SVDThinU) { //nolint:misspell // gonum's name
		return
	}
	lengths := svd.Values(nil)
	svd.UTo(e.diameters)
	for axis, length := range lengths {
		e.stretch(axis, min(max(length, shortestAxis), e.longestAxis))
	}
}

func randomRotation(random *rand.Rand, dimensions int) mat.Matrix {
	gaussian := make([]float64, dimensions*dimensions)
	for i := range gaussian {
		gaussian[i] = random.NormFloat64()
	}
	var qr mat.QR
	qr.Factorize(mat.NewDense(dimensions, dimensions, gaussian)) //nolint:misspell // gonum's name
	var rotation mat.Dense
	qr.QTo(&rotation)
	return &rotation
}
