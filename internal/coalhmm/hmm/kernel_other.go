//go:build !(amd64 || arm64) || purego

package hmm

func vectorKernels() []*Kernel { return nil }
