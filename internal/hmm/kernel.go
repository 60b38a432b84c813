package hmm

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Kernel runs programs with one instruction set. All kernels do the same
// arithmetic in the same order, and so give the same bits.
type Kernel struct {
	Name string
	// plan picks the code for a number of states.
	plan func(states int) layout
}

// layout is how a kernel wants its numbers stored, and the code that reads them.
// A row is padded to width. A matrix is stored as tiles of whole columns.
type layout struct {
	width, tileWidth int
	// run takes the pass's steps and returns the number of ops it used.
	run func(p *pass) int
}

// pass is the argument of a kernel. The generator in _gen reads this type.
type pass struct {
	steps     []step
	ops       []op
	states    []float64 // two rows for each chain
	exponents []int64   // the power of two taken out of each chain
	powers    []float64 // a row for each value of op.digit
	matrices  []float64
	rows      int // the number of hidden states
	rowBytes  int
}

// Kernels lists the kernels that this processor can run, fastest first.
func Kernels() []*Kernel { return append(vectorKernels(), plainKernel) }

// DefaultKernel is the fastest kernel, or the one named by COALSWARM_KERNEL.
var DefaultKernel = sync.OnceValues(func() (*Kernel, error) {
	wanted := os.Getenv("COALSWARM_KERNEL")
	var names []string
	for _, k := range Kernels() {
		if wanted == "" || strings.EqualFold(wanted, k.Name) {
			return k, nil
		}
		names = append(names, k.Name)
	}
	return nil, fmt.Errorf("COALSWARM_KERNEL is %q, but this processor runs only %s", wanted, strings.Join(names, ", "))
})

var plainKernel = &Kernel{"go", func(states int) layout { return layout{states, states, runPlain} }}

// runPlain is the readable twin of the generated kernels.
func runPlain(p *pass) (used int) {
	n := p.rows
	for _, s := range p.steps {
		matrix := p.matrices[int(s.matrix())*n*n:][:n*n]
		for _, o := range p.ops[used:][:s.ops()] {
			state, next := p.states[int(o.row)*n:][:n], p.states[int(o.row^MaxChains)*n:][:n]
			if s&rescaleFirst != 0 {
				p.exponents[o.chain()] += rescale(state)
			}
			multiply(next, state, matrix)
			row := func(place int) []float64 { return p.powers[int(o.digit[place])*n:][:n] }
			low, middle, high := row(0), row(1), row(2)
			for i := range next {
				next[i] *= low[i] * middle[i] * high[i]
			}
		}
		used += s.ops()
	}
	return used
}

// rescale divides a vector by the power of two in its leading component, which
// cannot vanish, and returns the exponent.
func rescale(state []float64) int64 {
	const bias = 1023
	exponent := math.Float64bits(state[0]) >> 52 & 0x7ff
	factor := math.Float64frombits((2*bias - exponent) << 52)
	for i := range state {
		state[i] *= factor
	}
	return int64(exponent) - bias
}

// multiply sets out to the product of a row vector and a square matrix.
func multiply(out, vector, matrix []float64) {
	n := len(out)
	for j, m := range matrix[:n] {
		out[j] = vector[0] * m
	}
	for i := 1; i < n; i++ {
		v := vector[i]
		for j, m := range matrix[i*n:][:n] {
			out[j] = math.FMA(v, m, out[j])
		}
	}
}

// aligned returns zeros that start on a cache line.
func aligned(n int) []float64 {
	const line = 64
	buffer := make([]float64, n+line/8)
	skip := -uintptr(unsafe.Pointer(&buffer[0])) % line / 8
	return slices.Clip(buffer[skip:][:n])
}
