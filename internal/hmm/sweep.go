package hmm

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// side is the end of a chain from which a pass sets out.
type side int

const (
	left side = iota
	right
)

// trail is a pass from one side over a few chains, with its tape.
type trail struct {
	side    side
	lanes   []lane
	tape    []float64
	scratch []float64
	pass    forwardPass
	// steps and ops are what reach hands to a kernel.
	steps [MaxChains]step
	ops   [MaxChains]op
}

// lane is one chain of a trail.
type lane struct {
	moves []move
	// rows holds the row of the tape that has the state before each move.
	rows []int32
	// state is where a sweep starts, and afterwards where it ended.
	state []float64
}

// point is a site, as a move from a row of a tape.
type point struct {
	move
	row int32
}

func (l *lane) point(index int, sites int64) point {
	return point{newMove(l.moves[index].matrix, sites, 0), l.rows[index]}
}

func (t *trail) setLanes(count int) {
	t.lanes = slices.Grow(t.lanes[:0], count)[:count]
	for i := range t.lanes {
		t.lanes[i].rows = t.lanes[i].rows[:0]
	}
}

func (t *trail) reserve(width int) {
	rows := 0
	for i := range t.lanes {
		rows += len(t.lanes[i].moves)
	}
	t.tape, t.scratch = resize(t.tape, rows*width), zeros(t.scratch, 2*MaxChains*width)
}

// sweeper is an arithmetic in which to decode. Its states have an arbitrary scale.
type sweeper interface {
	rowWidth() int
	// edge is the state at one end of a chain.
	edge(side) []float64
	sweep(*trail)
	// reach gives a row for each of up to MaxChains points, with a number for each hidden state.
	reach(*trail, []point) []float64
}

// kernelSweeper works in an eigenbasis.
type kernelSweeper struct {
	*eigenbasis
	bySide [2][]float64
	// toStates has the way out of the eigenbasis in the place of the first matrix.
	toStates []float64
	// leave takes every row back from where a move has put it.
	leave Program
}

func newKernelSweeper(e *eigenbasis) *kernelSweeper {
	k := &kernelSweeper{
		eigenbasis: e, bySide: [2][]float64{e.matrices, e.newBackwardTables(nil, true).transposed}, toStates: aligned(len(e.matrices)),
	}
	e.store(k.toStates, 0, e.called.vectors.T())
	for row := range uint8(MaxChains) {
		k.leave.ops = append(k.leave.ops, op{row + MaxChains, newMove(0, 0, 0).digit})
	}
	k.leave.steps = slices.Repeat([]step{(lanes - 1) << 2}, MaxChains/lanes)
	return k
}

func (k *kernelSweeper) rowWidth() int { return k.width }

func (k *kernelSweeper) edge(s side) []float64 { return [...][]float64{k.start, k.end}[s] }

func (k *kernelSweeper) sweep(t *trail) {
	t.reserve(k.width)
	moves := make([][]move, len(t.lanes))
	for i := range t.lanes {
		moves[i] = t.lanes[i].moves
		copy(t.scratch[i*k.width:], t.lanes[i].state)
	}
	var p Program
	p.schedule(moves)
	f := &t.pass
	f.pass = pass{
		ops: p.ops, states: t.scratch, exponents: f.exponentStore[:],
		powers: k.powers, matrices: k.bySide[t.side], rows: len(k.start), rowBytes: 8 * k.width,
	}
	k.record(f, p.steps, 1+(1<<20)/(f.rows*k.width+128), t.tape)
	for row, o := range p.ops {
		rows := &t.lanes[o.chain()].rows
		*rows = append(*rows, int32(row))
	}
	for i := range t.lanes {
		state := t.lanes[i].state
		copy(state, k.finalState(&p, f, i))
		rescale(state, state[0])
	}
}

// reach lets each point stand for a chain that takes two steps.
func (k *kernelSweeper) reach(t *trail, points []point) []float64 {
	var byMatrix [matrixCount][MaxChains]op
	var counts [matrixCount]int
	for i, p := range points {
		copy(t.scratch[i*k.width:][:k.width], t.tape[int(p.row)*k.width:])
		byMatrix[p.matrix][counts[p.matrix]] = op{uint8(i), p.digit}
		counts[p.matrix]++
	}
	f := &t.pass
	f.steps, f.ops, f.tape, f.matrices = t.steps[:0], t.ops[:0], nil, k.bySide[t.side]
	for matrix, count := range counts {
		f.ops = append(f.ops, byMatrix[matrix][:count]...)
		for ; count > 0; count -= lanes {
			f.steps = append(f.steps, step(matrix)|step(min(count, lanes)-1)<<2)
		}
	}
	k.run(&f.pass)
	f.steps, f.ops, f.matrices = k.leave.steps[:(len(points)+lanes-1)/lanes], k.leave.ops, k.toStates
	k.run(&f.pass)
	return t.scratch
}

func (e *exactPass) rowWidth() int { return len(e.start) }

func (e *exactPass) edge(s side) []float64 { return [...][]float64{e.start, e.end}[s] }

func (e *exactPass) sweep(t *trail) {
	n, row := len(e.start), int32(0)
	t.reserve(n)
	for i := range t.lanes {
		lane := &t.lanes[i]
		for _, m := range lane.moves {
			copy(t.tape[int(row)*n:], lane.state)
			lane.rows, row = append(lane.rows, row), row+1
			e.advance(lane.state, t.scratch[:n], m)
		}
	}
}

func (e *exactPass) reach(t *trail, points []point) []float64 {
	n := len(e.start)
	for i, p := range points {
		state := t.scratch[i*n:][:n]
		copy(state, t.tape[int(p.row)*n:])
		e.advance(state, t.scratch[MaxChains*n:][:n], p.move)
	}
	return t.scratch
}

// advance takes a move in either direction, since every matrix is symmetric.
func (e *exactPass) advance(state, scratch []float64, m move) {
	if diagonal := e.diagonals[m.matrix]; diagonal != nil {
		floats.Mul(state, diagonal)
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
		normalise(scratch)
		copy(state, scratch)
	}
}
