package fit

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

var (
	isolationTruth = []float64{1e-3, 1000, 0.4}
	isolation      = demography.Isolation().Build(isolationTruth)
	standard       = standardThresholds()
	allPairs       = [][2]int{{0, 0}, {0, 1}, {1, 1}}
)

func run(t *testing.T, data *align.Dataset, model *demography.Model, opts Options) *Result {
	t.Helper()
	return finish(t, prepare(t, data, model, opts))
}

// prepare makes a problem whose thresholds a test may still change.
func prepare(t *testing.T, data *align.Dataset, model *demography.Model, opts Options) *problem {
	t.Helper()
	opts.Seed = 1
	p, err := newProblem(data, model, opts)
	if err == nil {
		t.Cleanup(p.close)
		err = p.validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func finish(t *testing.T, p *problem) *Result {
	t.Helper()
	r, err := p.run(t.Context())
	if err == nil {
		_, err = json.Marshal(r) // refuses NaN and infinities
	}
	if err != nil {
		t.Fatal(err)
	}
	if !r.Converged() {
		t.Fatalf("not converged: %s, %+v", r.Stop, r.Unfinished)
	}
	return r
}

func states(count int) likelihood.Options { return likelihood.Options{States: count} }

func fixed(values map[string]float64) (parameters []Parameter) {
	for name, value := range values {
		parameters = append(parameters, Parameter{Parameter: demography.Parameter{Name: name}, Value: value, Fixed: true})
	}
	return parameters
}

func bounded(name string, low, high float64) []Parameter {
	return []Parameter{{Parameter: demography.Parameter{Name: name}, Bound: &search.Bound{Low: low, High: high}}}
}

var knownRecombination = fixed(map[string]float64{"recomb_rate": 0.4})

// errorsFrom is how many of an estimate's standard errors it lies from a value. An interval that reaches 0 has none, and passes no test.
func errorsFrom(e *Estimate, value float64) float64 {
	if !(e.Interval.Low > 0) {
		return math.Inf(1)
	}
	return math.Abs(math.Log(e.Value/value)) / (math.Log(e.Interval.High/e.Interval.Low) / (2 * 1.96))
}

func TestTheCorrectionRemovesTheBias(t *testing.T) {
	result := run(t, testdataset.Spec{History: isolation, Blocks: 200, Masked: true}.Simulate(t), demography.Isolation(), Options{})
	if mle := result.Estimate("recomb_rate").MLE; mle > 0.36 || mle < 0.29 {
		t.Errorf("the MLE of recomb_rate is %v, want about 18%% under 0.4", mle)
	}
	for i, name := range demography.Isolation().Names() {
		if e := result.Estimate(name); errorsFrom(e, isolationTruth[i]) > 3.5 || e.Interval.High > 1.2*e.Interval.Low || e.Correction != FullyCorrected {
			t.Errorf("%s is %v (%v to %v, %s), want %v", name, e.Value, e.Interval.Low, e.Interval.High, e.Correction, isolationTruth[i])
		}
	}
}

func TestTheWaysToAnIntervalAgree(t *testing.T) {
	width := func(i Interval) float64 { return math.Log(i.High / i.Low) }
	data := testdataset.Spec{History: isolation, Blocks: 40}.Simulate(t)
	model := demography.Isolation()
	sandwich := run(t, data, model, Options{Uncorrected: true, Grid: states(12), Profile: []string{"split_time", "recomb_rate"}})
	resampled := run(t, data, model, Options{Uncorrected: true, Grid: states(12), Bootstrap: 80})
	quarter := testdataset.Spec{History: isolation, Blocks: 10}.Simulate(t)
	simulated := run(t, quarter, model, Options{Uncorrected: true, Grid: states(12)})
	if methods := []Method{sandwich.Intervals.Method, resampled.Intervals.Method, simulated.Intervals.Method}; !slices.Equal(
		methods, []Method{Sandwich, Bootstrap, ParametricBootstrap}) {
		t.Errorf("the methods were %v", methods)
	}
	for _, name := range []string{"split_time", "recomb_rate"} {
		e := sandwich.Estimate(name)
		if e.Value != e.MLE {
			t.Errorf("%s was moved from %v to %v without a correction", name, e.MLE, e.Value)
		}
		for method, got := range map[string]float64{
			"profile": width(e.Profile.Interval), "bootstrap": width(*resampled.Estimate(name).Interval),
			"half the parametric bootstrap of a quarter": width(*simulated.Estimate(name).Interval) / 2,
		} {
			if ratio := got / width(*e.Interval); ratio < 0.65 || ratio > 1.5 {
				t.Errorf("%s: the %s is %.2f times as wide as the sandwich", name, method, ratio)
			}
		}
	}
	_, err := Run(t.Context(), quarter, model, Options{Bootstrap: 80})
	testenv.WantError(t, err, "needs 20 regions")
}

func TestOnlyBoundsFromTheDataWiden(t *testing.T) {
	// The default box for recomb_rate ends at 0.001.
	const rate = 2e-5
	data := testdataset.Spec{History: demography.Isolation().Build([]float64{1e-3, 1000, rate}), Blocks: 30}.Simulate(t)
	opts := Options{Uncorrected: true, Grid: states(16)}
	r := run(t, data, demography.Isolation(), opts)
	if e := r.Estimate("recomb_rate"); e.MLE > 10*rate || e.Bounds[0] >= 1e-3 || !slices.Contains(r.Thresholds, standard.leastGain) {
		t.Errorf("recomb_rate is %v within %v, want about %v", e.MLE, e.Bounds, rate)
	}
	opts.Parameters = bounded("recomb_rate", 0.001, 1)
	if e := run(t, data, demography.Isolation(), opts).Estimate("recomb_rate"); e.MLE != 1e-3 || !e.AtBound {
		t.Errorf("recomb_rate is %v, want the user's bound", e.MLE)
	}
}

func TestMigrationStaysSlowEnoughToSimulate(t *testing.T) {
	// One population from the present on, which the model can reach only by endless migration.
	one := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{500}}}}
	data := testdataset.Spec{History: one, Blocks: 5}.Simulate(t)
	known := fixed(map[string]float64{"isolation_period": 5e-5, "migration_period": 1, "coal_rate": 1000, "recomb_rate": 0.4})
	result := run(t, data, demography.IIM(), Options{Grid: states(16), Replicas: 4, Parameters: known})
	if !result.Estimate("migration_rate").AtBound || result.Replicas == 0 {
		t.Errorf("migration_rate is %+v after %d replicas", result.Estimate("migration_rate"), result.Replicas)
	}
}

func TestAParameterOnABoundGetsAOneSidedInterval(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 25}.Simulate(t)
	result := run(t, data, demography.Isolation(), Options{Parameters: bounded("split_time", 0.00105, 0.01)})
	e := result.Estimate("split_time")
	if !e.AtBound || e.Value != 0.00105 || e.Interval.Low != 0.00105 || !e.Interval.OpenBelow || e.Interval.OpenAbove || e.Interval.High > 0.0012 || e.Correction != NotCorrected {
		t.Errorf("got %+v with %+v", e, e.Interval)
	}
}

func TestSwappingLabelsChangesNothing(t *testing.T) {
	history := demography.Epochs(1).Build([]float64{1e-3, 3e-3, 0.4, 1800, 700, 1200, 300})
	data := testdataset.Spec{History: history, Blocks: 8, Pairs: allPairs}.Simulate(t)
	opts := Options{Uncorrected: true, Grid: states(16), Replicas: 4}
	first := run(t, data, demography.Epochs(1), opts)
	for i := range data.Tracks {
		track := &data.Tracks[i]
		track.Populations = [2]int{1 - track.Populations[0], 1 - track.Populations[1]}
		for j := range track.Blocks {
			track.Blocks[j].Populations = track.Populations
		}
	}
	slices.Reverse(data.Tracks)
	if second := run(t, data, demography.Epochs(1), opts); first.LogLikelihood != second.LogLikelihood {
		t.Errorf("the log-likelihood went from %v to %v", first.LogLikelihood, second.LogLikelihood)
	}
}
