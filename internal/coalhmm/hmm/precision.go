package hmm

import (
	"slices"
	"sync"
	"unsafe"
)

// number is what a kernel computes in. All else is in double precision.
type number interface{ float32 | float64 }

func sizeOf[T number]() int { return int(unsafe.Sizeof(T(0))) }

func isSingle[T number]() bool { return sizeOf[T]() == sizeOf[float32]() }

// precision holds what the passes in one type of number share.
type precision[T number] struct {
	// negligible is the entry of a table below which it becomes 0. With smaller
	// ones, many products would be subnormal, and slow.
	negligible float64
	// digitValues holds the number of sites that each row of the table of powers stands for.
	digitValues []T

	forwardPasses  pool[forwardPass[T]]
	backwardPasses pool[backwardPass[T]]
	mixturePasses  pool[mixturePass[T]]
}

var (
	doublePrecision = &precision[float64]{negligible: 0x1p-150, digitValues: digitValues[float64]()}
	singlePrecision = &precision[float32]{negligible: 0x1p-60, digitValues: digitValues[float32]()}
)

func digitValues[T number]() []T {
	values := make([]T, 2*rowsPerKind)
	for row := range values {
		for _, place := range places {
			if digit := int64(row%rowsPerKind) - place.firstRow; digit >= 0 && digit < place.values {
				values[row] = T(digit << place.shift)
			}
		}
	}
	return values
}

// pool keeps the memory of passes that are not under way.
type pool[P any] struct{ idle sync.Pool }

func (p *pool[P]) get() *P {
	if idle, ok := p.idle.Get().(*P); ok {
		return idle
	}
	return new(P)
}

func (p *pool[P]) put(idle *P) { p.idle.Put(idle) }

// convert copies numbers into another precision, and returns the copy.
func convert[To, From number](to []To, from []From) []To {
	to = to[:len(from)]
	for i, value := range from {
		to[i] = To(value)
	}
	return to
}

// aligned returns zeros that start on a cache line.
func aligned[T number](n int) []T {
	const line = 64
	buffer := make([]T, n+line/sizeOf[T]())
	skip := int(-uintptr(unsafe.Pointer(&buffer[0]))%line) / sizeOf[T]()
	return slices.Clip(buffer[skip:][:n])
}

// resize returns an aligned buffer of n numbers, reusing the old one if it can.
func resize[T number](old []T, n int) []T {
	if cap(old) < n {
		return aligned[T](n + n/8)[:n]
	}
	return old[:n]
}

func zeros[T number](old []T, n int) []T {
	buffer := resize(old, n)
	clear(buffer)
	return buffer
}
