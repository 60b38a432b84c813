package sfs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
)

var oldSplitWithMigration = family{parameters: 5, build: func(p []float64) demography.Demography {
	m := 1000 * p[0]
	return split(demography.Epoch{CoalRates: rates{2000 * p[1], 4000 * p[2]}, Migration: matrix{{0, m}, {m, 0}}}, 5e-4*p[3], 2000*p[4])
}}

// humanLike sets a smooth model's rates near those of humans, with classes, and frees them all.
func humanLike(m *demography.Model) family {
	n := len(m.Parameters)
	return family{parameters: n + 2, build: func(p []float64) demography.Demography {
		values := slices.Clone(p[:n])
		for i, parameter := range m.Parameters {
			if parameter.Kind != demography.RecombRate {
				values[i] *= 2000
			}
		}
		d := m.Build(values)
		d.Genome = demography.Genome{MutationSpread: 0.2 * p[n], SizeSpread: 0.3 * p[n+1]}
		return d
	}}
}

func benchmark(b *testing.B, name string, q likelihood.Query, samples ...[]int) {
	for _, haplotypes := range samples {
		b.Run(fmt.Sprint(name, haplotypes, "/Expected"), func(b *testing.B) {
			for b.Loop() {
				expected(b, q.History, haplotypes...)
			}
		})
		b.Run(fmt.Sprint(name, haplotypes, "/Jacobian"), func(b *testing.B) {
			for b.Loop() {
				jacobian(b, q, haplotypes...)
			}
			b.ReportMetric(float64(len(q.Directions)), "directions")
		})
	}
}

func BenchmarkSpectrum(b *testing.B) {
	two := [][]int{{4, 4}, {8, 8}, {16, 16}}
	benchmark(b, "migration", oldSplitWithMigration.query(1e-6), two...)
	benchmark(b, "separation", humanLike(demography.Separation(31)).query(1e-6), two...)
	benchmark(b, "size-history", humanLike(demography.SizeHistory(40)).query(1e-6), []int{10}, []int{40})
	benchmark(b, "islands", families[3].query(1e-6), []int{4, 4, 4}, []int{8, 8, 8})
}
