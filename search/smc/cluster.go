package smc

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// cluster is some points, and a normal that has their number as its weight.
type cluster struct {
	points [][]float64
	normal normal
}

// fitNormals cuts the points in two, and each part again, as long as two normals fit them better than one.
func fitNormals(random *rand.Rand, points [][]float64) (normals []normal) {
	var open []cluster
	if whole, ok := newCluster(points); ok {
		open = append(open, whole)
	}
	for i := 0; i < len(open); i++ {
		if parts := open[i].bisect(random); parts != nil {
			open = append(open, parts...)
		} else {
			normals = append(normals, open[i].widened())
		}
	}
	return normals
}

// newCluster fails if the points are too few to show a covariance.
func newCluster(points [][]float64) (cluster, bool) {
	if len(points) == 0 || len(points) < 3*(len(points[0])+1) {
		return cluster{}, false
	}
	dimensions := len(points[0])
	mean := make([]float64, dimensions)
	for _, point := range points {
		floats.AddScaled(mean, 1/float64(len(points)), point)
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(len(points), dimensions, slices.Concat(points...)), nil)
	n, ok := newNormal(float64(len(points)), mean, &covariance)
	return cluster{points, n}, ok
}

// widened suits a new point, which lies further out than those that the normal was fitted to.
func (c cluster) widened() normal {
	n, count, dimensions := c.normal, float64(len(c.points)), float64(len(c.normal.mean))
	n.scale = math.Sqrt((count + 1) / (count - dimensions - 2))
	return n
}

// logLikelihood lacks a constant for each point.
func (c cluster) logLikelihood() float64 {
	return c.normal.weight * (math.Log(c.normal.weight) - c.normal.logVolume)
}

// bisect tries a few cuts, and returns the best if it is worth its parameters.
func (c cluster) bisect(random *rand.Rand) (best []cluster) {
	const mostTries = 6
	dimensions := float64(len(c.normal.mean))
	// Akaike's allowance is doubled, since a chain's points are not independent.
	highest := c.logLikelihood() + (dimensions+1)*(dimensions+2)
	coordinates := random.Perm(len(c.normal.mean))
	for _, k := range coordinates[:min(len(coordinates), mostTries)] {
		parts := c.cut(k)
		if parts != nil && parts[0].logLikelihood()+parts[1].logLikelihood() > highest {
			best, highest = parts, parts[0].logLikelihood()+parts[1].logLikelihood()
		}
	}
	return best
}

// cut parts the points by one coordinate, and then gives each to the part that fits it better, a few times over.
func (c cluster) cut(k int) []cluster {
	const rounds = 6
	scratch := make([]float64, len(c.normal.mean))
	parts := c.parted(func(point []float64) bool { return point[k] < c.normal.mean[k] })
	for round := 0; round < rounds && parts != nil; round++ {
		first, second := &parts[0].normal, &parts[1].normal
		next := c.parted(func(point []float64) bool {
			return first.logDensity(scratch, point) > second.logDensity(scratch, point)
		})
		if next == nil || len(next[0].points) == len(parts[0].points) {
			break
		}
		parts = next
	}
	return parts
}

// parted is nil if a part is too small.
func (c cluster) parted(isFirst func([]float64) bool) []cluster {
	var first, second [][]float64
	for _, point := range c.points {
		if isFirst(point) {
			first = append(first, point)
		} else {
			second = append(second, point)
		}
	}
	a, firstHolds := newCluster(first)
	b, secondHolds := newCluster(second)
	if !firstHolds || !secondHolds {
		return nil
	}
	return []cluster{a, b}
}
