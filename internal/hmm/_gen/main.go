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
	lanes      = 4
	opBytes    = 4
	digits     = 3
	maxChains  = 32
	matrixBits = 3
	lastOpBits = 12 // of a step: the offset of its last op, in bytes
	rescaleBit = 16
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
	// componentsEnd holds the address after the last hidden state in the first row.
	componentsEnd Mem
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
	k.componentsEnd = AllocLocal(8)
	components := copyOf(k.field("rows"))
	SHLQ(U8(3), components)
	ADDQ(k.field("states"), components)
	MOVQ(components, k.componentsEnd)

	Label("step")
	lastOp := loadByte(Mem{Base: step})
	ANDQ(U8(lastOpBits), lastOp)
	TESTB(U8(rescaleBit), Mem{Base: step})
	JZ(LabelRef("advance"))
	k.rescale(ops, lastOp)
	Label("advance")
	k.advance(step, ops, lastOp)
	LEAQ(Mem{Base: ops, Index: lastOp, Scale: 1, Disp: opBytes}, ops)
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
	total := copyOf(state)
	ANDQ(U8(maxChains-1), total)
	SHLQ(U8(3), total)
	ADDQ(k.field("exponents"), total)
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
	k.eachTile("rescaleTile", func(tileOf func(Op) Mem) {
		tile := tileOf(state)
		for v := range k.vectors {
			product := k.vector()
			VMULPD(tile.Offset(v*k.vectorBytes), factor, product)
			VMOVAPD(product, tile.Offset(v*k.vectorBytes))
		}
	})
	SUBQ(U8(opBytes), op)
	JNS(LabelRef("rescale"))
}

// laneOps loads each lane's op. Lanes beyond a step's last op repeat it.
func laneOps(ops, lastOp reg.Register) (loaded [lanes]reg.GPVirtual) {
	for lane := range loaded {
		loaded[lane] = GP64()
		op := Mem{Base: ops}
		if lane == lanes-1 {
			op = op.Idx(lastOp, 1)
		} else if lane > 0 {
			offset := copyOf(U32(lane * opBytes))
			CMPQ(lastOp, offset)
			CMOVQLT(lastOp, offset)
			op = op.Idx(offset, 1)
		}
		MOVL(op, loaded[lane].As32())
	}
	return loaded
}

// rowOffset is the offset of the row that the low byte of op names.
func (k kernel) rowOffset(op reg.GPVirtual) reg.Register {
	row := GP64()
	MOVBLZX(op.As8(), row.As32())
	k.toOffset(row)
	return row
}

// advance multiplies each lane's state by the step's matrix and its own power.
func (k kernel) advance(step, ops, lastOp reg.Register) {
	matrix := loadByte(Mem{Base: step})
	ANDQ(U8(matrixBits), matrix)
	IMULQ(k.field("rows"), matrix)
	k.toRow(matrix, "matrices")
	k.eachTile("tile", func(tileOf func(Op) Mem) {
		loaded := laneOps(ops, lastOp)
		sums := k.multiply(matrix, loaded)
		states, table := tileOf(k.field("states")), tileOf(k.field("powers"))
		for lane, op := range loaded {
			XORQ(U8(maxChains), op)
			next := states.Idx(k.rowOffset(op), 1)
			var powers [digits]Mem
			for place := range powers {
				SHRQ(U8(8), op)
				powers[place] = table.Idx(k.rowOffset(op), 1)
			}
			for v, sum := range sums[lane] {
				at := v * k.vectorBytes
				power := k.vector()
				VMOVAPD(powers[0].Offset(at), power)
				VMULPD(powers[1].Offset(at), power, power)
				VMULPD(powers[2].Offset(at), power, power)
				VMULPD(power, sum, sum)
				VMOVAPD(sum, next.Offset(at))
			}
		}
	})
}

// multiply leaves in registers each lane's state times one tile of the matrix,
// and moves matrix on to the next tile.
func (k kernel) multiply(matrix reg.Register, ops [lanes]reg.GPVirtual) (sums [lanes][]reg.VecVirtual) {
	var states [lanes]reg.Register
	for lane, op := range ops {
		states[lane] = k.rowOffset(op)
		for range k.vectors {
			sums[lane] = append(sums[lane], k.vector())
		}
	}
	component := copyOf(k.field("states"))
	row := func(accumulate func(...Op)) {
		entries := make([]reg.VecVirtual, k.vectors)
		for v := range entries {
			entries[v] = k.vector()
			VMOVAPD(Mem{Base: matrix, Disp: v * k.vectorBytes}, entries[v])
		}
		for lane, state := range states {
			factor := k.vector()
			VBROADCASTSD(Mem{Base: component, Index: state, Scale: 1}, factor)
			for v, entry := range entries {
				accumulate(entry, factor, sums[lane][v])
			}
		}
		ADDQ(U32(k.tileBytes()), matrix)
		ADDQ(U8(8), component)
		CMPQ(component, k.componentsEnd)
	}
	row(VMULPD)
	JAE(LabelRef("multiplied"))
	Label("row")
	row(VFMADD231PD)
	JB(LabelRef("row"))
	Label("multiplied")
	return sums
}
