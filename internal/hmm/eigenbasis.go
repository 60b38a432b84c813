package hmm

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// eigenbasis holds a model's tables for a kernel.
//
// With S the symmetric transition matrix and H the diagonal of square roots of
// P(identical), let H S H = V diag(l) V' and S = U diag(s) U'. In the basis V:
//
//	k identical sites   y * l^k
//	a difference        (y * l) V' diag(odds) V
//	m missing sites     ((y V' H U) * s^m) U' H^-1 V
type eigenbasis struct {
	layout
	form       *symmetricForm
	vectors    *mat.Dense // V
	logLeading float64    // log l[0], by which the table of l is divided
	start, end []float64
	powers     []float64
	matrices   []float64
	// addMasks fills in what only data with missing sites needs.
	addMasks func() bool
}

// newEigenbasis adds extra to every transition. It returns nil if the
// decomposition fails.
func (f *symmetricForm) newEigenbasis(kernel *Kernel, extra float64) *eigenbasis {
	n := len(f.odds)
	values, vectors := decompose(n, func(i, j int) float64 {
		if i == j {
			return (f.drift.At(i, i)+extra)*(1-f.pDifferent[i]) - f.pDifferent[i]
		}
		return (f.drift.At(i, j) + extra) * f.rootSame[i] * f.rootSame[j]
	})
	if vectors == nil {
		return nil
	}
	e := &eigenbasis{
		layout: kernel.plan(n), form: f, vectors: vectors, logLeading: math.Log1p(values[0]),
		start: make([]float64, n), end: make([]float64, n),
	}
	e.powers = aligned(2 * rowsPerKind * e.width)
	e.matrices = aligned(int(matrixCount) * n * e.width)
	for i, root := range f.rootPi {
		floats.AddScaled(e.start, root/f.rootSame[i], vectors.RawRowView(i))
		floats.AddScaled(e.end, root*f.rootSame[i], vectors.RawRowView(i))
	}
	e.setPowers(0, values)
	e.setMatrix(difference, sandwich(vectors, f.odds, vectors))
	e.setMatrix(identity, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
	e.addMasks = sync.OnceValue(func() bool { return e.setMasks(extra) })
	return e
}

func (e *eigenbasis) setMasks(extra float64) bool {
	n := len(e.start)
	values, vectors := decompose(n, func(i, j int) float64 { return e.form.drift.At(i, j) + extra })
	if vectors == nil {
		return false
	}
	e.setPowers(rowsPerKind, values)
	e.setMatrix(enterMask, sandwich(e.vectors, e.form.rootSame, vectors))
	e.setMatrix(leaveMask, sandwich(vectors, reciprocals(e.form.rootSame), e.vectors))
	return true
}

// decompose returns a symmetric matrix's eigenvalues, largest first, and its
// eigenvectors as columns.
func decompose(n int, entry func(i, j int) float64) ([]float64, *mat.Dense) {
	negated := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			negated.SetSym(i, j, -entry(i, j))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(negated, true) {
		return nil, nil
	}
	values, vectors := eigen.Values(nil), &mat.Dense{}
	floats.Scale(-1, values)
	eigen.VectorsTo(vectors)
	return values, vectors
}

// sandwich is left' diag(diagonal) right.
func sandwich(left *mat.Dense, diagonal []float64, right *mat.Dense) *mat.Dense {
	scaled := mat.DenseCopyOf(right)
	for i, factor := range diagonal {
		floats.Scale(factor, scaled.RawRowView(i))
	}
	var product mat.Dense
	product.Mul(left.T(), scaled)
	return &product
}

func reciprocals(values []float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = 1 / v
	}
	return out
}

// setPowers tabulates the powers of 1 + drifts, relative to the largest.
func (e *eigenbasis) setPowers(firstRow int, drifts []float64) {
	// Smaller entries become 0, because subnormal products are slow.
	const negligible = 0x1p-150
	for state, drift := range drifts {
		base := 1 + (drift-drifts[0])/(1+drifts[0])
		for _, place := range places {
			column := e.powers[(firstRow+int(place.firstRow))*e.width+state:]
			power := 1.0
			for digit := 0; digit < int(place.values) && math.Abs(power) > negligible; digit++ {
				column[digit*e.width] = power
				power *= base
			}
			base = power
		}
	}
}

func (e *eigenbasis) setMatrix(id matrixID, m mat.Matrix) {
	n := len(e.start)
	stored := e.matrices[int(id)*n*e.width:]
	for j := range n {
		column := stored[j/e.tileWidth*n*e.tileWidth+j%e.tileWidth:]
		for i := range n {
			column[i*e.tileWidth] = m.At(i, j)
		}
	}
}

// workspace is the memory of one pass.
type workspace struct {
	pass
	exponentStore [MaxChains]int64
}

var workspaces = sync.Pool{New: func() any {
	w := &workspace{pass: pass{states: aligned(2 * MaxChains * MaxStates)}}
	w.exponents = w.exponentStore[:]
	return w
}}

// logLikelihoods writes NaN where it has no answer.
func (e *eigenbasis) logLikelihoods(p *Program, out []float64) {
	if e == nil || p.masked && !e.addMasks() {
		floats.AddConst(math.NaN(), out)
		return
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	n := len(e.start)
	w.ops, w.powers, w.matrices, w.rows, w.rowBytes = p.ops, e.powers, e.matrices, n, 8*e.width
	clear(w.exponents)
	for chain := range out {
		clear(w.states[chain*e.width:][:e.width])
		copy(w.states[chain*e.width:], e.start)
	}
	// Assembly cannot be preempted, so each call is kept to about 0.1 ms.
	for steps := range slices.Chunk(p.steps, 1+(1<<20)/(n*e.width+128)) {
		w.steps = steps
		w.ops = w.ops[e.run(&w.pass):]
	}
	for chain := range out {
		out[chain] = 0
		if called := p.called[chain]; called > 0 {
			likelihood := floats.Dot(w.states[int(p.last[chain])*e.width:][:n], e.end)
			out[chain] = scaledLog(likelihood, w.exponents[chain]) + float64(called)*e.logLeading
		}
	}
}

// scaledLog is log(value * 2^exponent). Its bits do not depend on how the
// powers of two are shared between the arguments.
func scaledLog(value float64, exponent int64) float64 {
	fraction, rest := math.Frexp(value)
	return math.Log(fraction) + float64(exponent+int64(rest))*math.Ln2
}
