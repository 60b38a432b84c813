package likelihood_test

import (
	"fmt"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

var iimValues = []float64{1e-3, 4e-3, 1000, 0.4, 250}

func benchmarkQuery(b *testing.B, blocks []align.Block, states int, query likelihood.Query) {
	b.Helper()
	local := testenv.Must(likelihood.NewLocal(blocks, likelihood.Options{States: states}, 1))
	for b.Loop() {
		testenv.Must(local.Differentiate(b.Context(), []likelihood.Query{query}))
	}
}

// BenchmarkEvaluate scores 200 Mbp on one thread, with the building of the model.
func BenchmarkEvaluate(b *testing.B) {
	query := queryAt(demography.IIM(), iimValues, 1e-6)
	for _, masked := range []bool{false, true} {
		blocks := testdataset.Spec{History: demography.Isolation().Build([]float64{1e-3, 1000, 0.4}), Blocks: 200, Masked: masked}.Simulate(b).Blocks()
		differences, runs := 0.0, 0.0
		for i := range blocks {
			differences += float64(blocks[i].Counts().Different)
			runs += float64(blocks[i].GapCount()) - float64(blocks[i].Counts().Different)
		}
		for _, states := range []int{10, 20, 24, 32} {
			for _, slopes := range []int{0, len(iimValues)} {
				b.Run(fmt.Sprintf("masked=%v/states=%d/slopes=%d", masked, states, slopes), func(b *testing.B) {
					benchmarkQuery(b, blocks, states, likelihood.Query{History: query.History, Directions: query.Directions[:slopes]})
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/differences, "ns/difference")
					b.ReportMetric(runs/differences, "masks/difference")
				})
			}
		}
	}
}

// BenchmarkBuild scores one site, so that it times a 20-state IIM model and its tables.
func BenchmarkBuild(b *testing.B) {
	site := align.Block{Populations: [2]int{0, 1}}
	site.Append(align.Different, 1)
	benchmarkQuery(b, []align.Block{site}, 20, likelihood.Query{History: demography.IIM().Build(iimValues)})
}
