//go:build !purego

package hmm

import "golang.org/x/sys/cpu"

func vectorKernels() (kernels []*Kernel) {
	if cpu.X86.HasAVX512F {
		kernels = append(kernels, &Kernel{"avx512", avx512Double, avx512Single})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		kernels = append(kernels, &Kernel{"avx2", avx2Double, avx2Single})
	}
	return kernels
}
