//go:build !purego

package hmm

import "golang.org/x/sys/cpu"

//go:generate go run -C _gen . -out ../steps_amd64.s -stubs ../steps_amd64.go -pkg hmm

// routines holds an instruction set's code, indexed by the vectors in a tile.
type routines map[int]func(*pass) int

func vectorKernels() (kernels []*Kernel) {
	if cpu.X86.HasAVX512F {
		kernels = append(kernels, vectorKernel("avx512", 8,
			routines{1: avx512Whole1, 2: avx512Whole2, 3: avx512Whole3, 4: avx512Whole4, 5: avx512Whole5, 6: avx512Whole6},
			routines{4: avx512Tiled4, 5: avx512Tiled5, 6: avx512Tiled6}))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		kernels = append(kernels, vectorKernel("avx2", 4,
			routines{1: avx2Whole1, 2: avx2Whole2, 3: avx2Whole3},
			routines{2: avx2Tiled2, 3: avx2Tiled3}))
	}
	return kernels
}

// vectorKernel keeps a whole row in registers if it fits. Otherwise it takes
// the tile that pads least, and of those the widest.
func vectorKernel(name string, vectorWidth int, whole, tiled routines) *Kernel {
	return &Kernel{name, func(states int) (best layout) {
		vectors := (states + vectorWidth - 1) / vectorWidth
		if run, fits := whole[vectors]; fits {
			return layout{vectors * vectorWidth, vectors * vectorWidth, run}
		}
		for tile := len(whole); tiled[tile] != nil; tile-- {
			width := (vectors + tile - 1) / tile * tile * vectorWidth
			if best.run == nil || width < best.width {
				best = layout{width, tile * vectorWidth, tiled[tile]}
			}
		}
		return best
	}}
}
