// Command gen writes the vector kernels of package hmm. One description, which
// mirrors runPlain, serves every instruction set and tile size.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These repeat the constants of package hmm, whose tests compare the kernels.
const (
	lanes        = 4
	opBytes      = 4
	digits       = 3
	rowsPerDigit = 128
	scaledBytes  = 8 * (256 + 8)
	matrixBits   = 3
	lastOpBits   = 12 // of a step: the offset of its last op, in bytes
	rescaleBit   = 16
)

type instructionSet struct {
	name        string
	vectorBytes int
	vector      func() reg.VecVirtual
	// A tile's accumulators, its row of the matrix and a broadcast must all fit in registers.
	narrowestTiled, widest int
}

func main() {
	Package("github.com/coalswarm/coalswarm/internal/hmm")
	ConstraintExpr("!purego")
	for _, set := range []instructionSet{{"avx512", 64, ZMM, 4, 6}, {"avx2", 32, YMM, 2, 3}} {
		for vectors := 1; vectors <= set.widest; vectors++ {
			kernel{instructionSet: set, vectors: vectors}.emit()
			if vectors >= set.narrowestTiled {
				kernel{instructionSet: set, vectors: vectors, tiled: true}.emit()
			}
		}
	}
	Generate()
}

// kernel is the code for rows of one tile, or of any number if tiled.
type kernel struct {
	instructionSet
	vectors int
	tiled   bool
	pass    reg.Register
}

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

// toRow turns a row number into the address of that row of an array.
func (k kernel) toRow(r reg.Register, array string) {
	if k.tiled {
		IMULQ(k.field("rowBytes"), r)
	} else {
		IMUL3Q(U32(k.tileBytes()), r, r)
	}
	ADDQ(k.field(array), r)
}

// eachTile emits body in a loop over the tiles of a row. Body gets a function
// that gives the address of a vector of the current tile.
func (k kernel) eachTile(label string, body func(at func(row reg.Register, vector int) Mem)) {
	if !k.tiled {
		body(func(row reg.Register, vector int) Mem { return Mem{Base: row, Disp: vector * k.vectorBytes} })
		return
	}
	offset := GP64()
	XORQ(offset, offset)
	Label(label)
	body(func(row reg.Register, vector int) Mem {
		return Mem{Base: row, Index: offset, Scale: 1, Disp: vector * k.vectorBytes}
	})
	ADDQ(U32(k.tileBytes()), offset)
	CMPQ(offset, k.field("rowBytes"))
	JB(LabelRef(label))
}

func (k kernel) emit() {
	shape := "Whole"
	if k.tiled {
		shape = "Tiled"
	}
	TEXT(fmt.Sprint(k.name, shape, k.vectors), NOSPLIT, "func(p *pass) int")
	Pragma("noescape")
	k.pass = Load(Param("p"), GP64())
	step, ops := copyOf(k.field("steps")), copyOf(k.field("ops"))
	end := AllocLocal(8)
	count := copyOf(k.field("steps").Offset(8))
	ADDQ(step, count)
	MOVQ(count, end)

	Label("step")
	lastOp := loadByte(Mem{Base: step})
	ANDQ(U8(lastOpBits), lastOp)
	TESTB(U8(rescaleBit), Mem{Base: step})
	JZ(LabelRef("scale"))
	k.rescale(ops, lastOp)
	Label("scale")
	var states [lanes]reg.Register
	for lane := range lanes {
		states[lane] = k.scale(lane, ops, lastOp)
	}
	LEAQ(Mem{Base: ops, Index: lastOp, Scale: 1, Disp: opBytes}, ops)
	k.multiply(step, states)
	INCQ(step)
	CMPQ(step, end)
	JB(LabelRef("step"))

	SUBQ(k.field("ops"), ops)
	SHRQ(U8(2), ops)
	Store(ops, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// rescale takes the exponent of the leading component out of each op's chain.
func (k kernel) rescale(ops, lastOp reg.Register) {
	const bias = 1023
	op := copyOf(lastOp)
	Label("rescale")
	state := loadByte(Mem{Base: ops, Index: op, Scale: 1})
	total := copyOf(k.field("exponents"))
	LEAQ(Mem{Base: total, Index: state, Scale: 8}, total)
	k.toRow(state, "states")
	exponent := copyOf(Mem{Base: state})
	SHRQ(U8(52), exponent)
	ANDQ(U32(0x7ff), exponent)
	SUBQ(U32(bias), exponent)
	ADDQ(exponent, Mem{Base: total})
	NEGQ(exponent)
	ADDQ(U32(bias), exponent)
	SHLQ(U8(52), exponent)
	factor := k.vector()
	VMOVQ(exponent, factor.AsX())
	VBROADCASTSD(factor.AsX(), factor)
	k.eachTile("rescaleTile", func(at func(reg.Register, int) Mem) {
		for v := range k.vectors {
			product := k.vector()
			VMULPD(at(state, v), factor, product)
			VMOVAPD(product, at(state, v))
		}
	})
	SUBQ(U8(opBytes), op)
	JNS(LabelRef("rescale"))
}

// scale writes a lane's state times its power to scratch, and returns the
// address of the state. Lanes beyond a step's last op repeat that op.
func (k kernel) scale(lane int, ops, lastOp reg.Register) reg.Register {
	op := Mem{Base: ops}
	switch lane {
	case 0:
	case lanes - 1:
		op = op.Idx(lastOp, 1)
	default:
		offset := copyOf(U32(lane * opBytes))
		CMPQ(lastOp, offset)
		CMOVQLT(lastOp, offset)
		op = op.Idx(offset, 1)
	}
	var powers [digits]reg.Register
	for place := range digits {
		powers[place] = loadByte(op.Offset(1 + place))
		if place > 0 {
			ADDQ(U32(place*rowsPerDigit), powers[place])
		}
		k.toRow(powers[place], "powers")
	}
	state := loadByte(op)
	k.toRow(state, "states")
	scaled := copyOf(k.field("scaled"))
	k.eachTile(fmt.Sprint("scaleTile", lane), func(at func(reg.Register, int) Mem) {
		for v := range k.vectors {
			product := k.vector()
			VMOVAPD(at(powers[0], v), product)
			for _, row := range []reg.Register{powers[1], powers[2], state} {
				VMULPD(at(row, v), product, product)
			}
			VMOVAPD(product, at(scaled, v).Offset(lane*scaledBytes))
		}
	})
	return state
}

// multiply sets each lane's state to its scaled vector times the step's matrix.
func (k kernel) multiply(step reg.Register, states [lanes]reg.Register) {
	matrix := loadByte(Mem{Base: step})
	ANDQ(U8(matrixBits), matrix)
	IMULQ(k.field("rows"), matrix)
	k.toRow(matrix, "matrices")
	end := copyOf(k.field("rows"))
	SHLQ(U8(3), end)
	ADDQ(k.field("scaled"), end)

	k.eachTile("tile", func(at func(reg.Register, int) Mem) {
		var sums [lanes][]reg.VecVirtual
		for lane := range sums {
			for range k.vectors {
				sums[lane] = append(sums[lane], k.vector())
			}
		}
		scaled := copyOf(k.field("scaled"))
		row := func(accumulate func(...Op)) {
			entries := make([]reg.VecVirtual, k.vectors)
			for v := range entries {
				entries[v] = k.vector()
				VMOVAPD(Mem{Base: matrix, Disp: v * k.vectorBytes}, entries[v])
			}
			for lane := range lanes {
				factor := k.vector()
				VBROADCASTSD(Mem{Base: scaled, Disp: lane * scaledBytes}, factor)
				for v, entry := range entries {
					accumulate(entry, factor, sums[lane][v])
				}
			}
			ADDQ(U32(k.tileBytes()), matrix)
			ADDQ(U8(8), scaled)
			CMPQ(scaled, end)
		}
		row(VMULPD)
		JAE(LabelRef("store"))
		Label("row")
		row(VFMADD231PD)
		JB(LabelRef("row"))
		Label("store")
		for lane, state := range states {
			for v, sum := range sums[lane] {
				VMOVAPD(sum, at(state, v))
			}
		}
	})
}
