package demography

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }

func named(t *testing.T, name string) *Model {
	t.Helper()
	m, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func resolved(t *testing.T, m *Model, params ...float64) Demography {
	t.Helper()
	d, err := m.Resolve(params)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func starts(d Demography) (times []float64) {
	for _, e := range d.Epochs {
		times = append(times, e.Start)
	}
	return times
}

func TestNamed(t *testing.T) {
	for name, want := range map[string]string{
		"IIM":            "isolation_period migration_period coal_rate recomb_rate migration_rate",
		"epochs:1":       "isolation_period migration_period recomb_rate coal_rate_1 coal_rate_2 coal_rate_3 migration_rate_1",
		"Size_History:2": "coal_rate_1 coal_rate_2 recomb_rate",
	} {
		if got := strings.Join(named(t, name).Names(), " "); got != want {
			t.Errorf("%s has %s, want %s", name, got, want)
		}
	}
	for _, name := range []string{"", "im", "iim:2", "epochs", "epochs:0", "epochs:31", "epochs:1.5", "size-history:K", "size-history:-1"} {
		if _, err := Named(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestEpochsLayout(t *testing.T) {
	d := resolved(t, Epochs(3), 3, 6, 0.4, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30)
	want := []float64{0, 1, 2, 3, 5, 7, 9, 9 + math.Log(1.5)/7, 9 + math.Log(1.5)/7 + math.Ln2/8}
	if !slices.EqualFunc(starts(d), want, near) {
		t.Errorf("the epochs start at %v, want %v", starts(d), want)
	}
	for i, e := range d.Epochs {
		rates, migration := []float64{float64(i + 1), float64(i + 1)}, [][]float64(nil)
		switch i / 3 {
		case 1:
			migration = symmetric(float64(10 * (i - 2)))
		case 2:
			rates = rates[:1]
		}
		if !slices.Equal(e.CoalRates, rates) || !reflect.DeepEqual(e.Migration, migration) {
			t.Errorf("epoch %d is %+v", i+1, e)
		}
	}
}

func TestOneEpochWithEqualRatesIsIIM(t *testing.T) {
	if got, want := resolved(t, Epochs(1), 1, 2, 0.4, 9, 9, 9, 5), resolved(t, IIM(), 1, 2, 9, 0.4, 5); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryPositivePointIsValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"isolation", "iim", "epochs:1", "epochs:7", "epochs:30", "size-history:1", "size-history:200"} {
		m := named(t, name)
		for range 50 {
			params := make([]float64, len(m.Parameters))
			for i := range params {
				params[i] = math.Exp(16*random.Float64() - 8)
			}
			resolved(t, m, params...)
		}
	}
}

func TestSizeHistoryFollowsTheData(t *testing.T) {
	const k, meanTime = 20, 0.003
	m, params := SizeHistory(k).ForMeanTime(meanTime), slices.Repeat([]float64{1}, k+1)
	times := starts(resolved(t, m, params...))
	if first, last := times[1]/meanTime, times[k-1]/meanTime; first < 1.0/80 || first > 1.0/50 || last < 5 || last > 8 {
		t.Errorf("the epochs span %g to %g mean times", first, last)
	}
	for i, d := range m.Derived {
		if d.Value(params) != times[i+1] || i > 0 && !near(times[i+1]/times[i], times[2]/times[1]) {
			t.Errorf("%s is %g among %v", d.Name, d.Value(params), times)
		}
	}
}

func TestSmoothingSurvivesScaling(t *testing.T) {
	m, err := SizeHistory(3).Smoothed(5)
	if err != nil {
		t.Fatal(err)
	}
	if got := m.ForMeanTime(0.01).Penalty.Value([]float64{1, math.Exp(2), math.E, 77}); !near(got, 5*(4+1)) {
		t.Errorf("the penalty is %g, want 25", got)
	}
	if got := SizeHistory(4).Penalty.Value([]float64{1, 1, math.E, math.E, 77}); math.Abs(got-5) > 0.05 {
		t.Errorf("the default penalty is %g, want 5 for a step of a factor e", got)
	}
	if m, err = m.Smoothed(0); err != nil || m.ForMeanTime(0.01).Penalty != nil {
		t.Errorf("a weight of 0 left a penalty: %v", err)
	}
	if _, err := IIM().Smoothed(5); err == nil {
		t.Error("iim has nothing to smooth")
	}
	if _, err := SizeHistory(3).Smoothed(-1); err == nil {
		t.Error("a negative weight was accepted")
	}
}

func TestSteppedWithoutGrowthIsFree(t *testing.T) {
	d := resolved(t, IIM(), 1, 2, 9, 0.4, 5)
	if allocations := testing.AllocsPerRun(10, func() { d.Stepped() }); allocations != 0 || !reflect.DeepEqual(d.Stepped(), d) {
		t.Errorf("Stepped made %g allocations and %+v", allocations, d.Stepped())
	}
}

func TestStepsKeepTheChanceOfCoalescing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		rate, growth, length := 0.1+random.Float64(), 6*random.NormFloat64(), random.Float64()
		origins := [][]float64{{0.25, 0.75}}
		d := Demography{RecombRate: 1, Epochs: []Epoch{
			{CoalRates: []float64{1}},
			{Start: 1, CoalRates: []float64{rate, 2}, GrowthRates: []float64{growth, 0}, Origins: origins, Migration: symmetric(3)},
			{Start: 1 + length, CoalRates: []float64{1}},
		}}
		s := d.Stepped()
		if err := s.Validate(); err != nil || len(s.Epochs) != 2+GrowthSteps {
			t.Fatalf("%d epochs: %v", len(s.Epochs), err)
		}
		hazard := 0.0
		for i := 1; i <= GrowthSteps; i++ {
			e := s.Epochs[i]
			hazard += e.CoalRates[0] * (s.End(i) - e.Start)
			want := rate * math.Expm1(growth*(s.End(i)-1)) / growth
			if math.Abs(hazard/want-1) > 1e-9 || e.CoalRates[1] != 2 || e.MigrationRate(0, 1) != 3 || (e.Origins != nil) != (i == 1) {
				t.Fatalf("step %d is %+v, with hazard %g, want %g", i, e, hazard, want)
			}
		}
	}
}

func TestEndlessGrowthIsFollowedIntoTheTail(t *testing.T) {
	s := Demography{RecombRate: 1, Epochs: []Epoch{{CoalRates: []float64{1}, GrowthRates: []float64{5}}}}.Stepped()
	if survival := math.Exp(-math.Expm1(5*s.Epochs[GrowthSteps-1].Start) / 5); s.Validate() != nil || survival > 1e-3 {
		t.Errorf("%g of pairs reach the last step: %v", survival, s.Validate())
	}
}

func TestValidateNamesTheFault(t *testing.T) {
	for phrase, spoil := range map[string]func(*Demography){
		"recombination":        func(d *Demography) { d.RecombRate = math.NaN() },
		"start at time 0":      func(d *Demography) { d.Epochs[0].Start = 1 },
		"epoch 3: the start":   func(d *Demography) { d.Epochs[2].Start = 0.5 },
		"1 to 3 populations":   func(d *Demography) { d.Epochs[0].CoalRates = []float64{1, 1, 1, 1} },
		"migration is -1":      func(d *Demography) { d.Epochs[1].Migration = symmetric(-1) },
		"sum to 0.9":           func(d *Demography) { d.Epochs[1].Origins = [][]float64{{0.5, 0.4}, {0, 1}} },
		"as many growth rates": func(d *Demography) { d.Epochs[0].GrowthRates = []float64{1} },
		"after growth is +Inf": func(d *Demography) { d.Epochs[0].GrowthRates = []float64{1e4, 0} },
		"after growth is NaN":  func(d *Demography) { d.Epochs[0].GrowthRates = []float64{math.NaN(), 0} },
		"linear growth needs":  func(d *Demography) { d.Epochs[2].GrowthRates, d.Epochs[2].Linear[0] = []float64{1}, true },
		"after growth is -":    func(d *Demography) { d.Epochs[0].GrowthRates, d.Epochs[0].Linear[0] = []float64{1e4, 0}, true },
		"of the last epoch":    func(d *Demography) { d.Epochs[2].GrowthRates = []float64{-1} },
	} {
		d := resolved(t, IIM(), 1, 2, 9, 0.4, 5)
		spoil(&d)
		if err := d.Validate(); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func TestScalingKeepsAnAddedDerivedQuantity(t *testing.T) {
	m := SizeHistory(2)
	m.Derived = append(m.Derived, Derived{Parameter{"ratio", Ratio}, func(p []float64) float64 { return p[0] / p[1] }})
	values := []float64{6, 2, 1}
	derived := m.ForMeanTime(0.005).Derived
	if len(derived) != 2 || !near(derived[0].Value(values), 10*m.Derived[0].Value(values)) || derived[1].Value(values) != 3 {
		t.Errorf("the derived quantities are %v", derived)
	}
}
