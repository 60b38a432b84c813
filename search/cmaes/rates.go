package cmaes

import "math"

// rates are the constants of the method, which follow from the dimensions and
// the size of a generation.
type rates struct {
	// weights holds one for each rank. Those of the better half are positive
	// and sum to 1; the negative ones shrink the covariance in bad directions.
	weights []float64
	// parents is the effective number of points in the better half.
	parents float64

	sigmaPath, damping      float64 // for the step size
	path, rankOne, rankMany float64 // for the covariance
	standardLength          float64 // the mean length of a standard normal vector
}

func newRates(dimensions, population int) rates {
	r := rates{weights: make([]float64, population)}
	for rank := range r.weights {
		r.weights[rank] = math.Log(float64(population+1) / float64(2*(rank+1)))
	}
	better, worse := r.weights[:population/2], r.weights[population/2:]
	r.parents = normalise(better, 1)

	n := float64(dimensions)
	r.sigmaPath = (r.parents + 2) / (n + r.parents + 5)
	r.damping = 1 + r.sigmaPath + 2*max(0, math.Sqrt((r.parents-1)/(n+1))-1)
	r.path = (4 + r.parents/n) / (n + 4 + 2*r.parents/n)
	r.rankOne = 2 / ((n+1.3)*(n+1.3) + r.parents)
	r.rankMany = min(1-r.rankOne, 2*(r.parents-2+1/r.parents)/((n+2)*(n+2)+r.parents))
	r.standardLength = math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))

	// The last of these limits keeps the covariance positive definite.
	rejects := normalise(worse, -1)
	normalise(worse, -max(0, min(1+r.rankOne/r.rankMany, 1+2*rejects/(r.parents+2), (1-r.rankOne-r.rankMany)/(n*r.rankMany))))
	return r
}

// normalise scales weights to a total, and returns their effective number.
func normalise(weights []float64, total float64) float64 {
	var sum, squares float64
	for _, weight := range weights {
		sum, squares = sum+weight, squares+weight*weight
	}
	for i := range weights {
		weights[i] *= total / sum
	}
	return sum * sum / squares
}
