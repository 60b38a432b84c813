//go:build !purego

package hmm

// vectorKernels need not ask the processor, since Go itself requires NEON.
func vectorKernels() []*Kernel { return []*Kernel{{"neon", neonDouble, neonSingle}} }
