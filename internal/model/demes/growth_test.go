package demes

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
)

// In linearDemes, B's start cuts A's linear epoch in two, and B grows exponentially beside it.
const linearDemes = `time_units: generations
demes:
  - name: A
    epochs:
      - {end_time: 2000, start_size: 8000}
      - {end_time: 0, start_size: 700, end_size: 5500, size_function: linear}
  - {name: B, ancestors: [A], start_time: 500, epochs: [{start_size: 100, end_size: 900}]}
`

// sizeOfA is the size of the first population, some generations ago.
func sizeOfA(d demography.Demography, generations float64) float64 {
	time := generations * mu
	e := d.Epochs[slices.IndexFunc(d.Epochs, func(e demography.Epoch) bool { return e.Start > time })-1]
	return 1 / (2 * mu * e.CoalRateAfter(0, time-e.Start))
}

func TestLinearSizesLieOnALine(t *testing.T) {
	d, _ := history(t, linearDemes)
	for generations, want := range map[float64]float64{0: 5500, 250: 4900, 500: 4300, 1000: 3100, 1999: 702.4} {
		if got := sizeOfA(d, generations); !within(1e-12)(got, want) {
			t.Errorf("%g generations ago the size is %g, want %g", generations, got, want)
		}
	}
	checkRoundTrip(t, d, []string{"A", "B"}, 25, 1e-9)
}

func TestStepsKeepTheHazardOfLinearGrowth(t *testing.T) {
	d, _ := history(t, linearDemes)
	steps := d.Stepped()
	hazard := 0.0
	for i, step := range steps.Epochs[:len(steps.Epochs)-1] {
		hazard += step.CoalRates[0] * (steps.End(i) - step.Start)
		// The integral of 1/(2N), where N falls by 2.4 in each generation.
		want := math.Log(5500/(5500-2.4*steps.End(i)/mu)) / (2 * 2.4)
		if !within(1e-10)(hazard, want) {
			t.Errorf("after step %d the hazard is %g, want %g", i, hazard, want)
		}
	}
}

func TestEndSizesOfLinearGrowthAreParameters(t *testing.T) {
	template, err := read(linearDemes, "A")
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{
		"coal_rate_A_1": 1 / (2 * mu * 1000), "coal_rate_A_2": 1 / (2 * mu * 9000), "coal_rate_A_3": 1,
		"size_time_A": 4000 * mu, "recomb_rate": 1,
	}
	var point []float64
	for _, name := range template.Model.Names() {
		point = append(point, values[name])
	}
	d, err := template.Model.Resolve(point)
	if err != nil {
		t.Fatal(err)
	}
	if got := sizeOfA(d, 1000); !within(1e-12)(got, 3000) {
		t.Errorf("a quarter of the way from 1000 to 9000 is %g", got)
	}
}
