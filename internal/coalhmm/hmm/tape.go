package hmm

import (
	"runtime"
	"unsafe"
)

const (
	// tapeBytes limits the tape. A longer program is recorded a segment at a
	// time, which costs a second forward pass.
	tapeBytes = 24 << 20
	// A tape that outgrows shortTapeBytes gets its full size at once, since
	// discarded ones would add to the peak, and pages not yet written do not.
	shortTapeBytes = 2 << 20
)

// idleTapes keeps a tape for each thread, which serves both precisions. A sync.Pool would
// drop them while models are being built, and mapping a new one costs as much as using it.
var idleTapes = make(chan []float64, runtime.NumCPU())

// takeTape gives room for so many numbers, and a function that hands it back.
func takeTape[T number](numbers int) (tape []T, release func()) {
	var memory []float64
	select {
	case memory = <-idleTapes:
	default:
	}
	doubles := (numbers*sizeOf[T]() + 7) / 8
	if doubles > max(cap(memory), shortTapeBytes/8) {
		memory = aligned[float64](tapeBytes / 8)
	}
	memory = resize(memory, doubles)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), numbers), func() {
		select {
		case idleTapes <- memory:
		default:
		}
	}
}
