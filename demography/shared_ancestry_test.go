package demography

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSymmetricMigrationGivesTheCurveOfMSMCIM(t *testing.T) {
	const isolation, period, rate = 1e-3, 4e-3, 250
	d := resolved(t, IIM(), isolation, period, 1000, 0.4, rate)
	for _, time := range []float64{0, 5e-4, 2e-3, 4.9e-3} {
		if got, want := d.SharedAncestry(0, 1, time), 1-math.Exp(-2*rate*max(time-isolation, 0)); math.Abs(got-want) > 1e-12 {
			t.Errorf("at %g the shared ancestry is %g, want %g", time, got, want)
		}
	}
	if got, want := d.SeparationTime(0, 1, 0.5), isolation+math.Ln2/(2*rate); !near(got, want) {
		t.Errorf("the separation time is %g, want %g", got, want)
	}
	if got := d.SeparationTime(0, 1, 0.9); got != isolation+period {
		t.Errorf("nine tenths are shared at %g, want the merge", got)
	}
}

func TestOneWayMigrationAndPulsesShareAncestry(t *testing.T) {
	two := []float64{1000, 1000}
	d := Demography{RecombRate: 0.4, Epochs: []Epoch{
		{CoalRates: two},
		{Start: 1e-3, CoalRates: two, Origins: [][]float64{{1, 0}, {0.3, 0.7}}, Migration: [][]float64{{0, 0}, {100, 0}}},
		{Start: 1, CoalRates: two[:1]},
	}}
	if got := d.SeparationTime(0, 1, 0.25); got != 1e-3 {
		t.Errorf("a quarter is shared at %g, want the pulse", got)
	}
	if got, want := d.SeparationTime(0, 1, 0.5), 1e-3+math.Log(0.7/0.5)/100; !near(got, want) {
		t.Errorf("half is shared at %g, want %g", got, want)
	}
	if d.MigrationAt(1, 0, 2e-3) != 100 || d.MigrationAt(0, 1, 2e-3) != 0 || d.MigrationAt(1, 0, 2) != 0 {
		t.Error("the migration has the wrong direction, or outlasts the merge")
	}
}

func TestAMergeOfMixedPopulationsIsNoSplit(t *testing.T) {
	if got := resolved(t, IIM(), 1e-3, 4e-3, 1000, 0.4, 250).SeenSplits(); !slices.Equal(got, []float64{5e-3}) {
		t.Errorf("with 86%% shared, the splits are %v", got)
	}
	if got := resolved(t, IIM(), 1e-3, 4e-3, 1000, 0.4, 2500).SeenSplits(); got != nil {
		t.Errorf("with all shared, the splits are %v", got)
	}
}

func TestSharedAncestryNeverFalls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		d := Demography{RecombRate: 1}
		for i := range 4 {
			e := Epoch{Start: float64(i), CoalRates: []float64{1, 1, 1}}
			for range 3 {
				e.Migration = append(e.Migration, []float64{random.ExpFloat64() / 9, random.ExpFloat64() / 9, random.ExpFloat64() / 9})
			}
			d.Epochs = append(d.Epochs, e)
		}
		if shares := d.SharedAncestries(0, 2, []float64{0, 0.5, 1, 2.2, 3.1, 9}); !slices.IsSorted(shares) {
			t.Fatalf("the shares are %v", shares)
		}
		if got := d.SharedAncestry(0, 2, d.SeparationTime(0, 2, 0.75)); !(math.Abs(got-0.75) <= 1e-9) {
			t.Fatalf("at the time of three quarters, %g is shared", got)
		}
	}
}
