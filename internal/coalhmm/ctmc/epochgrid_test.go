package ctmc

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
)

func TestTheEpochGridHoldsTheEpochs(t *testing.T) {
	d := demography.SizeHistory(20).Build(slices.Repeat([]float64{1000}, 21))
	for _, states := range []int{2, 8, 21, 32} {
		starts := EpochGrid(d, [2]int{}, states).Starts
		if len(slices.Compact(starts)) != states || starts[0] != 0 || !slices.IsSorted(starts) {
			t.Fatalf("%d states start at %v", states, starts)
		}
		for _, e := range d.Epochs {
			if states > len(d.Epochs) && !slices.Contains(starts, e.Start) {
				t.Errorf("%d states have no break at %g", states, e.Start)
			}
		}
	}
}

func TestCoalRatesFollowASplit(t *testing.T) {
	d := demography.Demography{RecombRate: 1, Epochs: []demography.Epoch{
		{CoalRates: []float64{1e9, 500}}, {Start: 1e-3, CoalRates: []float64{2000}},
	}}
	breaks := []float64{0, 5e-4, 1.5e-3, 1}
	for pair, want := range map[[2]int][]float64{{0, 0}: {1e9, 5e8 + 1000, 2000}, {1, 1}: {500, 1250, 2000}, {0, 1}: {0, 1000, 2000}} {
		got := CoalRates(d, pair, breaks)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*b }) {
			t.Errorf("the pair %v coalesces at %v, want %v", pair, got, want)
		}
	}
}
