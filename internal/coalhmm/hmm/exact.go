package hmm

import (
	"math"
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// exactPass runs programs with non-negative matrices, which keeps every
// component accurate however small. It is tens of times slower than a kernel.
type exactPass struct {
	identical, missing squares
	// diagonals take the place of the eigenbasis's matrices.
	diagonals  [mostMatrices][]float64
	skip       *mat.Dense
	start, end []float64
}

// scaledMatrix is a matrix times 2^exponent.
type scaledMatrix struct {
	*mat.Dense
	exponent int64
}

// squares[i] gives a matrix to the power 2^i.
type squares [16]func() scaledMatrix

func newSquares(base *mat.Dense) (s squares) {
	s[0] = func() scaledMatrix { return scaledMatrix{Dense: base} }
	for i := 1; i < len(s); i++ {
		s[i] = sync.OnceValue(func() scaledMatrix {
			root, square := s[i-1](), &mat.Dense{}
			square.Mul(root.Dense, root.Dense)
			return scaledMatrix{square, 2*root.exponent + normalise(square.RawMatrix().Data)}
		})
	}
	return s
}

// normalise takes a power of two out of values and returns its exponent.
func normalise(values []float64) int64 {
	_, exponent := math.Frexp(floats.Max(values))
	floats.Scale(math.Ldexp(1, -exponent), values)
	return int64(exponent)
}

func (f *symmetricForm) newExactPass() *exactPass {
	n := f.states()
	missing, identical := mat.DenseCopyOf(f.drift), &mat.Dense{}
	for i := range n {
		missing.Set(i, i, max(1+missing.At(i, i), 0))
	}
	identical.Apply(func(i, j int, v float64) float64 { return f.rootSame[i] * v * f.rootSame[j] }, missing)
	e := &exactPass{
		identical: newSquares(identical),
		missing:   newSquares(missing),
		diagonals: [mostMatrices][]float64{enterMask: f.rootSame, leaveMask: f.perRootSame},
		skip:      f.skip,
		start:     f.start,
		end:       f.end,
	}
	for symbol, odds := range f.odds {
		e.diagonals[matrixOf(symbol)] = odds
	}
	return e
}

func (e *exactPass) logLikelihood(p *Program, chain int) float64 {
	if p.called[chain] == 0 {
		return 0
	}
	state, scratch := append([]float64(nil), e.start...), make([]float64, len(e.start))
	exponent := int64(0)
	ops := p.ops
	for _, s := range p.steps {
		for _, o := range ops[:s.ops()] {
			if o.chain() == chain {
				exponent += e.advance(state, scratch, move{s.matrix(), o.digit}, left)
			}
		}
		ops = ops[s.ops():]
	}
	return scaledLog(floats.Dot(state, e.end), exponent)
}

// advance takes a move from either side. Every matrix is symmetric but that of the dead time.
// It returns the power of two that it took out of the state.
func (e *exactPass) advance(state, scratch []float64, m move, from side) (exponent int64) {
	skips := m.matrix.isDifference() && e.skip != nil
	if skips && from == right {
		copy(state, applied(e.skip, state))
	}
	if diagonal := e.diagonals[m.matrix]; diagonal != nil {
		floats.Mul(state, diagonal)
	}
	if skips && from == left {
		copy(state, product(state, e.skip))
	}
	o, powers := op{digit: m.digit}, &e.identical
	if o.masked() {
		powers = &e.missing
	}
	for power := uint(o.power()); power != 0; power &= power - 1 {
		square := powers[bits.TrailingZeros(power)]()
		for i := range scratch {
			scratch[i] = floats.Dot(square.RawRowView(i), state)
		}
		exponent += square.exponent + normalise(scratch)
		copy(state, scratch)
	}
	return exponent
}
