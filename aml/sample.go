package aml

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// moments returns the mean and the standard deviation of each column. The
// deviation of a constant column is exactly 0.
func moments(sample *mat.Dense) (mean, deviation []float64) {
	n, d := sample.Dims()
	mean, deviation = make([]float64, d), make([]float64, d)
	first := sample.RawRowView(0)
	for i := range n {
		for j, value := range sample.RawRowView(i) {
			mean[j] += value - first[j]
		}
	}
	for j := range mean {
		mean[j] = first[j] + mean[j]/float64(n)
	}
	for i := range n {
		for j, value := range sample.RawRowView(i) {
			deviation[j] += (value - mean[j]) * (value - mean[j])
		}
	}
	for j := range deviation {
		deviation[j] = math.Sqrt(deviation[j] / float64(max(n-1, 1)))
		if deviation[j] < 1/MaxMagnitude {
			deviation[j] = 0
		}
	}
	return mean, deviation
}

// meanAndError returns the mean of some values and its standard error.
func meanAndError(values []float64) (mean, standardError float64) {
	means, deviations := moments(mat.NewDense(len(values), 1, values))
	return means[0], deviations[0] / math.Sqrt(float64(len(values)))
}

// farthest caps a distance in standard deviations, so that its powers stay finite.
const farthest = 1e12

// standardise is (value - centre) / deviation, or 0 for a constant summary.
func standardise(value, centre, deviation float64) float64 {
	if deviation == 0 {
		return 0
	}
	return min(max((value-centre)/deviation, -farthest), farthest)
}

func standardised(sample *mat.Dense, centre, deviation []float64) *mat.Dense {
	n, d := sample.Dims()
	result := mat.NewDense(n, d, nil)
	for i := range n {
		row := result.RawRowView(i)
		for j, value := range sample.RawRowView(i) {
			row[j] = standardise(value, centre[j], deviation[j])
		}
	}
	return result
}

// whitener maps summaries to uncorrelated ones of unit variance. Constant
// summaries, and combinations that others determine, map to 0.
type whitener struct {
	mean, deviation []float64
	rotation        *mat.Dense
	rank            int
	logDeterminant  float64 // of the covariance, within its rank
}

func newWhitener(sample *mat.Dense) *whitener {
	n, _ := sample.Dims()
	w := &whitener{}
	w.mean, w.deviation = moments(sample)
	correlation := gram(standardised(sample, w.mean, w.deviation), 1/float64(n-1))
	w.rotate(correlation)
	for _, deviation := range w.deviation {
		if deviation > 0 {
			w.logDeterminant += 2 * math.Log(deviation)
		}
	}
	return w
}

func (w *whitener) rotate(correlation *mat.Dense) {
	w.rotation = decompose(correlation).scaled(func(value float64) float64 {
		if value < 1e-8 {
			return 0
		}
		w.rank++
		w.logDeterminant += math.Log(value)
		return inverseRoot(value)
	})
}

// around whitens the rows' differences from a centre.
func (w *whitener) around(sample *mat.Dense, centre []float64) *mat.Dense {
	return product(standardised(sample, centre, w.deviation), w.rotation)
}

// residual whitens the difference of one set of summaries from the mean.
func (w *whitener) residual(summaries []float64) []float64 {
	return w.around(mat.NewDense(1, len(summaries), summaries), w.mean).RawRowView(0)
}

// reach reports whether some summaries lie outside the sample, as they do if the
// maximum is well beyond a bound. It draws in any too remote to regress on.
func (w *whitener) reach(summaries []float64) (target []float64, outside bool) {
	const remote = 100 // standard deviations
	residual, d := w.residual(summaries), float64(w.rank)
	square := dot(residual, residual)
	if square > remote*remote {
		return floats.AddScaledTo(residual, w.mean, remote/math.Sqrt(square), difference(summaries, w.mean)), true
	}
	return summaries, square > d+3*math.Sqrt(2*d)+3
}
