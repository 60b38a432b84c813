package hmm

import (
	"iter"
	"slices"
)

// MaxChains is the most chains that one Program holds.
const MaxChains = 32

const (
	// lanes is the number of chains that a step advances together, which
	// hides the latency of the multiply-adds.
	lanes = 4
	// A power is the product of three table rows, one for each of its digits.
	digitBits   = 6
	digitValues = 1 << digitBits
	digits      = 3
	maxPower    = 1<<(digits*digitBits) - 1
	// rescaleEvery is the most steps that a chain takes between rescalings.
	rescaleEvery = 16
)

// matrixID names the matrix that a step multiplies by.
type matrixID uint8

const (
	difference matrixID = iota
	enterMask
	leaveMask
	identity
	matrixCount
)

// op is one chain's share of a step: the chain, and the power by which to
// scale it first. Digits from digitValues up select the powers for masked
// sites, and those below select the powers for identical sites.
type op struct {
	chain uint8
	digit [digits]uint8
}

func (o op) masked() bool { return o.digit[0] >= digitValues }

func (o op) power() (power int) {
	for place, digit := range o.digit {
		power |= int(digit%digitValues) << (place * digitBits)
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
	called []int64 // for each chain
	masked bool
}

// Chains is the number of chains in the program.
func (p *Program) Chains() int { return len(p.called) }

// Bytes is the memory that the program holds.
func (p *Program) Bytes() int64 { return int64(len(p.steps) + 4*len(p.ops) + 8*len(p.called)) }

// move is an op before scheduling. Its chain field holds the matrixID.
type move = op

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
	moves := make([]move, 0, chain.GapCount+1)
	add := func(power int64, table uint8, matrix matrixID) {
		for ; power > maxPower; power -= maxPower {
			moves = append(moves, newMove(maxPower, table, identity))
		}
		moves = append(moves, newMove(power, table, matrix))
	}
	called := int64(0)
	untilLastCall := 0
	for same, missing := range chain.Gaps {
		called += same
		switch {
		case missing == 0:
			called++
			add(same+1, 0, difference)
		case called > 0:
			add(same, 0, enterMask)
			untilLastCall = len(moves)
			add(missing, digitValues, leaveMask)
		}
	}
	if last := len(moves) - 1; chain.Tail > 0 {
		add(chain.Tail, 0, identity)
	} else if last >= 0 && moves[last].masked() {
		moves = moves[:untilLastCall]
		moves[untilLastCall-1].chain = uint8(identity)
	}
	p.called[index] = called + chain.Tail
	p.masked = p.masked || slices.ContainsFunc(moves, move.masked)
	return moves
}

func newMove(power int64, table uint8, matrix matrixID) move {
	return move{uint8(matrix), [digits]uint8{
		table + uint8(power%digitValues),
		table + uint8(power>>digitBits%digitValues),
		table + uint8(power>>(2*digitBits)),
	}}
}
