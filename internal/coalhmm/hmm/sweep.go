package hmm

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// side is the end of a chain from which a pass sets out.
type side int

const (
	left side = iota
	right
)

// noMove changes no state.
var noMove = newMove(identity, 0)

// trail is the passes from both sides over a few chains.
//
// Going back, a move is its own matrix and then the power of the move before it.
// So that the last power has a matrix, every lane ends in noMove.
type trail struct {
	lanes []lane
	// Each side's tape has a row for each move: the state just after its matrix. So the
	// sites of a move lie between its own row on the left, and the next row on the right.
	tapes [2][]float64

	// What a kernel reads and writes.
	pass     forwardPass[float64]
	program  Program
	reversed Program
	scratch  []float64
	sums     [mostPoints]pointSums[float64]
}

// lane is one chain of a trail.
type lane struct {
	moves []move
	// firstRow is that of its first move on the tapes.
	firstRow int
	// states are where each pass starts, and afterwards where it ended.
	states [2][]float64
}

// sweeper is an arithmetic in which to decode. Its states have an arbitrary scale.
type sweeper interface {
	rowWidth() int
	// edge is the state at one end of a chain.
	edge(side) []float64
	sweep(*trail, []side)
	// probabilities writes a row for each point, with a number for each hidden state.
	probabilities(t *trail, points []point, out []float64) error
}

var errTooSmall = errors.New("the posterior is too small to represent")

// usable reports whether weights with some total can be made into probabilities.
func usable(total float64) bool { return total > 0 && total <= math.MaxFloat64 }

// kernelSweeper works in an eigenbasis.
type kernelSweeper struct {
	*tables[float64]
	bySide [2][]float64
	// toStates is the way out of the eigenbasis.
	toStates []float64
}

func newKernelSweeper(e *tables[float64]) *kernelSweeper {
	k := &kernelSweeper{tables: e, bySide: [2][]float64{e.matrices, e.transposed(shape{masked: true})}}
	k.toStates = k.stored(e.called.vectors.T())
	return k
}

// stored is one matrix in the kernel's layout.
func (k *kernelSweeper) stored(m mat.Matrix) []float64 {
	matrix := aligned[float64](k.matrixRows() * k.width)
	k.store(matrix, 0, m)
	return matrix
}

func (k *kernelSweeper) rowWidth() int { return k.width }

func (k *kernelSweeper) edge(s side) []float64 { return [...][]float64{k.start, k.end}[s] }

func (k *kernelSweeper) sweep(t *trail, sides []side) {
	moves := make([][]move, len(t.lanes))
	for i := range t.lanes {
		moves[i] = t.lanes[i].moves
	}
	t.program.schedule(moves)
	t.reversed.reverse(&t.program)
	programs := [2]*Program{&t.program, &t.reversed}
	for _, s := range sides {
		f, p := &t.pass, programs[s]
		k.lend(&f.pass, k.bySide[s])
		f.job, f.states, f.trail, f.trailStride = forward, t.scratch, t.tapes[s], f.rowBytes
		if s == right {
			f.trailStride = -f.rowBytes
		}
		for i, lane := range t.lanes {
			// Each pass starts in the rows in which the other ends.
			copy(f.row(f.states, int(programs[1-s].last[i])), lane.states[s])
			f.trailOffsets[i] = lane.firstRow * f.rowBytes
			if s == right {
				f.trailOffsets[i] += (len(lane.moves) - 1) * f.rowBytes
			}
		}
		k.advance(f, p)
		for i := range t.lanes {
			state := t.lanes[i].states[s]
			copy(state, f.finalState(p, i))
			rescale(state, state[0])
		}
	}
}

// reverse makes p the program of the pass that goes back over another.
func (p *Program) reverse(forward *Program) {
	p.steps = append(p.steps[:0], forward.steps...)
	slices.Reverse(p.steps)
	ops := slices.Grow(p.ops[:0], len(forward.ops))[:len(forward.ops)]
	var earlier [MaxChains]op
	for chain := range earlier {
		p.last[chain], earlier[chain].digit = uint8(chain), noMove.digit
	}
	for i, o := range forward.ops {
		reversed := &ops[len(ops)-1-i]
		*reversed, earlier[o.chain()] = earlier[o.chain()], forward.ops[i]
		reversed.row = o.row ^ MaxChains
	}
	p.ops = ops
}

// meet has the kernel weigh or combine some points, with a matrix. It fills their list up to whole steps, in place.
func (k *kernelSweeper) meet(t *trail, job int, matrix []float64, points []point) []pointSums[float64] {
	f, rows := &t.pass.pass, lanes*k.width
	f.job, f.matrices, f.points, f.sums = job, matrix, points, t.sums[:]
	for len(f.points)%lanes != 0 {
		f.points = append(f.points, points[0])
	}
	f.leftTrail, f.rightTrail = t.tapes[left], t.tapes[right][k.width:]
	f.scaled, f.overlaps, f.products = t.scratch[rows:], t.scratch[2*rows:], t.scratch[3*rows:]
	k.run(f)
	return t.sums[:len(points)]
}

func (k *kernelSweeper) probabilities(t *trail, points []point, out []float64) error {
	n, sums := len(k.start), k.meet(t, combine, k.toStates, points)
	for i := range sums {
		total := sums[i].result.total()
		if !usable(total) {
			return errTooSmall
		}
		floats.ScaleTo(out[i*n:][:n], 1/total, t.pass.products[i*k.width:][:n])
	}
	return nil
}

func (e *exactPass) rowWidth() int { return len(e.start) }

func (e *exactPass) edge(s side) []float64 { return [...][]float64{e.start, e.end}[s] }

func (e *exactPass) sweep(t *trail, sides []side) {
	n := len(e.start)
	for _, lane := range t.lanes {
		for _, s := range sides {
			for i := range lane.moves {
				index, power := i, lane.moves[i].digit
				if s == right {
					index, power = len(lane.moves)-1-i, noMove.digit
					if index > 0 {
						power = lane.moves[index-1].digit
					}
				}
				e.advance(lane.states[s], t.scratch[:n], move{lane.moves[index].matrix, noMove.digit}, s)
				copy(t.tapes[s][(lane.firstRow+index)*n:], lane.states[s])
				e.advance(lane.states[s], t.scratch[:n], move{identity, power}, s)
			}
		}
	}
}

func (e *exactPass) probabilities(t *trail, points []point, out []float64) error {
	n := len(e.start)
	for i, p := range points {
		before, after := out[i*n:][:n], t.scratch[n:][:n]
		copy(before, t.tapes[left][int(p.row)*n:])
		copy(after, t.tapes[right][int(p.row+1)*n:])
		e.advance(before, t.scratch[:n], move{identity, p.digits(left)}, left)
		e.advance(after, t.scratch[:n], move{identity, p.digits(right)}, right)
		total := floats.Dot(before, after)
		if !usable(total) {
			return errTooSmall
		}
		floats.Mul(before, after)
		floats.Scale(1/total, before)
	}
	return nil
}
