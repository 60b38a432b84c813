package sim

import (
	"fmt"
	"math/bits"
	"syscall"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var typical = demography.Genome{
	MutationSpread: 0.2, SizeSpread: 0.25, ClassLength: 1e5, HotspotShare: 0.7, HotspotHeat: 2e4,
	OutlierShare: 0.002, OutlierLength: 3000, OutlierExcess: 0.02, ClusteredShare: 0.02, FalseHets: 1e-5,
}

// inCPUTime runs a benchmark's loop and reports the processor time of a pass.
func inCPUTime(b *testing.B, pass func(i int)) {
	used := func() int64 {
		var usage syscall.Rusage
		testenv.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	b.ReportAllocs()
	start := used()
	for i := 0; b.Loop(); i++ {
		pass(i)
	}
	b.ReportMetric(float64(used()-start)/1e6/float64(b.N), "cpu-ms/op")
}

// BenchmarkLocus takes the joint spectrum of the isolation-with-migration
// example, with the simulator aimed afresh for each locus.
func BenchmarkLocus(b *testing.B) {
	for _, rho := range []float64{0, 30, 300} {
		b.Run(fmt.Sprint("rho=", rho), func(b *testing.B) {
			var s Simulator
			var spectrum [26][26]int
			d, haplotypes := referenceHistory("talk_im", rho/300), []int{25, 25}
			inCPUTime(b, func(i int) {
				testenv.NoError(b, s.Reset(d, haplotypes))
				testenv.NoError(b, s.Patterns(300, uint64(i), func(carriers Set, sites int) {
					spectrum[bits.OnesCount64(carriers[0]&(1<<25-1))][bits.OnesCount64(carriers[0]>>25)] += sites
				}))
			})
		})
	}
}

// BenchmarkReplica simulates 1 Mbp, so its cpu-ms/op are also seconds per Gbp.
func BenchmarkReplica(b *testing.B) {
	deep := isolation()
	deep.Epochs[1].Start = 0.01
	for _, c := range []struct {
		name        string
		history     demography.Demography
		populations []int
	}{
		{"isolation", isolation(), []int{0, 1}},
		{"deep-split", deep, []int{0, 1}},
		{"realistic", on(typical, isolation()), []int{0, 1}},
		{"realistic-deep-split", on(typical, deep), []int{0, 1}},
		{"realistic-8-haplotypes", on(typical, isolation()), []int{0, 0, 0, 0, 1, 1, 1, 1}},
		{"field-deep-split", on(demography.Genome{MutationField: [...]float64{0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01}}, deep), []int{0, 1}},
		{"iim", iim(250), []int{0, 1}},
		{"32-epochs", zigzag(32), []int{0, 0}},
		{"8-haplotypes", isolation(), []int{0, 0, 0, 0, 1, 1, 1, 1}},
		{"16-haplotypes", isolation(), []int{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var templates []align.Block
			var pairs [][2]int
			for i := range c.populations {
				for j := range i {
					var template align.Block
					template.Append(align.Same, 1e6)
					templates, pairs = append(templates, template), append(pairs, [2]int{j, i})
				}
			}
			inCPUTime(b, func(i int) {
				_, err := Replica(b.Context(), c.history, templates, pairs, Design{Populations: c.populations}, uint64(i))
				testenv.NoError(b, err)
			})
		})
	}
}
