package hmm

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"
)

// tables holds an eigenbasis as a kernel reads it.
type tables[T number] struct {
	*eigenbasis
	*precision[T]
	layout[T]
	powers, matrices []T
	// addMasks fills in what only data with missing sites needs.
	addMasks func() bool
	// addWindows does the same for a class of a mixture.
	addWindows func()
}

// newTables returns nil for a nil basis.
func newTables[T number](e *eigenbasis, routines []routine[T], p *precision[T]) *tables[T] {
	if e == nil {
		return nil
	}
	t := &tables[T]{eigenbasis: e, precision: p, layout: plan(routines, len(e.start))}
	t.powers, t.matrices = aligned[T](2*rowsPerKind*t.width), aligned[T](int(e.form.matrices())*t.matrixRows()*t.width)
	t.setPowers(0, e.called.drifts)
	t.setMatrices(identity)
	for symbol := range e.form.odds {
		t.setMatrices(matrixOf(symbol))
	}
	t.addMasks = sync.OnceValue(func() bool {
		ok := e.findMasks()
		if ok {
			t.setPowers(rowsPerKind, e.masked.drifts)
			t.setMatrices(enterMask, leaveMask)
		}
		return ok
	})
	t.addWindows = sync.OnceFunc(func() {
		e.findWindows()
		t.setMatrices(enterWindow, leaveWindow)
	})
	return t
}

// suits reports whether the tables have what programs of some shape need.
func (t *tables[T]) suits(s shape) bool {
	if t != nil && s.windowed {
		t.addWindows()
	}
	return t != nil && (!s.masked || t.addMasks())
}

// setPowers tabulates the powers of 1 + drifts, relative to the largest.
func (t *tables[T]) setPowers(firstRow int, drifts []float64) {
	for state, drift := range drifts {
		base := 1 + (drift-drifts[0])/(1+drifts[0])
		for _, place := range places {
			column := t.powers[(firstRow+int(place.firstRow))*t.width+state:]
			power := 1.0
			for digit := 0; digit < int(place.values) && math.Abs(power) > t.negligible; digit++ {
				column[digit*t.width] = T(power)
				power *= base
			}
			base = power
		}
	}
}

func (t *tables[T]) setMatrices(ids ...matrixID) {
	for _, id := range ids {
		t.store(t.matrices, id, t.dense[id])
	}
}

// transposed holds the matrices of a backward pass, in the kernel's layout.
func (t *tables[T]) transposed(s shape) []T {
	matrices := aligned[T](len(t.matrices))
	for id := range t.form.matrices() {
		if s.uses(id) || id == identity {
			t.store(matrices, id, t.dense[id].T())
		}
	}
	return matrices
}

// store puts a matrix in its place among those that a kernel reads.
func (t *tables[T]) store(matrices []T, id matrixID, m mat.Matrix) {
	n, rows := len(t.start), t.matrixRows()
	stored := matrices[int(id)*rows*t.width:]
	for j := range n {
		column := stored[j/t.tileWidth*rows*t.tileWidth+j%t.tileWidth:]
		for i := range n {
			column[i*t.tileWidth] = T(m.At(i, j))
		}
	}
}

func (t *tables[T]) matrixRows() int {
	if isSingle[T]() {
		return len(t.start) + len(t.start)%2
	}
	return len(t.start)
}

// lend points a pass at the powers, and at some matrices in their layout.
func (t *tables[T]) lend(p *pass[T], matrices []T) {
	p.powers, p.matrices = t.powers, matrices
	p.rows = len(t.start)
	p.matrixRows = t.matrixRows()
	p.rowBytes = t.rowBytes()
}
