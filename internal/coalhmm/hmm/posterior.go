package hmm

import (
	"errors"
	"slices"
)

// groupChains is the most chains that are swept together. Small tapes are the
// fastest, but masked chains wait for different matrices and need company.
const groupChains = 2 * lanes

// Decoder finds the posterior distribution of the hidden state at chosen sites.
// It is safe for concurrent use.
//
// The backward pass is the forward pass over the reversed moves, with transposed
// matrices. Each leaves its state after every matrix on a tape, from where any
// site of a move is one power away.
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
	first      int
	translated [groupChains][]move
	// A chain that is too long for the tapes is alone on them, a piece at a time.
	// waiting holds its later pieces.
	waiting []piece

	// The locator stands in this lane, or in none if that is -1.
	lane    int
	locator locator

	// For Means, weighing has the values as a matrix, and rows is room for whole posteriors.
	weighing, rows []float64
	averager       averager
}

// piece is some moves of a chain, the forward state at their left and the backward state at their right.
type piece struct {
	moves      []move
	start, end []float64
}

var posteriors pool[Posterior]

// Open starts to read along some chains.
func (d *Decoder) Open(chains []Chain) *Posterior {
	p := posteriors.get()
	p.decoder, p.chains, p.first, p.lanes = d, chains, 0, p.lanes[:0]
	p.weighing, p.averager.prepared = nil, false
	return p
}

// Close gives back the tapes.
func (p *Posterior) Close() { posteriors.put(p) }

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
	return p.visit(lane, sites, func(points []point) error {
		rows := out
		out = out[len(points)*p.decoder.States():]
		return p.sweeper.probabilities(&p.trail, points, rows)
	})
}

// visit calls use whenever it has found the points of some more sites.
func (p *Posterior) visit(lane int, sites []int64, use func([]point) error) error {
	if lane != p.lane {
		p.lane = lane
		p.locator.enter(&p.lanes[lane], 0)
	}
	for len(sites) > 0 {
		points := p.locator.locate(sites)
		if len(points) == 0 {
			if len(p.waiting) == 0 {
				return errors.New("a site lies beyond the end of its chain")
			}
			p.waiting[0].start = p.lanes[0].states[left]
			p.sweep(p.waiting[:1])
			p.waiting = p.waiting[1:]
			p.locator.enter(&p.lanes[0], p.locator.end)
			continue
		}
		if err := use(points); err != nil {
			return err
		}
		sites = sites[len(points):]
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
		moves := program.translate(p.translated[len(group)], len(group), chain, endless)
		p.translated[len(group)] = moves
		rows += len(moves)
		if len(group) > 0 && rows > p.decoder.tapeRows {
			break
		}
		group = append(group, moves)
	}
	program.called = program.called[:len(group)]
	p.sweeper = p.decoder.sweeperFor(program, group)
	p.first = first
	p.lane = -1
	p.waiting = nil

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
		d.model.fast().logLikelihoods(p, values)
		if len(d.model.doubtful(p, values)) > 0 {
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
	p.lanes = slices.Grow(p.lanes[:0], len(pieces))[:len(pieces)]
	rows := 0
	for i, piece := range pieces {
		lane := &p.lanes[i]
		lane.moves = append(append(lane.moves[:0], piece.moves...), noMove)
		lane.states = [2][]float64{slices.Clone(piece.start), slices.Clone(piece.end)}
		lane.firstRow = rows
		rows += len(lane.moves)
	}
	sides := []side{right, left}
	if pieces[0].start == nil {
		sides = sides[:1]
	}
	width := p.sweeper.rowWidth()
	for _, s := range sides {
		p.tapes[s] = resize(p.tapes[s], rows*width)
	}
	// The passes need two rows for each chain, and no more than the points do later.
	p.scratch = resize(p.scratch, (3*lanes+mostPoints)*width)
	clear(p.scratch[:2*MaxChains*width])
	p.sweeper.sweep(&p.trail, sides)
}
