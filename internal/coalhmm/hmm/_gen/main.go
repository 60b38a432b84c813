// Command gen writes the vector kernels of package hmm. One description, which
// mirrors plain.go, serves every instruction set and tile size.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These repeat the constants of package hmm, whose tests compare the kernels.
const (
	lanes       = 4
	opBytes     = 4
	digits      = 3
	maxChains   = 32
	matrixShift = 5
	lastOpBits  = 12 // of a step: the offset of its last op, in bytes
	rescaleBit  = 16
	maskedBit   = 7 // of an op's first digit

	backwardJob = 1
)

type instructionSet struct {
	name        string
	vectorBytes int
	vector      func() reg.VecVirtual
	// A tile's accumulators, its row of the matrix and a broadcast must all fit in registers.
	narrowestTiled, widest int
}

func main() {
	Package("github.com/coalswarm/coalswarm/internal/coalhmm/hmm")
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

func (k kernel) emit() {
	shape := "Whole"
	if k.tiled {
		shape = "Tiled"
	}
	TEXT(fmt.Sprint(k.name, shape, k.vectors), NOSPLIT, "func(p *pass) int")
	Pragma("noescape")
	k.pass = Load(Param("p"), GP64())
	CMPQ(k.field("job"), U8(backwardJob))
	JE(LabelRef("backward"))
	JA(LabelRef("outer"))
	finish(k.forward())
	Label("backward")
	k.backward()
	finish(copyOf(U32(0)))
	Label("outer")
	k.outer()
	finish(copyOf(U32(0)))
}

func finish(result reg.Register) {
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
