package main

import "fmt"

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
	outerJob    = 2
	weighJob    = 3
)

// kernel is the code for rows of one tile, or of any number if tiled.
type kernel struct {
	set       instructionSet
	precision precision
	vectors   int
	tiled     bool

	*code
	machine
	pass *register
}

func (k kernel) tileBytes() int { return k.vectors * k.set.vectorBytes }
func (k kernel) tileWidth() int { return k.tileBytes() / k.precision.bytes }

// decodes reports whether the kernel has the code for posteriors, which are in double precision only.
func (k kernel) decodes() bool { return k.precision == double }

func (k kernel) name() string {
	shape := "Whole"
	if k.tiled {
		shape = "Tiled"
	}
	return fmt.Sprint(k.set.name, k.precision.name, shape, k.tileWidth())
}

// routine is the assembly of a function that does the job of a pass.
func (k kernel) routine() string {
	k.code = &code{}
	k.machine = k.set.newMachine(k.code, k.set.vectorBytes, k.precision)
	k.pass = k.argument()
	job, backward, outer, meet := k.copyOf(k.field("job")), k.newLabel("backward"), k.newLabel("outer"), k.newLabel("meet")
	if k.decodes() {
		k.jumpIf(job, atLeast, constant(weighJob), meet)
	}
	k.jumpIf(job, equal, constant(backwardJob), backward)
	k.jumpIf(job, equal, constant(outerJob), outer)
	k.finish(k.forward())
	k.place(backward)
	k.backward()
	k.finish(k.copyOf(constant(0)))
	k.place(outer)
	k.outer()
	k.finish(k.copyOf(constant(0)))
	if k.decodes() {
		k.place(meet)
		k.meet()
		k.finish(k.copyOf(constant(0)))
	}

	k.allocate(k.integerNames(), k.set.vectorRegisters)
	return fmt.Sprintf("\nTEXT ·%s(SB), $%d-16\n%s", k.name(), k.frameBytes, k.text())
}
