package hmm

import (
	"fmt"
	"os"
	"strings"
	"sync"
)

//go:generate go run -C _gen .

// Kernel runs programs with one instruction set. In each precision, all kernels
// do the same arithmetic in the same order, and so give the same bits.
type Kernel struct {
	Name   string
	double []routine[float64]
	single []routine[float32]
}

// routine is a kernel's code for rows of one tile, or of any number if tiled.
type routine[T number] struct {
	// tileWidth is 0 if the code takes a row of any width as one tile.
	tileWidth int
	tiled     bool
	// run does the pass's job. Going forward, it returns the number of ops it used.
	run func(p *pass[T]) int
}

// layout is how a kernel wants its numbers stored, and the code that reads them.
// A row is padded to width. A matrix is stored as tiles of whole columns.
type layout[T number] struct {
	width int
	routine[T]
}

func (l layout[T]) rowBytes() int { return l.width * sizeOf[T]() }

// plan picks among routines that are listed narrowest first. It keeps a whole row in registers
// if it fits. Otherwise it takes the tile that pads least, and of those the widest.
func plan[T number](routines []routine[T], columns int) (best layout[T]) {
	for _, r := range routines {
		if r.tileWidth == 0 {
			r.tileWidth = columns
		}
		width := (columns + r.tileWidth - 1) / r.tileWidth * r.tileWidth
		if !r.tiled && width == r.tileWidth {
			return layout[T]{width, r}
		}
		if r.tiled && (best.run == nil || width <= best.width) {
			best = layout[T]{width, r}
		}
	}
	return best
}

// The jobs of a kernel. See plain.go for each.
const (
	forward = iota
	backward
	outer
	// The last two, like a trail, are for double precision only.
	weigh
	combine
)

// pass is the argument of a kernel. The generator in _gen names its fields.
type pass[T number] struct {
	job      int
	steps    []step
	ops      []op
	states   []T // two rows for each chain
	powers   []T // a row for each value of op.digit
	matrices []T
	rows     int // the number of hidden states
	// matrixRows is rows, but for a row of zeros that makes it even in single precision.
	matrixRows int
	rowBytes   int

	// tape, unless empty, has a row for each op: the state that it started from.
	tape []T
	// scaled has a row for each op: the backward state times the op's power.
	scaled []T
	// tallies has two rows for each chain: for called sites and for masked ones.
	tallies     []T
	digitValues []T      // the sites that each value of op.digit stands for
	items       []uint32 // offsets of rows of tape and scaled, in bytes
	products    []T

	exponents [MaxChains]int64 // the power of two taken out of each chain
	// factors is where the assembly keeps the bits of the number that rescales each chain.
	factors [MaxChains]uint64 //nolint:unused // only the assembly reads it

	// trail, unless empty, gets each op's state after the matrix and before the power.
	// A chain's next row has its offset in bytes, which then moves on by the stride.
	trail        []T
	trailOffsets [MaxChains]int
	trailStride  int

	// points are sites at which two trails meet. Their number is a multiple of lanes.
	points                []point
	leftTrail, rightTrail []T
	overlaps              []T // a row for each lane
	sums                  []pointSums[T]
}

// partialSums is a sum in four parts, each with every fourth term. Vectors of any length can keep to that order.
type partialSums[T number] [4]T

func (s *partialSums[T]) total() T { return (s[0] + s[1]) + (s[2] + s[3]) }

// pointSums holds the sum of a point's result, and the dot product of its two states.
type pointSums[T number] struct{ result, overlap partialSums[T] }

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
