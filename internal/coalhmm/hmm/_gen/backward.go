package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// backward takes the steps in reverse.
func (k kernel) backward() {
	step, ops := copyOf(k.end("steps", k.length("steps"), 1)), copyOf(k.end("ops", k.length("ops"), opBytes))
	scaledEnd := k.end("scaled", k.field("rows"), 8)

	Label("stepBack")
	DECQ(step)
	lastOp := loadByte(Mem{Base: step})
	ANDQ(U8(lastOpBits), lastOp)
	SUBQ(lastOp, ops)
	SUBQ(U8(opBytes), ops)
	eachOp("scale", ops, lastOp, func(op Mem) {
		k.tally(op)
		k.scale(op)
	})
	TESTB(U8(rescaleBit), Mem{Base: step})
	JZ(LabelRef("retreat"))
	eachOp("rescaleBack", ops, lastOp, func(op Mem) {
		exponent := exponentAt(k.plus(k.tapeOffset(op), "tape"))
		k.divide("rescaleBackTile", k.plus(k.tapeOffset(op), "scaled"), exponent)
	})
	Label("retreat")
	k.retreat(k.stepMatrix(step), scaledEnd, ops, lastOp)
	CMPQ(step, k.field("steps"))
	JA(LabelRef("stepBack"))
}

// tally adds the chain's posterior, once for each site of an op, to its tally.
func (k kernel) tally(op Mem) {
	sites, values := k.vector(), copyOf(k.field("digitValues"))
	VMOVSD(Mem{Base: values, Index: loadByte(op.Offset(1)), Scale: 8}, sites.AsX())
	for place := 2; place <= digits; place++ {
		VADDSD(Mem{Base: values, Index: loadByte(op.Offset(place)), Scale: 8}, sites.AsX(), sites.AsX())
	}
	VBROADCASTSD(sites.AsX(), sites)
	posterior, tally := chainOf(op), loadByte(op.Offset(1))
	SHRQ(U8(maskedBit), tally)
	LEAQ(Mem{Base: tally, Index: posterior, Scale: 2}, tally)
	k.toRow(tally, "tallies")
	ADDQ(U8(maxChains), posterior)
	k.toRow(posterior, "states")
	k.eachTile("tallyTile", func(tileOf func(Op) Mem) {
		from, to := tileOf(posterior), tileOf(tally)
		t := k.load(to)
		for v := range t {
			VFMADD231PD(from.Offset(v*k.vectorBytes), sites, t[v])
		}
		k.store(t, to)
	})
}

// scale writes the chain's state times an op's power to the op's scaled row.
func (k kernel) scale(op Mem) {
	state, row := chainOf(op), k.plus(k.tapeOffset(op), "scaled")
	k.toRow(state, "states")
	k.eachTile("scaleTile", func(tileOf func(Op) Mem) {
		t, loaded := k.load(tileOf(state)), GP64()
		MOVL(op, loaded.As32())
		k.scaleByPower(t, loaded, tileOf(k.field("powers")))
		k.store(t, tileOf(row))
	})
}

// retreat sets each lane's state to its scaled row times the step's matrix, and
// its posterior to the product of that and its row of the tape.
func (k kernel) retreat(matrix reg.Register, scaledEnd Mem, ops, lastOp reg.Register) {
	k.eachTile("retreatTile", func(tileOf func(Op) Mem) {
		var offsets [lanes]reg.Register
		for lane := range offsets {
			offsets[lane] = k.tapeOffset(laneOp(lane, ops, lastOp))
		}
		sums := k.multiply("scaled", scaledEnd, offsets, matrix)
		states, tape := tileOf(k.field("states")), tileOf(k.field("tape"))
		for lane, sum := range sums {
			row := chainOf(laneOp(lane, ops, lastOp))
			k.store(sum, states.Idx(k.rowOffset(row), 1))
			before := tape.Idx(offsets[lane], 1)
			for v := range sum {
				VMULPD(before.Offset(v*k.vectorBytes), sum[v], sum[v])
			}
			k.prefetch(before, -lookAhead)
			ADDQ(U8(maxChains), row)
			k.store(sum, states.Idx(k.rowOffset(row), 1))
		}
	})
}

// outer adds to a matrix the outer product of each item's row of the tape and
// its scaled row. It keeps a few rows of the matrix in registers at a time.
func (k kernel) outer() {
	const itemBytes = 4
	itemsEnd, tapeEnd := k.end("items", k.length("items"), itemBytes), k.end("tape", k.field("rows"), 8)
	component, rowBytes := copyOf(k.field("tape")), copyOf(k.field("rowBytes"))
	firstRow := copyOf(k.field("products"))

	Label("outerRows")
	k.eachTile("outerTile", func(tileOf func(Op) Mem) {
		var sums [lanes]tile
		row := tileOf(firstRow)
		for lane := range sums {
			sums[lane] = k.load(row)
			ADDQ(rowBytes, row.Base)
		}
		item, scaled := copyOf(k.field("items")), tileOf(k.field("scaled"))
		Label("item")
		offset := GP64()
		MOVL(Mem{Base: item}, offset.As32())
		k.rankOne(VFMADD231PD, scaled.Idx(offset, 1), func(lane int) Mem { return Mem{Base: component, Disp: 8 * lane}.Idx(offset, 1) }, sums)
		ADDQ(U8(itemBytes), item)
		CMPQ(item, itemsEnd)
		JB(LabelRef("item"))
		for lane := lanes - 1; lane >= 0; lane-- {
			SUBQ(rowBytes, row.Base)
			k.store(sums[lane], row)
		}
	})
	LEAQ(Mem{Base: firstRow, Index: rowBytes, Scale: lanes}, firstRow)
	ADDQ(U8(8*lanes), component)
	CMPQ(component, tapeEnd)
	JB(LabelRef("outerRows"))
}
