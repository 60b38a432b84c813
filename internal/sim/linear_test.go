package sim

import (
	"fmt"
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// TestLinearGrowth checks both engines against the mean coalescence time of a
// pair, whose survival under a size of 1 - gt is (1 - gt)^(rate/g).
func TestLinearGrowth(t *testing.T) {
	const rate, length, oldRate = 1000.0, 1e-3, 2000.0
	for _, growth := range []float64{900, -9000} {
		d := demography.Demography{Epochs: []demography.Epoch{
			{CoalRates: []float64{rate}, GrowthRates: []float64{growth}, Linear: [maxPopulations]bool{true}},
			{Start: length, CoalRates: []float64{oldRate}},
		}}
		size := 1 - growth*length
		survival := math.Pow(size, rate/growth)
		want := (1-survival*size)/(rate+growth) + survival/oldRate
		for _, recombRate := range []float64{0.4, 0} {
			d.RecombRate = recombRate
			s := newSimulator(t, d, 2)
			var heights sample
			for rep := range replicates(5000) {
				testenv.NoError(t, s.genealogies(5000, exactLocus, seedOf(1, rep), func(_, _ float64) error { return nil }))
				heights = append(heights, s.tree.nodes[s.tree.root].time)
			}
			heights.hasMean(t, fmt.Sprint("height with growth ", growth, " and recombination ", recombRate), want, 0)
		}
	}
}
