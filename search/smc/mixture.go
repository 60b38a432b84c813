package smc

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// normal is one weighted component of a mixture.
type normal struct {
	weight float64
	mean   []float64
	// root is the lower Cholesky factor of the covariance, which scale stretches. LogVolume is the logarithm of its determinant.
	root      blas64.Triangular
	scale     float64
	logVolume float64
}

// newNormal fails if the covariance is not positive definite.
func newNormal(weight float64, mean []float64, covariance mat.Symmetric) (normal, bool) {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(covariance) {
		return normal{}, false
	}
	var root mat.TriDense
	cholesky.LTo(&root)
	n := normal{weight: weight, mean: mean, root: root.RawTriangular(), scale: 1, logVolume: cholesky.LogDet() / 2}
	return n, !math.IsNaN(n.logVolume) && !math.IsInf(n.logVolume, 0)
}

// whiten writes the standard normal coordinates of a point.
func (n *normal) whiten(into, point []float64) []float64 {
	floats.SubTo(into, point, n.mean)
	blas64.Trsv(blas.NoTrans, n.root, blas64.Vector{N: len(into), Data: into, Inc: 1})
	floats.Scale(1/n.scale, into)
	return into
}

// logDensity includes the weight, and lacks a constant that all normals share.
func (n *normal) logDensity(scratch, point []float64) float64 {
	z := n.whiten(scratch, point)
	return math.Log(n.weight) - floats.Dot(z, z)/2 - n.logVolume - float64(len(z))*math.Log(n.scale)
}

// deviation draws a distance from the mean.
func (n *normal) deviation(random *rand.Rand) []float64 {
	z := make([]float64, len(n.mean))
	for k := range z {
		z[k] = n.scale * random.NormFloat64()
	}
	blas64.Trmv(blas.NoTrans, n.root, blas64.Vector{N: len(z), Data: z, Inc: 1})
	return z
}

// mixture is a sum of normals.
type mixture struct{ normals []normal }

// mixtureOf leaves out a guess that is no distribution, and gives the others equal weights.
func mixtureOf(guesses ...Guess) *mixture {
	var normals []normal
	for _, guess := range guesses {
		if n, ok := newNormal(1, guess.Centre, guess.Covariance); ok {
			normals = append(normals, n)
		}
	}
	return withTails(normals)
}

// withTails gives part of each normal's weight to a wider one. A particle far out in a thin tail would never move.
func withTails(normals []normal) *mixture {
	const tailShare = 0.25
	m := &mixture{}
	for _, n := range normals {
		tail := n
		tail.weight *= tailShare
		tail.scale *= 1 + 2/math.Sqrt(float64(len(n.mean)))
		n.weight -= tail.weight
		m.normals = append(m.normals, n, tail)
	}
	return m
}

// heated is to a mixture what a power of the target is to the target.
func (m *mixture) heated(heat float64) *mixture {
	normals := slices.Clone(m.normals)
	for i := range normals {
		normals[i].scale /= math.Sqrt(heat)
	}
	return &mixture{normals}
}

// joined gives another mixture a share of the whole.
func (m *mixture) joined(other *mixture, share float64) *mixture {
	return &mixture{slices.Concat(m.weighing(1-share), other.weighing(share))}
}

func (m *mixture) weighing(total float64) []normal {
	normals, sum := slices.Clone(m.normals), numeric.Sum(m.weights())
	for i := range normals {
		normals[i].weight *= total / sum
	}
	return normals
}

func (m *mixture) weights() []float64 {
	weights := make([]float64, len(m.normals))
	for i, n := range m.normals {
		weights[i] = n.weight
	}
	return weights
}

func (m *mixture) logDensities(point []float64) []float64 {
	densities, scratch := make([]float64, len(m.normals)), make([]float64, len(point))
	for i := range m.normals {
		densities[i] = m.normals[i].logDensity(scratch, point)
	}
	return densities
}

func (m *mixture) logDensity(point []float64) float64 { return floats.LogSumExp(m.logDensities(point)) }

func (m *mixture) draw(random *rand.Rand) []float64 {
	n := &m.normals[choose(random, m.weights())]
	point := n.deviation(random)
	floats.Add(point, n.mean)
	return point
}

// responsibilities are the chances that each normal gave a point.
func (m *mixture) responsibilities(point []float64) []float64 {
	chances := m.logDensities(point)
	total := floats.LogSumExp(chances)
	for i := range chances {
		chances[i] = math.Exp(chances[i] - total)
	}
	return chances
}

// step is reversible under the mixture. A stride of 1 forgets all of the point but its component.
func (m *mixture) step(random *rand.Rand, from []float64, stride float64) []float64 {
	n := &m.normals[choose(random, m.responsibilities(from))]
	point, kept := n.deviation(random), math.Sqrt(1-stride*stride)
	for k := range point {
		point[k] = n.mean[k] + kept*(from[k]-n.mean[k]) + stride*point[k]
	}
	return point
}
