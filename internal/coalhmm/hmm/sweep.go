package hmm

import "slices"

// side is the end of a chain from which a pass sets out.
type side int

const (
	left side = iota
	right
)

// noMove changes no state.
var noMove = newMove(identity, 0, 0)

// trail is the passes from both sides over a few chains.
//
// Going back, a move is its own matrix and then the power of the move before it.
// So that the last power has a matrix, every lane ends in noMove.
type trail struct {
	lanes []lane
	// A move whose state is in some row of the left tape has its backward state that far before lastRow.
	tapes, scratch [2][]float64
	lastRow        int32

	// What a kernel reads and writes.
	pass     forwardPass[float64]
	steps    [MaxChains]step
	ops      [MaxChains]op
	reversed []op
	// touched keeps the compiler from dropping loads that serve as prefetches.
	touched float64
}

// lane is one chain of a trail.
type lane struct {
	moves []move
	// rows holds the row of the left tape that has the state before each move.
	rows []int32
	// states are where each pass starts, and afterwards where it ended.
	states [2][]float64
}

// point is a site, as a move from a row of a tape.
type point struct {
	move
	row int32
}

// set writes in place: copying a move that was just built byte by byte stalls the processor.
func (p *point) set(matrix matrixID, sites int64, row int32) {
	p.matrix, p.row = matrix, row
	p.digit[0], p.digit[1], p.digit[2] = uint8(sites)%lowValues, lowValues+uint8(sites>>middleShift)%highValues, lowValues+highValues+uint8(sites>>highShift)
}

// sweeper is an arithmetic in which to decode. Its states have an arbitrary scale.
type sweeper interface {
	rowWidth() int
	// edge is the state at one end of a chain.
	edge(side) []float64
	sweep(*trail, []side)
	// reach gives a row for each of up to MaxChains points, with a number for each hidden state.
	reach(*trail, side, []point) []float64
}

// kernelSweeper works in an eigenbasis.
type kernelSweeper struct {
	*tables[float64]
	bySide [2][]float64
	// toStates has the way out of the eigenbasis in the place of the first matrix.
	toStates []float64
	// leave takes every row back from where a move has put it.
	leave Program
}

func newKernelSweeper(e *tables[float64]) *kernelSweeper {
	k := &kernelSweeper{
		tables: e, bySide: [2][]float64{e.matrices, e.transposed(shape{masked: true})}, toStates: aligned[float64](len(e.matrices)),
	}
	e.store(k.toStates, 0, e.called.vectors.T())
	for row := range uint8(MaxChains) {
		k.leave.ops = append(k.leave.ops, op{row + MaxChains, noMove.digit})
	}
	k.leave.steps = slices.Repeat([]step{newStep(0, lanes)}, MaxChains/lanes)
	return k
}

func (k *kernelSweeper) rowWidth() int { return k.width }

func (k *kernelSweeper) edge(s side) []float64 { return [...][]float64{k.start, k.end}[s] }

func (k *kernelSweeper) sweep(t *trail, sides []side) {
	moves := make([][]move, len(t.lanes))
	for i := range t.lanes {
		moves[i] = t.lanes[i].moves
	}
	var forward Program
	forward.schedule(moves)
	programs := [2]*Program{&forward, t.reverse(&forward)}
	for _, s := range sides {
		f, p := &t.pass, programs[s]
		f.ops, f.states = p.ops, t.scratch[s]
		k.lend(&f.pass, k.bySide[s])
		// Each pass starts in the rows in which the other ends.
		for i := range t.lanes {
			copy(f.row(f.states, int(programs[1-s].last[i])), t.lanes[i].states[s])
		}
		k.record(f, p.steps, k.stepsPerCall(), t.tapes[s])
		for i := range t.lanes {
			state := t.lanes[i].states[s]
			copy(state, f.finalState(p, i))
			rescale(state, state[0])
		}
	}
}

// reverse gives the program of the backward pass, and notes the rows of the lanes' moves.
func (t *trail) reverse(p *Program) *Program {
	t.reversed = slices.Grow(t.reversed[:0], len(p.ops))
	back := &Program{steps: slices.Clone(p.steps), ops: t.reversed[:len(p.ops)]}
	slices.Reverse(back.steps)
	var earlier [MaxChains]op
	var rows [MaxChains][]int32
	for i := range t.lanes {
		back.last[i], earlier[i].digit, rows[i] = uint8(i), noMove.digit, t.lanes[i].rows
	}
	for row, o := range p.ops {
		chain, reversed := o.chain(), &back.ops[len(p.ops)-1-row]
		*reversed, earlier[chain] = earlier[chain], p.ops[row]
		reversed.row = o.row ^ MaxChains
		rows[chain][0], rows[chain] = int32(row), rows[chain][1:]
	}
	return back
}

// reach lets each point stand for a chain that takes two steps.
func (k *kernelSweeper) reach(t *trail, s side, points []point) []float64 {
	k.approach(t, s, points)
	k.transform(t, k.toStates, len(points))
	return t.scratch[s]
}

// transform multiplies the states that approach has just left by the first of some matrices, into the first rows.
func (k *kernelSweeper) transform(t *trail, matrices []float64, points int) {
	f := &t.pass
	f.steps, f.ops, f.matrices = k.leave.steps[:(points+lanes-1)/lanes], k.leave.ops, matrices
	k.run(&f.pass)
}

// approach leaves each point's state, in the eigenbasis, in the rows of scratch from MaxChains on.
func (k *kernelSweeper) approach(t *trail, s side, points []point) {
	tape, scratch := t.tapes[s], t.scratch[s]
	// The rows have left the cache, and come back sooner when all are asked for at once.
	touched := 0.0
	for i := range points {
		for row, column := tape[int(points[i].row)*k.width:], 0; column < k.width; column += 8 {
			touched += row[column]
		}
	}
	t.touched = touched
	var byMatrix [matrixCount][MaxChains]op
	var counts [matrixCount]int
	for i := range points {
		p := &points[i]
		copy(scratch[i*k.width:][:k.width], tape[int(p.row)*k.width:])
		o := &byMatrix[p.matrix][counts[p.matrix]]
		o.row, o.digit = uint8(i), p.digit
		counts[p.matrix]++
	}
	f := &t.pass
	f.steps, f.ops, f.tape, f.states, f.matrices = t.steps[:0], t.ops[:0], nil, scratch, k.bySide[s]
	for matrix, count := range counts {
		f.ops = append(f.ops, byMatrix[matrix][:count]...)
		for ; count > 0; count -= lanes {
			f.steps = append(f.steps, newStep(matrixID(matrix), min(count, lanes)))
		}
	}
	k.run(&f.pass)
}

func (e *exactPass) rowWidth() int { return len(e.start) }

func (e *exactPass) edge(s side) []float64 { return [...][]float64{e.start, e.end}[s] }

func (e *exactPass) sweep(t *trail, sides []side) {
	n, row := len(e.start), int32(0)
	for _, lane := range t.lanes {
		for i := range lane.rows {
			lane.rows[i], row = row, row+1
		}
		for _, s := range sides {
			for i := range lane.moves {
				m, row := lane.moves[i], lane.rows[i]
				if back := len(lane.moves) - 1 - i; s == right {
					m, row = move{lane.moves[back].matrix, noMove.digit}, t.lastRow-lane.rows[back]
					if back > 0 {
						m.digit = lane.moves[back-1].digit
					}
				}
				copy(t.tapes[s][int(row)*n:], lane.states[s])
				e.advance(lane.states[s], t.scratch[s][:n], m, s)
			}
		}
	}
}

func (e *exactPass) reach(t *trail, s side, points []point) []float64 {
	n := len(e.start)
	for i, p := range points {
		state := t.scratch[s][i*n:][:n]
		copy(state, t.tapes[s][int(p.row)*n:])
		e.advance(state, t.scratch[s][MaxChains*n:][:n], p.move, s)
	}
	return t.scratch[s]
}
