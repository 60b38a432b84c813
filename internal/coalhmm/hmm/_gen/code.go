package main

import (
	"fmt"
	"slices"
	"strings"
)

// code is the instructions of one routine. They use as many registers as they like, and get real ones at the end.
type code struct {
	lines      []line
	all        []*register
	labels     int
	frameBytes int
}

// line is formatted once the registers are known.
type line struct {
	format    string
	arguments []any
}

// register is needed from one line to another.
type register struct {
	vector      bool
	first, last int
	// Allocation gives each register a number, and an integer register a name too.
	number int
	name   string
}

func (r *register) registers() []*register { return []*register{r} }

type label struct {
	name string
	// line is 0 until the label is placed.
	line int
}

// late is an argument whose text depends on some registers.
type late struct {
	uses []*register
	text func() string
}

func (l late) String() string { return l.text() }

func (c *code) newInteger() *register { return &register{} }
func (c *code) newVector() *register  { return &register{vector: true} }

// newLocal is a part of the frame.
func (c *code) newLocal(bytes int) address {
	c.frameBytes += bytes
	return address{offset: c.frameBytes - bytes}
}

func (c *code) newLabel(name string) *label {
	c.labels++
	return &label{name: fmt.Sprint(name, c.labels)}
}

func (c *code) place(l *label) {
	c.lines = append(c.lines, line{format: "\n" + l.name + ":"})
	l.line = len(c.lines)
}

// loop places a new label, for a later jump back.
func (c *code) loop(name string) *label {
	l := c.newLabel(name)
	c.place(l)
	return l
}

// emit adds an instruction, and notes the registers of its late arguments.
func (c *code) emit(format string, arguments ...any) {
	c.lines = append(c.lines, line{"\t" + format, arguments})
	for _, argument := range arguments {
		l, _ := argument.(late)
		for _, r := range l.uses {
			if r == nil {
				continue
			}
			if r.first == 0 {
				r.first = len(c.lines)
				c.all = append(c.all, r)
			}
			r.last = len(c.lines)
		}
	}
}

// emitJump keeps all that a loop takes from before it until the jump that closes it.
func (c *code) emitJump(mnemonic string, target *label) {
	c.emit("%s %s", mnemonic, target.name)
	for _, r := range c.all {
		if r.first < target.line && r.last > target.line {
			r.last = len(c.lines)
		}
	}
}

// allocate gives each register the first real one that is free. Nothing is ever spilled.
func (c *code) allocate(integerNames []string, vectors int) {
	busyUntil := map[bool][]int{false: make([]int, len(integerNames)), true: make([]int, vectors)}
	for _, r := range c.all {
		r.number = slices.IndexFunc(busyUntil[r.vector], func(last int) bool { return last < r.first })
		if r.number < 0 {
			panic(fmt.Sprintf("no register is free for line %d, %s", r.first, c.lines[r.first-1].format))
		}
		busyUntil[r.vector][r.number] = r.last
		if !r.vector {
			r.name = integerNames[r.number]
		}
	}
}

func (c *code) text() string {
	var text strings.Builder
	for _, l := range c.lines {
		fmt.Fprintf(&text, l.format+"\n", l.arguments...)
	}
	return text.String()
}

// named is an integer register as an argument.
func named(r *register) late { return late{r.registers(), func() string { return r.name }} }

// numbered is a vector register as an argument.
func numbered(prefix string, r *register) late {
	return late{r.registers(), func() string { return fmt.Sprint(prefix, r.number) }}
}

// displacement is the constant part of an address. The file go_asm.h has the offsets of fields.
func (a address) displacement() string {
	switch {
	case a.field == "":
		return fmt.Sprint(a.offset)
	case a.offset == 0:
		return "fields_" + a.field
	}
	return fmt.Sprintf("(fields_%s+%d)", a.field, a.offset)
}
