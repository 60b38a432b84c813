package fit_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

var (
	isolationTruth = []float64{1e-3, 1000, 0.4}
	isolation      = demography.Isolation().Build(isolationTruth)
	allPairs       = [][2]int{{0, 0}, {0, 1}, {1, 1}}
)

// newJob takes the flags of the verb fit, and runs in this process.
func newJob(t *testing.T, data *align.Dataset, flags string) fit.Job {
	t.Helper()
	settings := config.Default()
	if err := errors.Join(settings.Flags().Parse(strings.Fields(flags)), settings.Validate()); err != nil {
		t.Fatal(err)
	}
	model, parameters, err := settings.LoadModel()
	if err != nil {
		t.Fatal(err)
	}
	return fit.Job{
		Settings: settings, Model: model, Parameters: parameters, Data: data,
		Backend: func(blocks []align.Block, options likelihood.Options) (likelihood.Evaluator, error) {
			return likelihood.NewLocal(blocks, options, 0)
		},
		Replicas: func(layout *replica.Layout, query likelihood.Query, options likelihood.Options) (replica.Scorer, error) {
			return replica.NewLocal(layout, query, options, 0)
		},
	}
}

func run(t *testing.T, data *align.Dataset, flags string) *fit.Result {
	t.Helper()
	result, err := newJob(t, data, flags).Run(t.Context())
	if err == nil {
		_, err = result.JSON() // refuses NaN and infinities
	}
	if err != nil {
		t.Fatal(err)
	}
	if !result.Converged {
		t.Fatalf("not converged: %s %v", result.Stop, result.Notes)
	}
	return result
}

// errorsFrom is how many of an estimate's standard errors it lies from a value.
func errorsFrom(e *fit.Estimate, value float64) float64 {
	return math.Abs(math.Log(e.Estimate/value)) / (math.Log(e.High/e.Low) / (2 * 1.96))
}

func TestTheCorrectionRemovesTheBias(t *testing.T) {
	result := run(t, testdataset.Spec{History: isolation, Blocks: 200, Masked: true}.Simulate(t), "--model isolation")
	if mle := result.Parameters["recomb_rate"].MLE; mle > 0.36 || mle < 0.29 {
		t.Errorf("the MLE of recomb_rate is %v, want about 18%% under 0.4", mle)
	}
	for i, name := range demography.Isolation().Names() {
		if e := result.Parameters[name]; errorsFrom(e, isolationTruth[i]) > 3.5 || e.High > 1.2*e.Low || e.Correction != fit.FullyCorrected {
			t.Errorf("%s is %v (%v to %v, %s), want %v", name, e.Estimate, e.Low, e.High, e.Correction, isolationTruth[i])
		}
	}
}

func TestTheWaysToAnIntervalAgree(t *testing.T) {
	width := func(i fit.Interval) float64 { return math.Log(i.High / i.Low) }
	data := testdataset.Spec{History: isolation, Blocks: 40}.Simulate(t)
	const flags = "--model isolation --correct=false --states 12 "
	sandwich, resampled := run(t, data, flags+"--profile split_time,recomb_rate"), run(t, data, flags+"--bootstrap 80")
	quarter := testdataset.Spec{History: isolation, Blocks: 10}.Simulate(t)
	simulated := run(t, quarter, flags)
	if methods := []fit.Method{sandwich.Intervals.Method, resampled.Intervals.Method, simulated.Intervals.Method}; !slices.Equal(
		methods, []fit.Method{fit.Sandwich, fit.Bootstrap, fit.ParametricBootstrap}) {
		t.Errorf("the methods were %v", methods)
	}
	for _, name := range []string{"split_time", "recomb_rate"} {
		e := sandwich.Parameters[name]
		if e.Estimate != e.MLE {
			t.Errorf("%s was moved from %v to %v without a correction", name, e.MLE, e.Estimate)
		}
		for method, got := range map[string]float64{
			"profile": width(e.Profile.Interval), "bootstrap": width(*resampled.Parameters[name].Interval),
			"half the parametric bootstrap of a quarter": width(*simulated.Parameters[name].Interval) / 2,
		} {
			if ratio := got / width(*e.Interval); ratio < 0.65 || ratio > 1.5 {
				t.Errorf("%s: the %s is %.2f times as wide as the sandwich", name, method, ratio)
			}
		}
	}
	_, err := newJob(t, quarter, flags+"--bootstrap 80").Run(t.Context())
	testenv.WantError(t, err, "needs 20 regions")
}

func TestOnlyBoundsFromTheDataWiden(t *testing.T) {
	// The default box for recomb_rate ends at 0.001.
	const rate = 2e-5
	data := testdataset.Spec{History: demography.Isolation().Build([]float64{1e-3, 1000, rate}), Blocks: 30}.Simulate(t)
	const flags = "--model isolation --correct=false --states 16 "
	if e := run(t, data, flags).Parameters["recomb_rate"]; e.MLE > 10*rate || e.Bounds[0] >= 1e-3 {
		t.Errorf("recomb_rate is %v within %v, want about %v", e.MLE, e.Bounds, rate)
	}
	if e := run(t, data, flags+"--bounds recomb_rate=0.001:1").Parameters["recomb_rate"]; e.MLE != 1e-3 || !e.AtBound {
		t.Errorf("recomb_rate is %v, want the user's bound", e.MLE)
	}
}

func TestMigrationStaysSlowEnoughToSimulate(t *testing.T) {
	// One population from the present on, which the model can reach only by endless migration.
	one := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{500}}}}
	data := testdataset.Spec{History: one, Blocks: 5}.Simulate(t)
	const flags = "--model iim --states 16 --replicas 4 --fix isolation_period=5e-5,migration_period=1,coal_rate=1000,recomb_rate=0.4"
	if result := run(t, data, flags); !result.Parameters["migration_rate"].AtBound || result.Replicas == 0 {
		t.Errorf("migration_rate is %+v after %d replicas", result.Parameters["migration_rate"], result.Replicas)
	}
}

func TestAParameterOnABoundGetsAOneSidedInterval(t *testing.T) {
	result := run(t, testdataset.Spec{History: isolation, Blocks: 25}.Simulate(t), "--model isolation --bounds split_time=0.00105:0.01")
	e := result.Parameters["split_time"]
	if !e.AtBound || e.Estimate != 0.00105 || e.Low != 0.00105 || !e.OpenBelow || e.OpenAbove || e.High > 0.0012 || e.Correction != fit.NotCorrected {
		t.Errorf("got %+v with %+v", e, e.Interval)
	}
	if notes := strings.Join(result.Notes, " "); !strings.Contains(notes, "On a bound") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestUninformedParametersAreRefused(t *testing.T) {
	between := testdataset.Spec{History: isolation, Blocks: 1}.Simulate(t)
	within := testdataset.Spec{History: isolation, Blocks: 1, Pairs: allPairs[:1]}.Simulate(t)
	for _, c := range []struct {
		data        *align.Dataset
		flags, want string
	}{
		{between, "--model epochs:1", "cannot inform coal_rate_1; add a pair of the kind 11 or 22"},
		{within, "--model isolation", "cannot inform split_time; add a pair of the kind 12"},
		{between, "--model epochs:1 --fix migration_period=0,coal_rate_1=1000", "no pair can inform migration_rate_1"},
		{between, "--model isolation --fix recomb_rate=0.4 --profile recomb_rate", "recomb_rate is fixed"},
	} {
		_, err := newJob(t, c.data, c.flags).Run(t.Context())
		testenv.WantError(t, err, c.want)
	}
}

func TestSwappingLabelsChangesNothing(t *testing.T) {
	history := demography.Epochs(1).Build([]float64{1e-3, 3e-3, 0.4, 1800, 700, 1200, 300})
	data := testdataset.Spec{History: history, Blocks: 8, Pairs: allPairs}.Simulate(t)
	const flags = "--model epochs:1 --correct=false --states 16 --replicas 4"
	first := run(t, data, flags)
	for i := range data.Tracks {
		track := &data.Tracks[i]
		track.Populations = [2]int{1 - track.Populations[0], 1 - track.Populations[1]}
		for j := range track.Blocks {
			track.Blocks[j].Populations = track.Populations
		}
	}
	slices.Reverse(data.Tracks)
	if second := run(t, data, flags); first.LogLikelihood != second.LogLikelihood {
		t.Errorf("the log-likelihood went from %v to %v", first.LogLikelihood, second.LogLikelihood)
	}
}
