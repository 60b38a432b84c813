package uncertainty

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Adjustment scales the drops of a composite log-likelihood from its peak, so that it is as
// wide there as a sandwich covariance. The scale depends only on the direction from the peak,
// so ridges and other peaks stay where they are: the vertical adjustment of Chandler and Bate (2007).
type Adjustment struct {
	// These are precisions: the curvature, and those of the estimate as it is and for independent data.
	curvature, sandwich, independent *mat.SymDense
}

// Adjust takes the covariance of the estimate. Where the data leave a direction open, its
// curvature means little, so a drop along it is divided by the usual inflation.
func (p *Peak) Adjust(covariance mat.Matrix, usualInflation float64) Adjustment {
	return Adjustment{
		curvature:   p.precision(p.response(nil, 0), 1),
		sandwich:    p.precision(covariance, 1/usualInflation),
		independent: p.precision(p.Covariance(nil), 1),
	}
}

// Scale multiplies the drop over a step from the peak. Dependence adds no information.
func (a Adjustment) Scale(step []float64) float64 {
	v := mat.NewVecDense(len(step), step)
	drop := mat.Inner(v, a.curvature, v)
	if !(drop > 0) {
		return 1
	}
	return min(mat.Inner(v, a.sandwich, v), mat.Inner(v, a.independent, v)) / drop
}

// Tied is what becomes of a covariance when each coordinate gains a precision, as from a prior.
func Tied(covariance mat.Matrix, precisions []float64) *mat.SymDense {
	sum := positiveInverse(covariance)
	sum.AddSym(sum, mat.NewDiagDense(len(precisions), precisions))
	return positiveInverse(sum)
}

// precision inverts a covariance, and adds a least precision in logarithms.
func (p *Peak) precision(covariance mat.Matrix, least float64) *mat.SymDense {
	precision := positiveInverse(covariance)
	for i, unit := range p.LogUnit {
		precision.SetSym(i, i, precision.At(i, i)+least/(unit*unit))
	}
	return precision
}

// positiveInverse is positive definite, even of a matrix that is so only but for rounding.
func positiveInverse(m mat.Matrix) *mat.SymDense {
	const leastEigenvalue = 1e-12
	n, _ := m.Dims()
	unit := make([]float64, n)
	for i := range unit {
		unit[i] = 1 / math.Sqrt(math.Abs(m.At(i, i)))
	}
	correlation, result := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			correlation.SetSym(i, j, (m.At(i, j)+m.At(j, i))/2*unit[i]*unit[j])
		}
	}
	var eigen mat.EigenSym
	var axes mat.Dense
	if !eigen.Factorize(correlation, true) {
		return result
	}
	eigen.VectorsTo(&axes)
	axes.Apply(func(i, _ int, value float64) float64 { return value * unit[i] }, &axes)
	for k, value := range eigen.RawValues() {
		result.SymRankOne(result, 1/max(math.Abs(value), leastEigenvalue), axes.ColView(k))
	}
	return result
}
