package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile is one row's part of a tile, in registers.
type tile []reg.VecVirtual

func (k kernel) newTile() (t tile) {
	for range k.vectors {
		t = append(t, k.vector())
	}
	return t
}

func (k kernel) load(from Mem) tile {
	t := k.newTile()
	for v := range t {
		VMOVAPD(from.Offset(v*k.vectorBytes), t[v])
	}
	return t
}

func (k kernel) store(t tile, to Mem) {
	for v := range t {
		VMOVAPD(t[v], to.Offset(v*k.vectorBytes))
	}
}

// lookAhead is how far ahead, in tiles, the tape is fetched. It is larger than the caches.
const lookAhead = 16

func (k kernel) prefetch(from Mem, tiles int) {
	const cacheLine = 64
	for at := 0; at < k.tileBytes(); at += cacheLine {
		PREFETCHT0(from.Offset(tiles*k.tileBytes() + at))
	}
}

// rankOne accumulates, in each lane's sums, a row times that lane's factor.
func (k kernel) rankOne(accumulate func(...Op), row Mem, factors func(lane int) Mem, sums [lanes]tile) {
	entries := k.load(row)
	for lane := range sums {
		factor := k.vector()
		VBROADCASTSD(factors(lane), factor)
		for v, entry := range entries {
			accumulate(entry, factor, sums[lane][v])
		}
	}
}

// stepMatrix is the address of a step's matrix.
func (k kernel) stepMatrix(step reg.Register) reg.Register {
	matrix := loadByte(Mem{Base: step})
	SHRQ(U8(matrixShift), matrix)
	IMULQ(k.field("rows"), matrix)
	k.toRow(matrix, "matrices")
	return matrix
}

// multiply leaves in registers each lane's row of an array times one tile of
// the matrix, and moves matrix on to the next tile. End holds the address after
// the last hidden state in the array's first row.
func (k kernel) multiply(array string, end Mem, offsets [lanes]reg.Register, matrix reg.Register) (sums [lanes]tile) {
	for lane := range sums {
		sums[lane] = k.newTile()
	}
	component := copyOf(k.field(array))
	row := func(accumulate func(...Op)) {
		k.rankOne(accumulate, Mem{Base: matrix}, func(lane int) Mem { return Mem{Base: component}.Idx(offsets[lane], 1) }, sums)
		ADDQ(U32(k.tileBytes()), matrix)
		ADDQ(U8(8), component)
		CMPQ(component, end)
	}
	row(VMULPD)
	JAE(LabelRef(array + "Multiplied"))
	Label(array + "Row")
	row(VFMADD231PD)
	JB(LabelRef(array + "Row"))
	Label(array + "Multiplied")
	return sums
}

// scaleByPower multiplies t by the power that an op names, and uses up op.
func (k kernel) scaleByPower(t tile, op reg.GPVirtual, table Mem) {
	var powers [digits]Mem
	for place := range powers {
		SHRQ(U8(8), op)
		powers[place] = table.Idx(k.rowOffset(op), 1)
	}
	for v := range t {
		at := v * k.vectorBytes
		power := k.vector()
		VMOVAPD(powers[0].Offset(at), power)
		VMULPD(powers[1].Offset(at), power, power)
		VMULPD(powers[2].Offset(at), power, power)
		VMULPD(power, t[v], t[v])
	}
}

const exponentBias = 1023

// exponentAt is the binary exponent of the number at an address.
func exponentAt(address reg.Register) reg.GPVirtual {
	exponent := copyOf(Mem{Base: address})
	SHRQ(U8(52), exponent)
	ANDQ(U32(0x7ff), exponent)
	SUBQ(U32(exponentBias), exponent)
	return exponent
}

// divide divides a row by two to the power of exponent, which it uses up.
func (k kernel) divide(label string, row, exponent reg.Register) {
	NEGQ(exponent)
	ADDQ(U32(exponentBias), exponent)
	SHLQ(U8(52), exponent)
	factor := k.vector()
	VMOVQ(exponent, factor.AsX())
	VBROADCASTSD(factor.AsX(), factor)
	k.eachTile(label, func(tileOf func(Op) Mem) {
		at := tileOf(row)
		t := k.load(at)
		for _, vector := range t {
			VMULPD(factor, vector, vector)
		}
		k.store(t, at)
	})
}
