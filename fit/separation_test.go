package fit

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// bottlenecked splits at 2e-4, and the second population is then a fifth as large as the first.
var bottlenecked = demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
	{CoalRates: []float64{1000, 5000}}, {Start: 2e-4, CoalRates: []float64{1500}},
}}

func stepAt(t *testing.T, r *Result, kind CurveKind, a, b int, time float64) Step {
	t.Helper()
	for _, c := range r.Curves {
		i := slices.IndexFunc(c.Steps, func(s Step) bool { return s.Start <= time && time < s.End })
		if c.Kind == kind && c.Populations == [2]int{a, b} && i >= 0 {
			return c.Steps[i]
		}
	}
	t.Fatalf("there is no %s of %d and %d at %g", kind, a, b, time)
	return Step{}
}

func wantInBand(t *testing.T, r *Result, kind CurveKind, a, b int, time, truth float64) {
	t.Helper()
	if s := stepAt(t, r, kind, a, b, time); truth < s.Low || truth > s.High || !s.Informed {
		t.Errorf("the %s of %d and %d is %+v, want %g", kind, a, b, s, truth)
	}
}

func TestSeparationDatesASplitAndFindsTheSizes(t *testing.T) {
	data := testdataset.Spec{History: bottlenecked, Pairs: allPairs, Blocks: 40}.Simulate(t)
	r, err := Run(t.Context(), data, demography.Separation(16), Options{Replicas: 4, Seed: 1})
	if err != nil || !r.Converged() {
		t.Fatal(err, r)
	}
	e := r.Estimate("separation_time")
	if !r.Smooth || !r.Separations[0].Seen || math.Abs(math.Log(e.Value/2e-4)) > 0.2 || errorsFrom(e, 2e-4) > 2.5 {
		t.Errorf("the separation is %+v, in %+v", e, e.Interval)
	}
	wantInBand(t, r, SizeCurve, 0, 0, 8e-5, 1.0/1000)
	wantInBand(t, r, SizeCurve, 1, 1, 8e-5, 1.0/5000)
	wantInBand(t, r, SizeCurve, 1, 1, 1e-3, 1.0/1500)
	wantInBand(t, r, CrossCoalescenceCurve, 0, 1, 8e-5, 0)
	wantInBand(t, r, SharedAncestryCurve, 0, 1, 1e-3, 1)
	if stepAt(t, r, SizeCurve, 0, 0, 0).Informed {
		t.Error("40 Mbp inform the most recent size")
	}
	parameters := slices.IndexFunc(r.Estimates, func(e Estimate) bool { return e.Derived })
	if r.Estimate("coal_rate_b_16") != nil || len(r.Trace[0].Values) != parameters {
		t.Errorf("unused parameters are listed, or the trace has %d values for %d", len(r.Trace[0].Values), parameters)
	}
}

func TestOnePopulationIsNotSeparated(t *testing.T) {
	one := demography.Isolation().Build([]float64{0, 1500, 0.4})
	data := testdataset.Spec{History: one, Pairs: allPairs, Blocks: 5}.Simulate(t)
	free := testenv.Must(demography.Isolation().WithFreeSizes(isolationTruth))
	for _, model := range []*demography.Model{demography.Separation(16), demography.Isolation(), free} {
		if r := run(t, data, model, Options{Replicas: 16}); r.Separations[0].Seen || r.Estimate("separation_time").Interval.Low > 0 {
			t.Errorf("%s sees a separation: %+v", model.Name, r.Estimate("separation_time").Interval)
		}
	}
}

func TestSeparationRefusesALonePair(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1}.Simulate(t)
	_, err := Validate(data, demography.Separation(16), Options{})
	if missing, ok := errors.AsType[*MissingPairsError](err); !ok || !slices.Equal(missing.Pairs, []string{"11", "22"}) {
		t.Errorf("the error is %v", err)
	}
}

func TestFreeSizesFitWhatConstantSizesCannot(t *testing.T) {
	history := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{3000, 5000}}, {Start: 2e-4, CoalRates: []float64{800}},
	}}
	data := testdataset.Spec{History: history, Pairs: allPairs, Blocks: 30}.Simulate(t)
	template := modelfile.New(demography.Isolation())
	constant := run(t, data, template.Model, Options{Replicas: 4})
	if err := template.FreeSizes(); err != nil {
		t.Fatal(err)
	}
	r := run(t, data, template.Model, Options{Replicas: 8, Grid: states(24)})
	free := r.Estimate("split_time")
	if errorsFrom(free, 2e-4) > 2.5 || free.Interval.High > 1.4*free.Interval.Low {
		t.Errorf("the split is in %+v", free.Interval)
	}
	if r.Check.Status != modelcheck.Passed || constant.Check.Status != modelcheck.Failed {
		t.Errorf("the model check has %s with free sizes, and %s without", r.Check.Status, constant.Check.Status)
	}
	if e := r.Estimate("separation_time_25"); e.Value != free.Value || *e.Interval != *free.Interval {
		t.Errorf("a clean split has its first quartile in %+v", e.Interval)
	}
	wantInBand(t, r, SizeCurve, 1, 1, 8e-5, 1.0/5000)
}

func TestGeneFlowHasASeparationTimeAndCurves(t *testing.T) {
	const isolationPeriod, migration = 5e-4, 400
	history := demography.IIM().Build([]float64{isolationPeriod, 3e-3, 1000, 0.4, migration})
	data := testdataset.Spec{History: history, Pairs: allPairs, Blocks: 20}.Simulate(t)
	r := run(t, data, demography.IIM(), Options{Parameters: knownRecombination, Grid: states(16), Replicas: 4})
	for name, share := range map[string]float64{"separation_time": 0.5, "separation_time_25": 0.25, "separation_time_75": 0.75} {
		if truth := isolationPeriod - math.Log(1-share)/(2*migration); errorsFrom(r.Estimate(name), truth) > 3 {
			t.Errorf("%s is in %+v, want %g", name, r.Estimate(name).Interval, truth)
		}
	}
	if s := stepAt(t, r, MigrationCurve, 1, 0, 1.5e-3); s.Estimate != r.Estimate("migration_rate").Value || s.Low >= s.High {
		t.Errorf("the migration is %+v", s)
	}
}

func TestThreePopulationsNameTheirPairs(t *testing.T) {
	template := testenv.Must(modelfile.Load("three-populations", modelfile.Options{}))
	data := testdataset.Spec{History: isolation, Blocks: 1}.Simulate(t)
	for names, want := range map[string]string{"Han,Papuan,San": "separation_time_25_Han_San", "a b,=c,d": "separation_time_25_1_3"} {
		template.Model.Populations = strings.Split(names, ",")
		all := testenv.Must(newProblem(data, template.Model, Options{})).space.separations
		if len(all) != 3 || all[1].Quarter != want {
			t.Errorf("%s gives %+v", names, all)
		}
	}
}

func TestASeparationTimeReachesAlongALevelStretchOfItsBand(t *testing.T) {
	var steps []Step
	for i, value := range []float64{0.1, 0.3, 0.72, 0.73, 0.74, 0.9, 1} {
		steps = append(steps, Step{Start: float64(i), End: float64(i + 1), Estimate: value, Low: value - 0.07, High: value + 0.07, Informed: true})
	}
	if earliest, latest := crossings(steps, 0.75, 5.1); earliest != 3 || latest != 5.1 {
		t.Errorf("three quarters may be reached from %v to %v, want 3 to 5.1", earliest, latest)
	}
	if earliest, latest := crossings(steps, 0.5, 2); earliest != 2 || latest != 2 {
		t.Errorf("a half may be reached from %v to %v, want only 2", earliest, latest)
	}
}
