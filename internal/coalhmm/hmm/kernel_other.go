//go:build !amd64 || purego

package hmm

func vectorKernels() []*Kernel { return nil }
