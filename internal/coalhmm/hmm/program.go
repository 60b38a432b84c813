package hmm

import "iter"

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

// step packs a matrixID (bits 0-1), the number of its ops less one (bits 2-3)
// and whether to rescale their chains first (bit 4).
type step uint8

const rescaleFirst step = 1 << 4

func (s step) matrix() matrixID { return matrixID(s & 3) }
func (s step) ops() int         { return int(s>>2&3) + 1 }

// Chain is a sequence of observations, as a list of gaps.
type Chain struct {
	// Gaps yields a number of identical sites and then a number of missing
	// ones, where 0 missing sites stands for one difference.
	Gaps iter.Seq2[int64, int64]
	// GapCount is the number of gaps, and is used only to size a buffer.
	GapCount int
	// Tail is the number of identical sites after the last gap.
	Tail int64
}

// Program is a few chains, interleaved so that each step applies one matrix to
// several of them. It does not depend on the model or the kernel.
type Program struct {
	steps  []step
	ops    []op
	called []int64          // for each chain
	last   [MaxChains]uint8 // the row in which each chain ends
	masked bool
}

// Chains is the number of chains in the program.
func (p *Program) Chains() int { return len(p.called) }

// Bytes is the memory that the program holds.
func (p *Program) Bytes() int64 { return int64(len(p.steps) + 4*len(p.ops) + 8*len(p.called)) }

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
		moves[i] = p.translate(i, chain)
	}
	p.schedule(moves)
	return p
}

// translate lists the moves of one chain. Missing sites at either end are left
// out, because they do not change the likelihood of a stationary chain.
func (p *Program) translate(index int, chain Chain) []move {
	moves := make([]move, 0, chain.GapCount+2)
	add := func(matrix matrixID, power int64, table uint8) {
		for ; power > maxPower; matrix, power = identity, power-maxPower {
			moves = append(moves, newMove(matrix, maxPower, table))
		}
		moves = append(moves, newMove(matrix, power, table))
	}
	var called, masked int64
	matrix := identity
	addCalled := func(sites int64) {
		if masked > 0 && called > 0 {
			add(enterMask, masked, rowsPerKind)
			matrix, p.masked = leaveMask, true
		}
		add(matrix, sites, 0)
		called, masked = called+sites, 0
	}
	for same, missing := range chain.Gaps {
		if missing == 0 {
			// A difference is an identical site, corrected by its odds.
			addCalled(same + 1)
			matrix = difference
		} else {
			addCalled(same)
			masked = missing
		}
	}
	if chain.Tail > 0 || masked == 0 {
		addCalled(chain.Tail)
	}
	p.called[index] = called
	return moves
}

func newMove(matrix matrixID, power int64, table uint8) move {
	return move{matrix, [digits]uint8{
		table + uint8(power)%lowValues,
		table + lowValues + uint8(power>>middleShift)%highValues,
		table + lowValues + highValues + uint8(power>>highShift),
	}}
}
