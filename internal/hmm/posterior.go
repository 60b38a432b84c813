package hmm

import (
	"errors"
	"slices"
	"sync"
)

// groupChains is the most chains that are swept together: enough to fill a kernel's lanes.
const groupChains = 8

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
	spare    sync.Pool // of *Posterior
}

// Decoder prepares to decode with m.
func (m *Model) Decoder() *Decoder {
	d := &Decoder{model: m, tapeRows: tapeBytes / 2 / (8 * len(m.exact().start))}
	if basis := m.fast(); basis != nil && basis.addMasks() {
		d.fast = newKernelSweeper(basis)
	}
	d.spare.New = func() any { return &Posterior{decoder: d, trails: [2]trail{{side: left}, {side: right}}} }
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
	trails  [2]trail

	// The tapes hold the chains from first on, one in each lane.
	first int
	// A chain that is too long for the tapes is alone on them, a piece at a time.
	// waiting holds its later pieces.
	waiting []piece

	// The reader stands in this move of a lane, whose called sites are from passed up to reached.
	lane, move      int
	passed, reached int64
	points          [2][]point
}

// piece is some moves of a chain, and what lies to their right: a matrix and then a state.
type piece struct {
	moves []move
	next  matrixID
	end   []float64
}

// Open starts to read along some chains.
func (d *Decoder) Open(chains []Chain) *Posterior {
	p := d.spare.Get().(*Posterior)
	p.chains, p.first, p.trails[left].lanes = chains, 0, p.trails[left].lanes[:0]
	return p
}

// Close gives back the tapes.
func (p *Posterior) Close() { p.decoder.spare.Put(p) }

// At writes a row of probabilities, one for each state, for each of some sites
// of a chain. Sites count called sites only, from 0. Neither chain nor site may
// be before one that was asked for earlier.
func (p *Posterior) At(chain int, sites []int64, out []float64) error {
	if chain >= p.first+len(p.trails[left].lanes) {
		p.load(chain)
	}
	if lane := chain - p.first; lane != p.lane {
		p.lane, p.move, p.passed, p.reached = lane, -1, 0, 0
	}
	for len(sites) > 0 {
		count := p.locate(sites[:min(len(sites), MaxChains)])
		if count == 0 {
			if len(p.waiting) == 0 {
				return errors.New("a site lies beyond the end of its chain")
			}
			p.sweep(p.waiting[:1], p.trails[left].lanes[0].state)
			p.waiting, p.move = p.waiting[1:], -1
			continue
		}
		if err := p.combine(out[:count*p.decoder.States()]); err != nil {
			return err
		}
		sites, out = sites[count:], out[count*p.decoder.States():]
	}
	return nil
}

// locate finds the way from each tape to the sites, and says how many of them lie on the tapes.
func (p *Posterior) locate(sites []int64) (count int) {
	forward, backward := &p.trails[left].lanes[p.lane], &p.trails[right].lanes[p.lane]
	p.points[left], p.points[right] = p.points[left][:0], p.points[right][:0]
	for _, site := range sites {
		for site >= p.reached {
			if p.move+1 == len(forward.moves) {
				return count
			}
			p.move++
			p.passed = p.reached
			p.reached += forward.moves[p.move].calledSites()
		}
		p.points[left] = append(p.points[left], forward.point(p.move, site+1-p.passed))
		p.points[right] = append(p.points[right], backward.point(len(backward.moves)-1-p.move, p.reached-1-site))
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

// combine multiplies what the two sides say of each point.
func (p *Posterior) combine(out []float64) error {
	n, width := p.decoder.States(), p.sweeper.rowWidth()
	before, after := p.sweeper.reach(&p.trails[left], p.points[left]), p.sweeper.reach(&p.trails[right], p.points[right])
	for i := range len(out) / n {
		row, before, after := out[i*n:][:n], before[i*width:][:n], after[i*width:][:n]
		total := 0.0
		for j := range row {
			row[j] = before[j] * after[j]
			total += row[j]
		}
		if !(total > 0) || notFinite(total) {
			return errors.New("the posterior is too small to represent")
		}
		scale := 1 / total
		for j := range row {
			row[j] *= scale
		}
	}
	return nil
}

// load sweeps as many chains, from the given one on, as the tapes hold.
func (p *Posterior) load(first int) {
	program := &Program{called: make([]int64, groupChains)}
	var group [][]move
	for rows := 0; first+len(group) < len(p.chains) && len(group) < groupChains; {
		chain := p.chains[first+len(group)]
		if len(group) > 0 && rows+chain.GapCount > p.decoder.tapeRows {
			break
		}
		moves := program.translate(len(group), chain)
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
		pieces, p.waiting = append(pieces, cut[0]), cut[1:]
	}
	p.sweep(pieces, p.sweeper.edge(left))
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

// cut makes pieces that fit the tapes. Finding their ends costs one more backward pass.
func (p *Posterior) cut(moves []move) (pieces []piece) {
	for part := range slices.Chunk(moves, p.decoder.tapeRows) {
		pieces = append(pieces, piece{part, identity, p.sweeper.edge(right)})
	}
	for i := len(pieces) - 1; i > 0; i-- {
		p.sweepBack(pieces[i : i+1])
		pieces[i-1].next, pieces[i-1].end = pieces[i].moves[0].matrix, slices.Clone(p.trails[right].lanes[0].state)
	}
	return pieces
}

// sweep fills both tapes.
func (p *Posterior) sweep(pieces []piece, start []float64) {
	t := &p.trails[left]
	t.setLanes(len(pieces))
	for i := range pieces {
		t.lanes[i].moves, t.lanes[i].state = pieces[i].moves, append(t.lanes[i].state[:0], start...)
	}
	p.sweeper.sweep(t)
	p.sweepBack(pieces)
}

// sweepBack pairs each move's power with the matrix that follows it.
func (p *Posterior) sweepBack(pieces []piece) {
	t := &p.trails[right]
	t.setLanes(len(pieces))
	for i, piece := range pieces {
		lane, next := &t.lanes[i], piece.next
		reversed := slices.Grow(lane.moves[:0], len(piece.moves))[:len(piece.moves)]
		for k := range reversed {
			m := piece.moves[len(piece.moves)-1-k]
			reversed[k], next = move{next, m.digit}, m.matrix
		}
		lane.moves, lane.state = reversed, append(lane.state[:0], piece.end...)
	}
	p.sweeper.sweep(t)
}
