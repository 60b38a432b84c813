package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// forward takes the steps in order, and returns the number of ops that they used.
func (k kernel) forward() reg.Register {
	step, ops := copyOf(k.field("steps")), copyOf(k.field("ops"))
	stepsEnd, statesEnd := k.end("steps", k.length("steps"), 1), k.end("states", k.field("rows"), 8)

	Label("step")
	lastOp := loadByte(Mem{Base: step})
	ANDQ(U8(lastOpBits), lastOp)
	CMPQ(k.length("tape"), U8(0))
	JE(LabelRef("recorded"))
	eachOp("record", ops, lastOp, k.record)
	Label("recorded")
	TESTB(U8(rescaleBit), Mem{Base: step})
	JZ(LabelRef("advance"))
	eachOp("rescale", ops, lastOp, k.rescale)
	Label("advance")
	k.advance(k.stepMatrix(step), statesEnd, ops, lastOp)
	LEAQ(Mem{Base: ops, Index: lastOp, Scale: 1, Disp: opBytes}, ops)
	INCQ(step)
	CMPQ(step, stepsEnd)
	JB(LabelRef("step"))

	SUBQ(k.field("ops"), ops)
	SHRQ(U8(2), ops)
	return ops
}

// record copies the state that an op starts from to the tape.
func (k kernel) record(op Mem) {
	state, row := loadByte(op), k.plus(k.tapeOffset(op), "tape")
	k.toRow(state, "states")
	k.eachTile("recordTile", func(tileOf func(Op) Mem) {
		to := tileOf(row)
		k.store(k.load(tileOf(state)), to)
		k.prefetch(to, lookAhead)
	})
}

// rescale takes the exponent of the leading component out of an op's chain.
func (k kernel) rescale(op Mem) {
	state, chain := loadByte(op), chainOf(op)
	k.toRow(state, "states")
	exponent := exponentAt(state)
	ADDQ(exponent, Mem{Base: copyOf(k.field("exponents")), Index: chain, Scale: 8})
	k.divide("rescaleTile", state, exponent)
}

// advance multiplies each lane's state by the step's matrix and its own power.
func (k kernel) advance(matrix reg.Register, statesEnd Mem, ops, lastOp reg.Register) {
	k.eachTile("tile", func(tileOf func(Op) Mem) {
		var loaded [lanes]reg.GPVirtual
		var offsets [lanes]reg.Register
		for lane := range loaded {
			loaded[lane] = GP64()
			MOVL(laneOp(lane, ops, lastOp), loaded[lane].As32())
		}
		for lane, op := range loaded {
			offsets[lane] = k.rowOffset(op)
		}
		sums := k.multiply("states", statesEnd, offsets, matrix)
		states, table := tileOf(k.field("states")), tileOf(k.field("powers"))
		for lane, op := range loaded {
			XORQ(U8(maxChains), op)
			next := states.Idx(k.rowOffset(op), 1)
			k.scaleByPower(sums[lane], op, table)
			k.store(sums[lane], next)
		}
	})
}
