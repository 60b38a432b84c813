package decode

import (
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

func TestSplitTimes(t *testing.T) {
	rates := func(n int) []float64 { return []float64{1, 1, 1}[:n] }
	// Most of population 0 comes from 1 in a pulse; 1 and 2 merge; then all do.
	history := demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: rates(3)},
		{Start: 1, CoalRates: rates(3), Origins: [][]float64{{0.3, 0.7, 0}, {0, 1, 0}, {0, 0, 1}}},
		{Start: 2, CoalRates: rates(2), Origins: [][]float64{{1, 0}, {0, 1}, {0, 1}}},
		{Start: 3, CoalRates: rates(1)},
	}}
	for pair, want := range map[[2]int]float64{{0, 0}: 3, {0, 1}: 3, {0, 2}: 3, {1, 1}: 2, {1, 2}: 2, {2, 2}: 2} {
		if got, _ := (&Job{History: history}).splitTime(pair); got != want {
			t.Errorf("populations %v split at %g, want %g", pair, got, want)
		}
	}
	ghost := demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: rates(2)},
		{Start: 1, CoalRates: rates(3), Origins: [][]float64{{1, 0, 0}, {0, 0.4, 0.6}}},
		{Start: 2, CoalRates: rates(2), Origins: [][]float64{{1, 0}, {1, 0}, {0, 1}}},
		{Start: 3, CoalRates: rates(1)},
	}}
	if got, _ := (&Job{History: ghost}).splitTime([2]int{0, 1}); got != 2 {
		t.Errorf("a large pulse from a ghost moved the split to %g", got)
	}
	alone := demography.Demography{Epochs: []demography.Epoch{{CoalRates: rates(1)}, {Start: 1, CoalRates: rates(1)}}}
	if got, _ := (&Job{History: alone}).splitTime([2]int{}); got != 0 {
		t.Errorf("one population split at %g", got)
	}
}

// Under symmetric migration at a rate m, half of the ancestry is shared at ln(2)/(2m).
func TestAMergeOfMixedPopulationsIsNoSplit(t *testing.T) {
	const merge = 0.001
	for name, c := range map[string]struct {
		migration float64
		job       Job
		want      float64
	}{
		"little migration": {migration: 500, want: merge},
		"mixed":            {migration: 5000, want: math.Ln2 / 1e4},
		"smooth":           {migration: 500, job: Job{Smooth: true}, want: math.Ln2 / 1e3},
		"not separated":    {migration: 5000, job: Job{Separations: []fit.Separation{{Populations: [2]int{0, 1}}}}},
	} {
		c.job.History = demography.Demography{Epochs: []demography.Epoch{
			{CoalRates: []float64{1, 1}, Migration: [][]float64{{0, c.migration}, {c.migration, 0}}},
			{Start: merge, CoalRates: []float64{1}},
		}}
		for _, pair := range [][2]int{{0, 1}, {1, 0}, {1, 1}} {
			if got, _ := c.job.splitTime(pair); math.Abs(got-c.want) > 1e-12 {
				t.Errorf("%s: populations %v split at %g, want %g", name, pair, got, c.want)
			}
		}
	}
}
