package aml

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// density estimates the likelihood from samples of summaries.
type density struct {
	kernel   Kernel
	observed []float64
	// fallback, if set, is the deviation to use for a summary that is constant but wrong.
	fallback []float64
}

// logLikelihoods smooths samples of one size with one bandwidth, so that they can be compared.
func (k density) logLikelihoods(samples ...*mat.Dense) []float64 {
	bandwidths := k.bandwidths(samples)
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = k.logDensity(sample, bandwidths)
	}
	return values
}

// bandwidths follows Silverman's rule. It is 0 for a summary that is left out.
func (k density) bandwidths(samples []*mat.Dense) []float64 {
	m, d := samples[0].Dims()
	variances, wrong := make([]float64, d), make([]bool, d)
	for _, sample := range samples {
		mean, deviation := moments(sample)
		for j := range d {
			variances[j] += deviation[j] * deviation[j] / float64(len(samples))
			wrong[j] = wrong[j] || mean[j] != k.observed[j]
		}
	}
	factor := math.Pow(4/float64((d+2)*m), 1/float64(d+4))
	bandwidths := make([]float64, d)
	for j, variance := range variances {
		bandwidths[j] = factor * math.Sqrt(variance)
		if variance == 0 && wrong[j] && k.fallback != nil {
			bandwidths[j] = factor * k.fallback[j]
		}
		if bandwidths[j] > 0 && bandwidths[j] < 0.5 && holdsCounts(samples, j) {
			bandwidths[j] = 0.5
		}
	}
	return bandwidths
}

func holdsCounts(samples []*mat.Dense, column int) bool {
	for _, sample := range samples {
		for i := range sample.RawMatrix().Rows {
			if value := sample.At(i, column); value != math.Floor(value) {
				return false
			}
		}
	}
	return true
}

// logDensity is finite at any distance, where the nearest simulation steers.
// The heavy kernel is given the Gaussian's constant, which no comparison needs.
func (k density) logDensity(sample *mat.Dense, bandwidths []float64) float64 {
	scaled := standardised(sample, k.observed, bandwidths)
	terms := make([]float64, scaled.RawMatrix().Rows)
	for i := range terms {
		distance := dot(scaled.RawRowView(i), scaled.RawRowView(i))
		if k.kernel == Heavy && distance > 1 {
			distance = math.Sqrt(distance)
		}
		terms[i] = -distance / 2
	}
	largest := floats.Max(terms)
	for i, term := range terms {
		terms[i] = math.Exp(term - largest)
	}
	value := largest + math.Log(numeric.Sum(terms)/float64(len(terms)))
	for _, bandwidth := range bandwidths {
		if bandwidth > 0 {
			value -= math.Log(bandwidth * math.Sqrt(2*math.Pi))
		}
	}
	return value
}
