package hmm

import (
	"iter"
	"math"
	"slices"
)

// MaxChains is the most chains that one Program holds.
const MaxChains = 32

const (
	// lanes is the number of chains that a step advances together, which
	// hides the latency of the multiply-adds.
	lanes = 4
	// A power is the product of three rows of a table, one for each digit.
	digits   = 3
	maxPower = 1<<16 - 1
	// The table has rows for identical sites, then as many for masked ones.
	rowsPerKind = 128
	// rescaleEvery is the most steps that a chain takes between rescalings.
	rescaleEvery = 16
)

// The digits' first bits in a power. The last digit has as many as the middle one.
const (
	middleShift, highShift = 6, 11
	lowValues, highValues  = 1 << middleShift, 1 << (highShift - middleShift)
)

// places says which bits of a power each digit holds, and where its rows start.
var places = [digits]struct{ shift, values, firstRow int64 }{
	{0, lowValues, 0}, {middleShift, highValues, lowValues}, {highShift, highValues, lowValues + highValues},
}

// matrixID names the matrix that a step multiplies by.
type matrixID uint8

const (
	difference matrixID = iota
	enterMask
	leaveMask
	// A window starts from the probabilities of the states, and ends in them.
	enterWindow
	leaveWindow
	identity
	matrixCount
)

// op is one chain's share of a step: the row that holds the chain's state, and
// the power by which to scale it after the step's matrix, as rows of the table.
//
// A chain has two rows, chain and chain+MaxChains. Each op reads one and writes
// the other.
type op struct {
	row   uint8
	digit [digits]uint8
}

func (o op) chain() int   { return int(o.row % MaxChains) }
func (o op) masked() bool { return o.digit[0] >= rowsPerKind }

func (o op) power() (power int64) {
	for i, place := range places {
		power |= (int64(o.digit[i]%rowsPerKind) - place.firstRow) << place.shift
	}
	return power
}

// step packs the number of its ops less one (bits 2-3), whether to rescale
// their chains (bit 4) and a matrixID (bits 5-7).
type step uint8

const rescaling step = 1 << 4

func newStep(matrix matrixID, ops int) step { return step(matrix)<<5 | step(ops-1)<<2 }

func (s step) matrix() matrixID { return matrixID(s >> 5) }
func (s step) ops() int         { return int(s>>2&3) + 1 }

// Chain is a sequence of observations, as a list of gaps.
type Chain struct {
	// Gaps yields a number of identical sites and then a number of missing ones, where 0
	// missing sites stands for one difference and [End] for the end of the chain. It leaves
	// out the sites in the model's dead time.
	Gaps iter.Seq2[int64, int64]
	// GapCount is about the number of gaps, and Moves that of the matrices which they apply. Both only size buffers.
	GapCount, Moves int
}

// End closes the last gap of a chain.
const End = -1

// Program is a few chains, interleaved so that each step applies one matrix to
// several of them. It does not depend on the model or the kernel.
type Program struct {
	steps  []step
	ops    []op
	called []int64          // for each chain
	last   [MaxChains]uint8 // the row in which each chain ends
	shape
	// moves counts each chain's, and maskedChains has a bit for each that has masks.
	moves        []int
	maskedChains uint32
}

// shape says which matrices a program uses, besides that of a difference.
type shape struct{ masked, windowed bool }

// uses is false for the identity, which has no derivative.
func (s shape) uses(matrix matrixID) bool {
	switch matrix {
	case enterMask, leaveMask:
		return s.masked
	case enterWindow, leaveWindow:
		return s.windowed
	}
	return matrix == difference
}

// Chains is the number of chains in the program.
func (p *Program) Chains() int { return len(p.called) }

// Bytes is the memory that the program holds.
func (p *Program) Bytes() int64 { return int64(len(p.steps) + 4*len(p.ops) + 16*len(p.called)) }

// move is an op before scheduling.
type move struct {
	matrix matrixID
	digit  [digits]uint8
}

// Compile schedules up to MaxChains chains.
func Compile(chains []Chain) *Program {
	p := &Program{called: make([]int64, len(chains))}
	moves := make([][]move, len(chains))
	for i, chain := range chains {
		moves[i] = p.translate(nil, i, chain, endless)
		p.moves = append(p.moves, len(moves[i]))
	}
	p.schedule(moves)
	return p
}

// endless is the window of a chain that has none.
const endless = math.MaxInt64

// translate lists the moves of one chain. Missing sites at either end are left
// out, because they do not change the likelihood of a stationary chain. A window
// ends after so many called sites, if more follow. The list takes the place of an old one, if that has room.
func (p *Program) translate(old []move, index int, chain Chain, window int64) []move {
	moves := slices.Grow(old[:0], chain.Moves+2)
	add := func(matrix matrixID, power int64, table uint8) {
		for ; power > maxPower; matrix, power = identity, power-maxPower {
			moves = appendMove(moves, matrix, maxPower, table)
		}
		moves = appendMove(moves, matrix, power, table)
	}
	var called, masked int64
	matrix, room := identity, window
	if p.windowed {
		matrix = enterWindow
	}
	addCalled := func(sites int64) {
		if masked > 0 && called > 0 {
			add(enterMask, masked, rowsPerKind)
			matrix, p.masked = leaveMask, true
			p.maskedChains |= 1 << index
		}
		called, masked = called+sites, 0
		for ; sites > room; matrix, sites, room = enterWindow, sites-room, window {
			add(matrix, room, 0)
			add(leaveWindow, 0, 0)
		}
		add(matrix, sites, 0)
		matrix, room = identity, room-sites
	}
	for same, missing := range chain.Gaps {
		switch {
		// A difference is an identical site, corrected by its odds. Most need only one move.
		case missing == 0 && masked == 0 && same < min(room, maxPower):
			moves = appendMove(moves, matrix, same+1, 0)
			called += same + 1
			room -= same + 1
			matrix = difference
		case missing == 0:
			addCalled(same + 1)
			matrix = difference
		case missing == End && same == 0 && masked > 0:
		default:
			addCalled(same)
			masked = missing
		}
	}
	if p.windowed {
		add(leaveWindow, 0, 0)
	}
	p.called[index] = called
	return moves
}

// appendMove writes in place: copying a move that was just built byte by byte stalls the processor.
func appendMove(moves []move, matrix matrixID, power int64, table uint8) []move {
	moves = append(moves, move{})
	m := &moves[len(moves)-1]
	m.matrix = matrix
	m.digit[0] = table + uint8(power)%lowValues
	m.digit[1] = table + lowValues + uint8(power>>middleShift)%highValues
	m.digit[2] = table + lowValues + highValues + uint8(power>>highShift)
	return moves
}

// newMove is a move over called sites.
func newMove(matrix matrixID, power int64) move {
	return appendMove(make([]move, 0, 1), matrix, power, 0)[0]
}
