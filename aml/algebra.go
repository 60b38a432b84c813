package aml

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// spectrum is a symmetric matrix as U diag(values) U', with values ascending.
type spectrum struct {
	values  []float64
	vectors *mat.Dense
}

// decompose reads the upper triangle of a, which must be finite.
func decompose(a *mat.Dense) spectrum {
	n, _ := a.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(a).RawMatrix().Data), true) { //nolint:misspell // gonum's name
		panic("aml: the eigenvalues of a finite symmetric matrix did not converge")
	}
	s := spectrum{eigen.Values(nil), &mat.Dense{}}
	eigen.VectorsTo(s.vectors)
	return s
}

// scaled is U diag(f(values)).
func (s spectrum) scaled(f func(float64) float64) *mat.Dense {
	result := mat.DenseCopyOf(s.vectors)
	for j, value := range s.values {
		factor := f(value)
		for i := range s.values {
			result.RawRowView(i)[j] *= factor
		}
	}
	return result
}

// apply is U diag(f(values)) U'.
func (s spectrum) apply(f func(float64) float64) *mat.Dense {
	return product(s.scaled(f), s.vectors.T())
}

func product(a, b mat.Matrix) *mat.Dense {
	var result mat.Dense
	result.Mul(a, b)
	return &result
}

func times(a mat.Matrix, v []float64) []float64 {
	var result mat.VecDense
	result.MulVec(a, mat.NewVecDense(len(v), v))
	return result.RawVector().Data
}

// gram is factor * A'A.
func gram(a *mat.Dense, factor float64) *mat.Dense {
	result := product(a.T(), a)
	result.Scale(factor, result)
	return result
}

// solve is the inverse of a times b. Nearly singular shapes are expected, and
// only an exactly singular one, which no caller can make, has no solution.
func solve(a, b mat.Matrix) *mat.Dense {
	var result mat.Dense
	_ = result.Solve(a, b)
	return &result
}

func identity(n int, scale float64) *mat.Dense {
	result := mat.NewDense(n, n, nil)
	for i := range n {
		result.Set(i, i, scale)
	}
	return result
}

func dot(a, b []float64) (total float64) {
	for i, value := range a {
		total += value * b[i]
	}
	return total
}

func difference(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

func inverseRoot(value float64) float64 { return 1 / math.Sqrt(value) }

// splitRows cuts a matrix into equal parts, which share its memory.
func splitRows(a *mat.Dense, parts int) []*mat.Dense {
	n, columns := a.Dims()
	result := make([]*mat.Dense, parts)
	for i := range result {
		result[i] = a.Slice(i*n/parts, (i+1)*n/parts, 0, columns).(*mat.Dense)
	}
	return result
}
