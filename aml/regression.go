package aml

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// conditional describes z given r = 0.
type conditional struct {
	mean     []float64
	variance *mat.Dense
	// Each row of residuals is multiplied by the root of its weight.
	residuals *mat.Dense
	roots     []float64
	effective float64 // the size of the weighted sample
}

// regressNear regresses z on (1, r, |r|^2), weighting small r, or if linear on
// (1, r) without weights. It overwrites z.
func regressNear(z, r *mat.Dense, linear bool) conditional {
	n, d := r.Dims()
	distances := make([]float64, n)
	for i := range distances {
		distances[i] = dot(r.RawRowView(i), r.RawRowView(i))
	}
	if linear {
		clear(distances)
	}
	nearest := floats.Min(distances)
	floats.AddConst(-nearest, distances)
	sharpness := sharpnessFor(distances)

	design, roots := mat.NewDense(n, d+2, nil), make([]float64, n)
	var total, squares float64
	for i, distance := range distances {
		root := math.Exp(-sharpness * distance / 2)
		total, squares = total+root*root, squares+root*root*root*root
		row := design.RawRowView(i)
		roots[i], row[0], row[d+1] = root, root, root*(distance+nearest)
		floats.ScaleTo(row[1:d+1], root, r.RawRowView(i))
		floats.Scale(root, z.RawRowView(i))
	}
	normal := decompose(gram(design, 1))
	coefficients := product(normal.apply(func(value float64) float64 {
		if value < 1e-12*normal.values[d+1] {
			return 0
		}
		return 1 / value
	}), product(design.T(), z))
	z.Sub(z, product(design, coefficients))
	effective := total * total / squares
	return conditional{coefficients.RawRowView(0), gram(z, effective/max(effective-float64(d+2), 1)/total), z, roots, effective}
}

// mode corrects the mean for skewness, by as much as that stands out from its
// noise. Without this, a small count would be biased by a tenth of a standard error.
func (c conditional) mode() []float64 {
	variance := decompose(c.variance)
	if variance.values[0] < 1e-6 {
		return c.mean
	}
	standard := product(c.residuals, variance.apply(inverseRoot))
	p, total := float64(len(c.mean)), dot(c.roots, c.roots)
	skew := make([]float64, len(c.mean))
	for i, root := range c.roots {
		if row := standard.RawRowView(i); root > 1e-6 {
			floats.AddScaled(skew, root*(dot(row, row)/(root*root)-p-2)/(2*total), row)
		}
	}
	noise := p * (p + 2) / (2 * c.effective)
	trust := max(1-noise/dot(skew, skew), 0)
	return floats.AddScaledTo(skew, c.mean, -trust, times(variance.apply(math.Sqrt), skew))
}

// sharpnessFor finds the t at which the weights exp(-t*distance) leave an
// effective sample of 70%. A few hundred distances tell that well enough.
func sharpnessFor(distances []float64) float64 {
	distances = distances[:min(len(distances), 256)]
	low, high := 1e-4, 1e2
	for range 9 {
		middle := math.Sqrt(low * high)
		var total, squares float64
		for _, distance := range distances {
			weight := math.Exp(-middle * distance)
			total, squares = total+weight, squares+weight*weight
		}
		if total*total > 0.7*float64(len(distances))*squares {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
