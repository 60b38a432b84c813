package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (k kernel) tileBytes() int { return k.vectors * k.vectorBytes }

// field is the first word of a field of the pass.
func (k kernel) field(name string) Mem {
	component := Param("p").Dereference(k.pass).Field(name)
	basic, err := component.Resolve()
	if err != nil {
		basic, err = component.Base().Resolve()
	}
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func copyOf(source Op) reg.GPVirtual {
	r := GP64()
	MOVQ(source, r)
	return r
}

func loadByte(source Mem) reg.GPVirtual {
	r := GP64()
	MOVBQZX(source, r)
	return r
}

// toOffset turns a row number into an offset in bytes.
func (k kernel) toOffset(r reg.Register) {
	if k.tiled {
		IMULQ(k.field("rowBytes"), r)
	} else {
		IMUL3Q(U32(k.tileBytes()), r, r)
	}
}

// toRow turns a row number into the address of that row of an array.
func (k kernel) toRow(r reg.Register, array string) {
	k.toOffset(r)
	ADDQ(k.field(array), r)
}

// eachTile emits body in a loop over the tiles of a row. Body gets a function
// that gives the address of the current tile in the first row of an array.
func (k kernel) eachTile(label string, body func(tileOf func(array Op) Mem)) {
	if !k.tiled {
		body(func(array Op) Mem { return Mem{Base: copyOf(array)} })
		return
	}
	offset := AllocLocal(8)
	MOVQ(U32(0), offset)
	Label(label)
	body(func(array Op) Mem {
		tile := copyOf(array)
		ADDQ(offset, tile)
		return Mem{Base: tile}
	})
	next := copyOf(offset)
	ADDQ(U32(k.tileBytes()), next)
	MOVQ(next, offset)
	CMPQ(next, k.field("rowBytes"))
	JB(LabelRef(label))
}

// eachOp emits body in a loop over the ops of a step. Body gets the op's address.
func eachOp(label string, ops, lastOp reg.Register, body func(op Mem)) {
	offset := copyOf(lastOp)
	Label(label)
	body(Mem{Base: ops, Index: offset, Scale: 1})
	SUBQ(U8(opBytes), offset)
	JNS(LabelRef(label))
}

// laneOp is the address of a lane's op. Lanes beyond a step's last op repeat it.
func laneOp(lane int, ops, lastOp reg.Register) Mem {
	op := Mem{Base: ops}
	if lane == lanes-1 {
		return op.Idx(lastOp, 1)
	}
	if lane > 0 {
		offset := copyOf(U32(lane * opBytes))
		CMPQ(lastOp, offset)
		CMOVQLT(lastOp, offset)
		return op.Idx(offset, 1)
	}
	return op
}

// rowOffset is the offset of the row that the low byte of op names.
func (k kernel) rowOffset(op reg.GPVirtual) reg.Register {
	row := GP64()
	MOVBLZX(op.As8(), row.As32())
	k.toOffset(row)
	return row
}

// tapeOffset is the offset of an op's row in the tape.
func (k kernel) tapeOffset(op Mem) reg.GPVirtual {
	index := GP64()
	LEAQ(op, index)
	SUBQ(k.field("ops"), index)
	SHRQ(U8(2), index)
	k.toOffset(index)
	return index
}

// chainOf is the chain that an op belongs to.
func chainOf(op Mem) reg.GPVirtual {
	chain := loadByte(op)
	ANDQ(U8(maxChains-1), chain)
	return chain
}

// plus adds the address of an array to an offset.
func (k kernel) plus(offset reg.GPVirtual, array string) reg.GPVirtual {
	ADDQ(k.field(array), offset)
	return offset
}

// end holds the address that lies count elements into an array.
func (k kernel) end(array string, count Mem, elementBytes uint32) Mem {
	address, local := copyOf(count), AllocLocal(8)
	IMUL3Q(U32(elementBytes), address, address)
	MOVQ(k.plus(address, array), local)
	return local
}

// length is the length of a slice in the pass.
func (k kernel) length(array string) Mem { return k.field(array).Offset(8) }
