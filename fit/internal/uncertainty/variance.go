package uncertainty

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search/newton"
)

// Variance estimates the variance of a data set's gradient.
type Variance struct {
	Matrix *mat.SymDense
	// DF is the degrees of freedom of the estimate.
	DF int
}

// RegionVariance takes the gradients of at least two regions of one data set.
func RegionVariance(regions [][]float64) Variance {
	v := Variance{newton.Scatter(regions), len(regions) - 1}
	v.Matrix.ScaleSym(float64(len(regions))/float64(v.DF), v.Matrix)
	return v
}

// replicaVariance takes, for each round, the gradients of each region in each
// replica. Only replicas of one round share their mean.
func replicaVariance(rounds [][][][]float64) Variance {
	var v Variance
	var deviations [][]float64
	replicas := 0
	for _, round := range rounds {
		for region := range round[0] {
			mean := make([]float64, len(round[0][region]))
			for _, replica := range round {
				floats.AddScaled(mean, 1/float64(len(round)), replica[region])
			}
			for _, replica := range round {
				deviations = append(deviations, minus(replica[region], mean))
			}
		}
		replicas += len(round) - 1
		v.DF += (len(round) - 1) * len(round[0])
	}
	v.Matrix = newton.Scatter(deviations)
	v.Matrix.ScaleSym(1/float64(replicas), v.Matrix)
	return v
}
