package hmm

import (
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// groupChains is the most chains that are swept together. Small tapes are the
// fastest, but masked chains wait for different matrices and need company.
const groupChains = 2 * lanes

// Decoder finds the posterior distribution of the hidden state at chosen sites.
// It is safe for concurrent use.
//
// The backward pass is the forward pass over the reversed moves, with transposed
// matrices. Each leaves its state before every move on a tape, from where any
// site of the move is one matrix and one power away.
type Decoder struct {
	model *Model
	fast  sweeper // nil if the eigenbasis cannot be used
	// tapeRows is the most moves that are on a tape at once.
	tapeRows int
}

// Decoder prepares to decode with m.
func (m *Model) Decoder() *Decoder {
	d := &Decoder{model: m, tapeRows: tapeBytes / 2 / (8 * len(m.exact().start))}
	if basis := m.fast(); basis != nil && basis.addMasks() {
		d.fast = newKernelSweeper(basis)
	}
	return d
}

// States is the number of hidden states.
func (d *Decoder) States() int { return len(d.model.exact().start) }

// Posterior reads along some chains, from the first site to the last. Beyond
// four bytes for each move, its memory hardly grows with their length.
type Posterior struct {
	decoder *Decoder
	chains  []Chain
	sweeper sweeper
	trail

	// The tapes hold the chains from first on, one in each lane.
	first int
	// A chain that is too long for the tapes is alone on them, a piece at a time.
	// waiting holds its later pieces.
	waiting []piece

	// The reader stands in this move of a lane, whose called sites are from passed up to reached.
	lane, move      int
	passed, reached int64
	points          [2][MaxChains]point

	// For Means, weighing has the values as a matrix, and rows is room for whole posteriors.
	weighing, rows []float64
}

// piece is some moves of a chain, the forward state at their left and the backward state at their right.
type piece struct {
	moves      []move
	start, end []float64
}

var posteriors = sync.Pool{New: func() any { return new(Posterior) }}

// Open starts to read along some chains.
func (d *Decoder) Open(chains []Chain) *Posterior {
	p := posteriors.Get().(*Posterior)
	p.decoder, p.chains, p.first, p.lanes = d, chains, 0, p.lanes[:0]
	p.weighing = nil
	return p
}

// Close gives back the tapes.
func (p *Posterior) Close() { posteriors.Put(p) }

// At writes a row of probabilities, one for each state, for each of some sites
// of a chain. Sites count called sites only, from 0. Neither chain nor site may
// be before one that was asked for earlier.
func (p *Posterior) At(chain int, sites []int64, out []float64) error {
	p.hold(chain)
	return p.read(chain-p.first, sites, out)
}

// hold puts a chain on the tapes, unless it is there.
func (p *Posterior) hold(chain int) {
	if chain >= p.first+len(p.lanes) {
		p.load(chain)
	}
}

// read is At for a lane of the tapes.
func (p *Posterior) read(lane int, sites []int64, out []float64) error {
	return p.visit(lane, sites, func(count int) error {
		rows := out
		out = out[count*p.decoder.States():]
		return p.combine(count, rows)
	})
}

// visit calls use whenever it has found the points of so many more sites.
func (p *Posterior) visit(lane int, sites []int64, use func(count int) error) error {
	if lane != p.lane {
		p.lane, p.move, p.passed, p.reached = lane, -1, 0, 0
	}
	for len(sites) > 0 {
		count := p.locate(sites[:min(len(sites), MaxChains)])
		if count == 0 {
			if len(p.waiting) == 0 {
				return errors.New("a site lies beyond the end of its chain")
			}
			p.waiting[0].start = p.lanes[0].states[left]
			p.sweep(p.waiting[:1])
			p.waiting, p.move = p.waiting[1:], -1
			continue
		}
		if err := use(count); err != nil {
			return err
		}
		sites = sites[count:]
	}
	return nil
}

// locate finds the way from each tape to the sites, and says how many of them lie on the tapes.
func (p *Posterior) locate(sites []int64) (count int) {
	lane := &p.lanes[p.lane]
	for _, site := range sites {
		for site >= p.reached {
			if p.move+2 == len(lane.moves) {
				return count
			}
			p.move++
			p.passed = p.reached
			p.reached += lane.moves[p.move].calledSites()
		}
		p.points[left][count].set(lane.moves[p.move].matrix, site+1-p.passed, lane.rows[p.move])
		p.points[right][count].set(lane.moves[p.move+1].matrix, p.reached-1-site, p.lastRow-lane.rows[p.move+1])
		count++
	}
	return count
}

func (m move) calledSites() int64 {
	if m.digit[0] >= rowsPerKind {
		return 0
	}
	return int64(m.digit[0]) | int64(m.digit[1]-lowValues)<<middleShift | int64(m.digit[2]-lowValues-highValues)<<highShift
}

var errTooSmall = errors.New("the posterior is too small to represent")

// combine multiplies what the two sides say of each point.
func (p *Posterior) combine(count int, out []float64) error {
	n, width := p.decoder.States(), p.sweeper.rowWidth()
	before, after := p.sweeper.reach(&p.trail, left, p.points[left][:count]), p.sweeper.reach(&p.trail, right, p.points[right][:count])
	for i := range count {
		row, before, after := out[i*n:][:n], before[i*width:][:n], after[i*width:][:n]
		total := floats.Dot(before, after)
		if !(total > 0) || notFinite(total) {
			return errTooSmall
		}
		scale := 1 / total
		for j := range row {
			row[j] = before[j] * after[j] * scale
		}
	}
	return nil
}

// load sweeps as many chains, from the given one on, as the tapes hold.
func (p *Posterior) load(first int) {
	program := &Program{called: make([]int64, groupChains)}
	var group [][]move
	for rows := 0; first+len(group) < len(p.chains) && len(group) < groupChains && (len(group) < lanes || program.masked); {
		chain := p.chains[first+len(group)]
		if len(group) > 0 && rows+chain.GapCount > p.decoder.tapeRows {
			break
		}
		moves := program.translate(len(group), chain, endless)
		if rows += len(moves); len(group) > 0 && rows > p.decoder.tapeRows {
			break
		}
		group = append(group, moves)
	}
	program.called = program.called[:len(group)]
	p.sweeper, p.first, p.lane, p.waiting = p.decoder.sweeperFor(program, group), first, -1, nil

	var pieces []piece
	for _, moves := range group {
		cut := p.cut(moves)
		cut[0].start = p.sweeper.edge(left)
		pieces, p.waiting = append(pieces, cut[0]), cut[1:]
	}
	p.sweep(pieces)
}

// sweeperFor puts the chains to the test that their likelihood has to pass.
func (d *Decoder) sweeperFor(p *Program, moves [][]move) sweeper {
	if d.fast == nil {
		return d.model.exact()
	}
	if d.model.probed != nil {
		p.schedule(slices.Clone(moves))
		values := make([]float64, p.Chains())
		if d.model.fast().logLikelihoods(p, values); len(d.model.doubtful(p, values)) > 0 {
			return d.model.exact()
		}
	}
	return d.fast
}

// cut makes pieces that fit the tapes. Finding their ends costs a sweep of its own.
func (p *Posterior) cut(moves []move) (pieces []piece) {
	for part := range slices.Chunk(moves, p.decoder.tapeRows) {
		pieces = append(pieces, piece{moves: part, end: p.sweeper.edge(right)})
	}
	for i := len(pieces) - 1; i > 0; i-- {
		p.sweep(pieces[i : i+1])
		pieces[i-1].end = slices.Clone(p.lanes[0].states[right])
	}
	return pieces
}

// sweep fills both tapes, or for pieces without a start only the backward one.
func (p *Posterior) sweep(pieces []piece) {
	p.lanes, p.lastRow = slices.Grow(p.lanes[:0], len(pieces))[:len(pieces)], -1
	for i, piece := range pieces {
		lane := &p.lanes[i]
		lane.moves = append(append(lane.moves[:0], piece.moves...), noMove)
		lane.rows = slices.Grow(lane.rows[:0], len(lane.moves))[:len(lane.moves)]
		lane.states = [2][]float64{slices.Clone(piece.start), slices.Clone(piece.end)}
		p.lastRow += int32(len(lane.moves))
	}
	sides := []side{right, left}
	if pieces[0].start == nil {
		sides = sides[:1]
	}
	width := p.sweeper.rowWidth()
	for _, s := range sides {
		p.tapes[s], p.scratch[s] = resize(p.tapes[s], int(p.lastRow+1)*width), zeros(p.scratch[s], 2*MaxChains*width)
	}
	p.sweeper.sweep(&p.trail, sides)
}
