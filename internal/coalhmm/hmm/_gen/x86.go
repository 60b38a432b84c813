package main

import "fmt"

// x86 is the machine for AVX2 and AVX-512. Its factors fill a whole vector.
type x86 struct {
	*code
	vectorBytes int
	// suffix ends the names of instructions: S for single precision, or D.
	suffix string
}

func newX86(c *code, vectorBytes int, p precision) machine { return x86{c, vectorBytes, p.name[:1]} }

func (x86) integerNames() []string {
	return []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}
}

func (m x86) vector(r *register) late {
	return numbered(map[int]string{32: "Y", 64: "Z"}[m.vectorBytes], r)
}

func (x86) operand(o operand) late {
	return late{o.registers(), func() string {
		switch o := o.(type) {
		case *register:
			return o.name
		case address:
			if o.base == nil {
				return o.displacement() + "(SP)"
			}
			if o.index == nil {
				return fmt.Sprintf("%s(%s)", o.displacement(), o.base.name)
			}
			return fmt.Sprintf("%s(%s)(%s*%d)", o.displacement(), o.base.name, o.index.name, o.stride)
		}
		return fmt.Sprint("$", o)
	}}
}

func (m x86) argument() *register {
	r := m.newInteger()
	m.emit("MOVQ p+0(FP), %s", named(r))
	return r
}

func (m x86) finish(result *register) {
	m.emit("MOVQ %s, ret+8(FP)", named(result))
	m.emit("VZEROUPPER")
	m.emit("RET")
}

var x86Moves = map[int]string{1: "MOVBLZX", 4: "MOVL", 8: "MOVQ"}

func (m x86) load(bytes int, from address, to *register) {
	m.emit("%s %s, %s", x86Moves[bytes], m.operand(from), named(to))
}

func (m x86) store(bytes int, from *register, to address) {
	m.emit("%s %s, %s", x86Moves[bytes], named(from), m.operand(to))
}

func (m x86) compute(o operation, source operand, to *register) {
	if o == minimum {
		m.emit("CMPQ %s, %s", named(to), m.operand(source))
	}
	mnemonics := [...]string{
		assign: "MOVQ", add: "ADDQ", subtract: "SUBQ", multiply: "IMULQ", and: "ANDQ", xor: "XORQ",
		shiftLeft: "SHLQ", shiftRight: "SHRQ", minimum: "CMOVQGT",
	}
	m.emit("%s %s, %s", mnemonics[o], m.operand(source), named(to))
}

func (m x86) jumpIf(left *register, c condition, right operand, target *label) {
	if c == noCommonBit {
		m.emit("TESTQ %s, %s", m.operand(right), named(left))
	} else {
		m.emit("CMPQ %s, %s", named(left), m.operand(right))
	}
	m.emitJump([...]string{equal: "JEQ", less: "JLT", greater: "JGT", atLeast: "JGE", noCommonBit: "JEQ"}[c], target)
}

func (m x86) prefetch(from address) { m.emit("PREFETCHT0 %s", m.operand(from)) }

func (m x86) loadTile(from address, to tile) {
	for v, r := range to {
		m.emit("VMOVUP%s %s, %s", m.suffix, m.operand(from.plus(v*m.vectorBytes)), m.vector(r))
	}
}

func (m x86) storeTile(from tile, to address) {
	for v, r := range from {
		m.emit("VMOVUP%s %s, %s", m.suffix, m.vector(r), m.operand(to.plus(v*m.vectorBytes)))
	}
}

func (m x86) arithmetic(mnemonic string, a late, b, to *register) {
	m.emit("%sP%s %s, %s, %s", mnemonic, m.suffix, a, m.vector(b), m.vector(to))
}

func (m x86) multiplyTile(from address, to tile) {
	for v, r := range to {
		m.arithmetic("VMUL", m.operand(from.plus(v*m.vectorBytes)), r, r)
	}
}

func (m x86) loadFactor(from address) *register {
	r := m.newVector()
	m.emit("VBROADCASTS%s %s, %s", m.suffix, m.operand(from), m.vector(r))
	return r
}

func (m x86) multiplyVector(from, to *register) { m.arithmetic("VMUL", m.vector(from), to, to) }
func (m x86) addVector(from, to *register)      { m.arithmetic("VADD", m.vector(from), to, to) }
func (m x86) scale(factor, from, to *register)  { m.arithmetic("VMUL", m.vector(from), factor, to) }

func (m x86) addScaled(factor, from, to *register) {
	m.arithmetic("VFMADD231", m.vector(from), factor, to)
}
