package aml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// A cloud keeps this many of its standard deviations from a wall, since
	// points that are clipped bias the regression.
	wallMargin = 2.3
	// To do so it narrows, at most to this part of its width, and then moves.
	narrowest = 0.5
	// widestCloud caps a cloud's standard deviation, as a part of the box.
	widestCloud = 1.0 / 8
	// thinnestCloud keeps a shape invertible when the summaries have no noise.
	thinnestCloud = 1e-7
)

// cloud is the points centre + shape*z, for the rows of z.
type cloud struct {
	centre []float64
	shape  *mat.Dense
	z      *mat.Dense
}

// newCloud places an even number of points about x, with z of mean 0 and
// covariance I exactly.
func (c *chain) newCloud(n int) cloud {
	half := mat.NewDense(n/2, c.p, nil)
	for i := range half.RawMatrix().Data {
		half.RawMatrix().Data[i] = c.random.NormFloat64()
	}
	half = product(half, decompose(gram(half, 2/float64(n))).apply(inverseRoot))
	k := cloud{slices.Clone(c.x), mat.DenseCopyOf(c.shape), mat.NewDense(n, c.p, nil)}
	for i := range n / 2 {
		copy(k.z.RawRowView(2*i), half.RawRowView(i))
		floats.ScaleTo(k.z.RawRowView(2*i+1), -1, half.RawRowView(i))
	}
	k.avoidWalls()
	return k
}

// avoidWalls narrows and moves the cloud along its own correlations, so that
// it stays on a ridge of the likelihood.
func (k *cloud) avoidWalls() {
	for i, unit := range k.centre {
		row := slices.Clone(k.shape.RawRowView(i))
		variance := dot(row, row)
		if factor := max(min(unit, 1-unit)/(wallMargin*math.Sqrt(variance)), narrowest); factor < 1 {
			k.shape.RankOne(k.shape, (factor-1)/variance, mat.NewVecDense(len(row), times(k.shape, row)), mat.NewVecDense(len(row), row))
		}
	}
	for i := range k.centre {
		covariances := times(k.shape, k.shape.RawRowView(i))
		margin := wallMargin * math.Sqrt(covariances[i])
		shift := min(max(k.centre[i], margin), 1-margin) - k.centre[i]
		floats.AddScaled(k.centre, shift/covariances[i], covariances)
	}
}

// drawsOn appends a draw at each point of a cloud.
func (c *chain) drawsOn(draws []Draw, k cloud) []Draw {
	points := product(k.z, k.shape.T())
	for values := range slices.Chunk(points.RawMatrix().Data, c.p) {
		for i, offset := range values {
			values[i] = c.problem.Parameters[i].FromUnit(k.centre[i] + offset)
		}
		draws = append(draws, Draw{values, c.random.Uint64()})
	}
	return draws
}

// rescale makes the shape one standard error wide, by cautious steps, and
// keeps the covariance that the curvature implies.
func (c *chain) rescale(q quadratic) {
	curvature := decompose(q.curvature)
	root := product(c.shape, curvature.scaled(func(value float64) float64 { return inverseRoot(max(value-q.noise, 0.01)) }))
	c.covariance = product(root, root.T())
	c.covariance.Scale(1/float64(c.thinning), c.covariance)
	c.weak = curvature.values[0]-q.noise < 0.12

	shape := product(c.shape, curvature.scaled(func(value float64) float64 {
		return inverseRoot(min(max(value-q.noise, 1/2.25), 4))
	}))
	c.shape = decompose(product(shape, shape.T())).scaled(func(variance float64) float64 {
		return min(math.Sqrt(max(variance, thinnestCloud*thinnestCloud)), widestCloud)
	})
}
