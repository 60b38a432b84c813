package demography

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

// flat gives each parameter the value of its kind.
func flat(m *Model, values map[Kind]float64) (params []float64) {
	for _, p := range m.Parameters {
		params = append(params, values[p.Kind])
	}
	return params
}

func TestSeparationGathersItsEpochsAndMergesEarly(t *testing.T) {
	const migration = 2000
	times, half := MeanTimes{5e-4, 6e-4}, math.Ln2/(2*migration)
	first, _ := Separation(31).ForData(times, nil)
	rough := RoughFit{Params: flat(first, map[Kind]float64{CoalRate: 1500, MigrationRate: migration, RecombRate: 0.4})}
	rough.CoalRates = func(_ int, breaks []float64) []float64 { return slices.Repeat([]float64{1500}, len(breaks)-1) }
	second, params := first.ForData(times, &rough)
	before, after := resolved(t, first, rough.Params...), resolved(t, second, params...)
	if got := after.SeparationTime(0, 1, 0.5); !near(got, half) {
		t.Errorf("the separation moved from %g to %g", half, got)
	}
	around := func(d Demography) (count int) {
		for _, e := range d.Epochs {
			if math.Abs(math.Log(e.Start/half)) < 0.5 {
				count++
			}
		}
		return count
	}
	if around(after) < around(before)+3 {
		t.Errorf("%d epochs lie around the separation, and %d did before", around(after), around(before))
	}
	nearlyMixed := math.Log(10) / (2 * migration)
	if merge := after.Splits()[0]; merge < 1.7*nearlyMixed || merge > 2.7*nearlyMixed {
		t.Errorf("they merge at %g, and are nearly mixed at %g", merge, nearlyMixed)
	}
	want := second.Build(slices.Clone(params))
	for _, i := range second.Unused {
		params[i] *= 2
	}
	if len(second.Unused) == 0 || !reflect.DeepEqual(second.Build(params), want) {
		t.Error("an unused parameter changes the history")
	}
}

func TestFreeSizesKeepTheEventsAndDropTheSizes(t *testing.T) {
	base := Epochs(2)
	free, err := base.WithFreeSizes([]float64{1e-3, 4e-3, 0.4, 900, 1000, 1100, 1200, 1300, 1400, 200, 300})
	if err != nil {
		t.Fatal(err)
	}
	named := []string{"isolation_period", "migration_period", "recomb_rate", "migration_rate_1", "migration_rate_2", "ancestor_ratio"}
	if got := free.Names(); !slices.Equal(got[:len(named)], named) || len(got) != len(named)+2*freeSizeEpochs {
		t.Fatalf("the parameters are %v", got)
	}
	params := slices.Concat([]float64{1e-4, 2e-4, 0.4, 50, 70, 3},
		slices.Repeat([]float64{1000}, freeSizeEpochs), slices.Repeat([]float64{4000}, freeSizeEpochs))
	d := resolved(t, free, params...)
	if got := free.Derived[0].Value(params); !near(got, 3e-4) || !near(d.Splits()[0], 3e-4) {
		t.Errorf("split_time is %g, and the splits are %v", got, d.Splits())
	}
	for time, want := range map[float64]float64{9e-5: 0, 1.1e-4: 50, 2.9e-4: 70} {
		if got := d.MigrationAt(0, 1, time); got != want {
			t.Errorf("at %g the migration is %g, want %g", time, got, want)
		}
	}
	// The ancestor is three times as large as the geometric mean of the two.
	if first, last := d.Epochs[0].CoalRates, d.Epochs[len(d.Epochs)-1].CoalRates; !near(first[1], 4000) || !near(last[0], 2000.0/3) {
		t.Errorf("the rates go from %v to %v", first, last)
	}
	params[3] = 1e6 // which mixes them, so that it is twice as large whatever the ratio
	if d = resolved(t, free, params...); !near(d.Epochs[len(d.Epochs)-1].CoalRates[0], 1000) {
		t.Errorf("mixed populations have the ancestor %+v", d.Epochs[len(d.Epochs)-1])
	}
}
