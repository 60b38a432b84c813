package main

import (
	"fmt"
	"math/bits"
	"slices"
)

// neon is the machine for arm64. A factor is the first element of its vector, so
// that loading one leaves the arithmetic units free.
type neon struct {
	*code
	vectorBytes int
	precision   precision
}

func newNEON(c *code, vectorBytes int, p precision) machine { return neon{c, vectorBytes, p} }

// integerNames leaves out those that Go or the operating system reserve.
func (neon) integerNames() (names []string) {
	for number := range 27 {
		if number < 16 || number > 18 {
			names = append(names, fmt.Sprint("R", number))
		}
	}
	return names
}

// withoutIndex adds an address's index to its base, in a new register.
func (m neon) withoutIndex(a address) address {
	if a.index == nil {
		return a
	}
	sum := m.newInteger()
	m.emit("ADD %s<<%d, %s, %s", named(a.index), bits.TrailingZeros(uint(a.stride)), named(a.base), named(sum))
	a.base, a.index = sum, nil
	return a
}

// memory is an address as the argument of a load or store, which takes an index or a constant but not both.
func (m neon) memory(a address) late {
	if a.index != nil && a.stride == 1 && a.displacement() == "0" {
		return late{a.registers(), func() string { return fmt.Sprintf("(%s)(%s)", a.base.name, a.index.name) }}
	}
	a = m.withoutIndex(a)
	return late{a.registers(), func() string {
		if a.base == nil {
			return a.plus(8).displacement() + "(RSP)" // the return address comes first
		}
		return fmt.Sprintf("%s(%s)", a.displacement(), a.base.name)
	}}
}

// value is an operand as the argument of arithmetic, which cannot read memory.
func (m neon) value(o operand) late {
	switch o := o.(type) {
	case *register:
		return named(o)
	case address:
		r := m.newInteger()
		m.load(8, o, r)
		return named(r)
	}
	return late{text: func() string { return fmt.Sprint("$", o) }}
}

func (m neon) argument() *register {
	r := m.newInteger()
	m.emit("MOVD p+0(FP), %s", named(r))
	return r
}

func (m neon) finish(result *register) {
	m.emit("MOVD %s, ret+8(FP)", named(result))
	m.emit("RET")
}

var neonMoves = map[int]string{1: "MOVBU", 4: "MOVWU", 8: "MOVD"}

func (m neon) load(bytes int, from address, to *register) {
	m.emit("%s %s, %s", neonMoves[bytes], m.memory(from), named(to))
}

func (m neon) store(bytes int, from *register, to address) {
	m.emit("%s %s, %s", neonMoves[bytes], named(from), m.memory(to))
}

func (m neon) compute(o operation, source operand, to *register) {
	if from, inMemory := source.(address); inMemory && o == assign {
		m.load(8, from, to)
		return
	}
	if _, isConstant := source.(constant); isConstant && (o == multiply || o == minimum) {
		r := m.newInteger()
		m.compute(assign, source, r)
		source = r
	}
	value := m.value(source)
	if o == minimum {
		m.emit("CMP %s, %s", value, named(to))
		m.emit("CSEL GT, %s, %s, %s", value, named(to), named(to))
		return
	}
	mnemonics := [...]string{
		assign: "MOVD", add: "ADD", subtract: "SUB", multiply: "MUL", and: "AND", xor: "EOR", shiftLeft: "LSL", shiftRight: "LSR",
	}
	m.emit("%s %s, %s", mnemonics[o], value, named(to))
}

func (m neon) jumpIf(left *register, c condition, right operand, target *label) {
	comparison := "CMP"
	if c == noCommonBit {
		comparison = "TST"
	}
	m.emit("%s %s, %s", comparison, m.value(right), named(left))
	m.emitJump([...]string{equal: "BEQ", less: "BLT", greater: "BGT", atLeast: "BGE", noCommonBit: "BEQ"}[c], target)
}

// prefetch adds the offset itself, since the instruction takes no negative one.
func (m neon) prefetch(from address) {
	from, sum := m.withoutIndex(from), m.newInteger()
	m.emit("ADD $%d, %s, %s", from.offset, named(from.base), named(sum))
	m.emit("PRFM (%s), PLDL1KEEP", named(sum))
}

// inPairs calls do for every two vectors of a tile, and for a last odd one.
func (m neon) inPairs(t tile, start address, do func(pair tile, place address)) {
	start = m.withoutIndex(start)
	for pair := range slices.Chunk(t, 2) {
		do(pair, start)
		start = start.plus(2 * m.vectorBytes)
	}
}

func (m neon) loadTile(from address, to tile) {
	m.inPairs(to, from, func(pair tile, place address) {
		if len(pair) == 1 {
			m.emit("FMOVQ %s, %s", m.memory(place), numbered("F", pair[0]))
		} else {
			m.emit("FLDPQ %s, (%s, %s)", m.memory(place), numbered("F", pair[0]), numbered("F", pair[1]))
		}
	})
}

func (m neon) storeTile(from tile, to address) {
	m.inPairs(from, to, func(pair tile, place address) {
		if len(pair) == 1 {
			m.emit("FMOVQ %s, %s", numbered("F", pair[0]), m.memory(place))
		} else {
			m.emit("FSTPQ (%s, %s), %s", numbered("F", pair[0]), numbered("F", pair[1]), m.memory(place))
		}
	})
}

func (m neon) multiplyTile(from address, to tile) {
	m.inPairs(to, from, func(pair tile, place address) {
		loaded := tile{m.newVector(), m.newVector()}[:len(pair)]
		m.loadTile(place, loaded)
		for v := range pair {
			m.multiplyVector(loaded[v], pair[v])
		}
	})
}

func (m neon) loadFactor(from address) *register {
	r := m.newVector()
	m.emit("FMOV%s %s, %s", m.precision.name[:1], m.memory(from), numbered("F", r))
	return r
}

// encoding is an instruction on vectors, in single precision. Go's assembler lacks these.
type encoding struct {
	mnemonic string
	bits     int
	// byElement means that its last operand is the first element of a vector.
	byElement bool
}

var (
	vectorSum     = encoding{"fadd", 0x4e20d400, false}
	vectorProduct = encoding{"fmul", 0x6e20dc00, false}
	scaledVector  = encoding{"fmul", 0x4f809000, true}
	fusedSum      = encoding{"fmla", 0x4f801000, true}
)

// encode writes an instruction as a number, with ARM's own notation beside it.
func (m neon) encode(e encoding, to, a, b *register) {
	const doubleBit = 1 << 22
	shape, element := "4s", "s[0]"
	if m.precision == double {
		e.bits, shape, element = e.bits|doubleBit, "2d", "d[0]"
	}
	if !e.byElement {
		element = shape
	}
	m.emit("WORD %s", late{[]*register{to, a, b}, func() string {
		word := e.bits | b.number<<16 | a.number<<5 | to.number
		return fmt.Sprintf("$%#x // %s v%d.%s, v%d.%s, v%d.%s", word, e.mnemonic, to.number, shape, a.number, shape, b.number, element)
	}})
}

func (m neon) multiplyVector(from, to *register)    { m.encode(vectorProduct, to, to, from) }
func (m neon) addVector(from, to *register)         { m.encode(vectorSum, to, to, from) }
func (m neon) scale(factor, from, to *register)     { m.encode(scaledVector, to, from, factor) }
func (m neon) addScaled(factor, from, to *register) { m.encode(fusedSum, to, from, factor) }
