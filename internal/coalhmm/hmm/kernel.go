package hmm

import (
	"fmt"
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
	// run does the pass's job. Going forward, it returns the number of ops it used.
	run func(p *pass) int
}

// The jobs of a kernel. See plain.go for each.
const (
	forward = iota
	backward
	outer
)

// pass is the argument of a kernel. The generator in _gen reads this type.
type pass struct {
	job       int
	steps     []step
	ops       []op
	states    []float64 // two rows for each chain
	exponents []int64   // the power of two taken out of each chain
	powers    []float64 // a row for each value of op.digit
	matrices  []float64
	rows      int // the number of hidden states
	rowBytes  int

	// tape, unless empty, has a row for each op: the state that it started from.
	tape []float64
	// scaled has a row for each op: the backward state times the op's power.
	scaled []float64
	// tallies has two rows for each chain: for called sites and for masked ones.
	tallies     []float64
	digitValues []float64 // the sites that each value of op.digit stands for
	items       []uint32  // offsets of rows of tape and scaled, in bytes
	products    []float64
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

// aligned returns zeros that start on a cache line.
func aligned(n int) []float64 {
	const line = 64
	buffer := make([]float64, n+line/8)
	skip := -uintptr(unsafe.Pointer(&buffer[0])) % line / 8
	return slices.Clip(buffer[skip:][:n])
}
