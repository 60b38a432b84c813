package main

// machine is what the description of a kernel needs of a processor. As in Go's assembly, the result comes last.
type machine interface {
	// integerNames lists the registers that may hold integers.
	integerNames() []string
	// argument loads the address of the pass, and finish returns.
	argument() *register
	finish(result *register)

	// Integers have eight bytes in registers, and as operands. Loading fewer clears the rest.
	load(bytes int, from address, to *register)
	store(bytes int, from *register, to address)
	compute(o operation, source operand, to *register)
	jumpIf(left *register, c condition, right operand, target *label)
	prefetch(from address)

	loadTile(from address, to tile)
	storeTile(from tile, to address)
	// multiplyTile multiplies by the numbers at an address, one by one.
	multiplyTile(from address, to tile)
	multiplyVector(from, to *register)
	// addVector serves for factors too.
	addVector(from, to *register)

	// A factor is one number, in a vector register, in the form that scale and addScaled take.
	loadFactor(from address) *register
	scale(factor, from, to *register)
	// addScaled rounds once.
	addScaled(factor, from, to *register)
}

// operation changes an integer by an operand.
type operation int

const (
	assign operation = iota
	add
	subtract
	multiply
	and
	xor
	shiftLeft
	shiftRight
	minimum
)

// condition compares signed integers.
type condition int

const (
	equal condition = iota
	less
	greater
	atLeast
	noCommonBit
)

// operand is a constant, a register or an address.
type operand interface{ registers() []*register }

type constant int

func (constant) registers() []*register { return nil }

// address is base + index * stride + offset, plus the offset of a field of the pass if it names one.
// Without a base, it lies in the routine's frame.
type address struct {
	base, index    *register
	stride, offset int
	field          string
}

func at(base *register) address { return address{base: base} }

func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

func (a address) indexed(index *register, stride int) address {
	a.index, a.stride = index, stride
	return a
}

func (a address) registers() []*register { return []*register{a.base, a.index} }

// tile is one row's part of a tile, in registers.
type tile []*register
