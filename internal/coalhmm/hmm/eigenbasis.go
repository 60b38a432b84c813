package hmm

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// eigenbasis is a model in the coordinates in which a kernel runs it.
//
// With S the symmetric transition matrix and H the diagonal of square roots of
// P(identical), let H S H = V diag(l) V' and S = U diag(s) U'. In the basis V:
//
//	k identical sites   y * l^k
//	a difference        (y * l) V' diag(odds) H S^d H^-1 V, with its symbol's odds and a dead time of d
//	m missing sites     ((y V' H U) * s^m) U' H^-1 V
//	probabilities       y V' H diag(sqrt(pi))
type eigenbasis struct {
	form       *symmetricForm
	called     spectrum // l and V
	masked     spectrum // s and U
	logLeading float64  // log l[0], by which the table of l is divided
	start, end []float64
	dense      [mostMatrices]*mat.Dense
	// findMasks fills in what only data with missing sites needs.
	findMasks func() bool
	// findWindows does the same for a class of a mixture.
	findWindows func()
	// afterOdds is the part of a difference's matrix that follows diag(odds).
	afterOdds *mat.Dense
}

// spectrum holds a symmetric matrix's eigenvalues less 1, largest first, and
// its eigenvectors as columns.
type spectrum struct {
	drifts  []float64
	vectors *mat.Dense
}

// calledDrift is an entry of H S H - I.
func (f *symmetricForm) calledDrift(i, j int, extra float64) float64 {
	if i == j {
		return (f.drift.At(i, i)+extra)*(1-f.pDifferent[i]) - f.pDifferent[i]
	}
	return (f.drift.At(i, j) + extra) * f.rootSame[i] * f.rootSame[j]
}

// newEigenbasis adds extra to every transition. It returns nil if the
// decomposition fails.
func (f *symmetricForm) newEigenbasis(extra float64) *eigenbasis {
	n := f.states()
	called, ok := decompose(n, func(i, j int) float64 { return f.calledDrift(i, j, extra) })
	if !ok {
		return nil
	}
	e := &eigenbasis{
		form: f, called: called, logLeading: math.Log1p(called.drifts[0]),
		start: product(f.start, called.vectors), end: product(f.end, called.vectors),
	}
	e.afterOdds = called.vectors
	if f.skip != nil {
		e.afterOdds = f.kernel.times(f.skip, called.vectors)
	}
	for symbol, odds := range f.odds {
		e.dense[matrixOf(symbol)] = f.kernel.sandwich(called.vectors, odds, e.afterOdds)
	}
	e.dense[identity] = mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
	e.findMasks = sync.OnceValue(func() bool { return e.setMasks(extra) })
	e.findWindows = sync.OnceFunc(e.setWindows)
	return e
}

func (e *eigenbasis) setMasks(extra float64) (ok bool) {
	e.masked, ok = decompose(len(e.start), func(i, j int) float64 { return e.form.drift.At(i, j) + extra })
	if ok {
		e.dense[enterMask] = e.form.kernel.sandwich(e.called.vectors, e.form.rootSame, e.masked.vectors)
		e.dense[leaveMask] = e.form.kernel.sandwich(e.masked.vectors, e.form.perRootSame, e.called.vectors)
	}
	return ok
}

// rarestEntered is the probability below which a state loses what another class hands to
// it. In the symmetric form that would outweigh all else, and rounding would destroy the rest.
const rarestEntered = 1e-18

// entering is the diagonal that takes probabilities into the symmetric form.
func (f *symmetricForm) entering() []float64 {
	diagonal := make([]float64, len(f.rootPi))
	for i, root := range f.rootPi {
		diagonal[i] = f.perRootSame[i] / math.Sqrt(root*root+rarestEntered)
	}
	return diagonal
}

func (e *eigenbasis) setWindows() {
	e.dense[enterWindow] = scaleRows(e.form.entering(), e.called.vectors)
	e.dense[leaveWindow] = mat.DenseCopyOf(scaleRows(e.form.end, e.called.vectors).T())
}

// applied is a matrix times a column vector.
func applied(m *mat.Dense, vector []float64) []float64 {
	out := make([]float64, len(vector))
	for i := range out {
		out[i] = floats.Dot(m.RawRowView(i), vector)
	}
	return out
}

// scaleRows is diag(diagonal) m.
func scaleRows(diagonal []float64, m *mat.Dense) *mat.Dense {
	scaled := mat.DenseCopyOf(m)
	for i, factor := range diagonal {
		floats.Scale(factor, scaled.RawRowView(i))
	}
	return scaled
}

// product is a row vector times a matrix.
func product(vector []float64, m *mat.Dense) []float64 {
	out := make([]float64, len(vector))
	for i, factor := range vector {
		floats.AddScaled(out, factor, m.RawRowView(i))
	}
	return out
}

func symmetric(n int, entry func(i, j int) float64) *mat.SymDense {
	m := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			m.SetSym(i, j, entry(i, j))
		}
	}
	return m
}

func decompose(n int, drift func(i, j int) float64) (s spectrum, ok bool) {
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric(n, func(i, j int) float64 { return -drift(i, j) }), true) {
		return spectrum{}, false
	}
	s = spectrum{eigen.Values(nil), &mat.Dense{}}
	floats.Scale(-1, s.drifts)
	eigen.VectorsTo(s.vectors)
	return s, true
}
