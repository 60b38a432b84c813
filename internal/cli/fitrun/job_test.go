package fitrun_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search"
)

var isolation = demography.Isolation().Build([]float64{1e-3, 1000, 0.4})

// newJob takes the flags of the verb fit, and runs in this process.
func newJob(t *testing.T, data *align.Dataset, flags string) (fitrun.Job, *config.Run) {
	t.Helper()
	settings := config.Default()
	if err := errors.Join(settings.Flags().Parse(strings.Fields(flags)), settings.Validate()); err != nil {
		t.Fatal(err)
	}
	model, parameters, err := settings.LoadModel()
	if err != nil {
		t.Fatal(err)
	}
	return fitrun.Job{Data: data, Model: model, Options: fitrun.Options(settings, parameters)}, settings
}

func TestRefusalsNameTheFlags(t *testing.T) {
	between := testdataset.Spec{History: isolation, Blocks: 1}.Simulate(t)
	within := testdataset.Spec{History: isolation, Blocks: 1, Pairs: [][2]int{{0, 0}}}.Simulate(t)
	for _, c := range []struct {
		data        *align.Dataset
		flags, want string
	}{
		{between, "--model epochs:1", "cannot inform coal_rate_1; add a pair within the first population or within the second population with --pop"},
		{within, "--model isolation", "cannot inform split_time; add a pair between the first population and the second"},
		{between, "--model epochs:1 --fix migration_period=0,coal_rate_1=1000", "no pair can inform migration_rate_1"},
		{between, "--model isolation --fix recomb_rate=0.4 --profile recomb_rate", "--profile: recomb_rate is fixed"},
		{between, "--model isolation --bootstrap 80", "--bootstrap: it needs 20 regions"},
		{between, "--model isolation --fix split_time=0.001,coal_rate=1000,recomb_rate=0.4", "use loglik"},
	} {
		job, _ := newJob(t, c.data, c.flags)
		_, err := job.Run(t.Context())
		testenv.WantError(t, err, c.want)
	}
}

// stopAt runs a job until a stage begins, and then interrupts it or makes its objectives fail.
func stopAt(t *testing.T, data *align.Dataset, flags, stage string, how search.Stop) *result.Result {
	t.Helper()
	job, settings := newJob(t, data, flags)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reached := false
	job.Observe = func(round fit.Round) {
		reached = reached || round.Stage == stage
		if reached && how == search.Interrupted {
			cancel()
		}
	}
	job.Remember = func(objective search.Objective) search.Objective {
		return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
			if reached && how == search.Failed {
				return nil, errors.New("the workers are gone")
			}
			return objective(ctx, batch)
		}
	}
	found, err := job.Run(ctx)
	if err != nil {
		t.Fatalf("%s in %s: %v", how, stage, err)
	}
	return result.New(found, job.Model, data, audit.New(data).Digest(), settings)
}

func TestALateStopKeepsTheFinishedStages(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 2, Sites: 100_000}.Simulate(t)
	const flags = "--model isolation --replicas 8 --profile coal_rate"
	whole := stopAt(t, data, flags, "no stage", search.Interrupted)
	stages := []string{"curvature", "grid check", "replicas", "intervals", "model check", "profile"}
	for i, stage := range stages {
		finished := func(other string) bool { return slices.Index(stages, other) < i }
		want := *whole.Parameters["split_time"]
		if !finished("replicas") {
			want.Estimate = want.MLE
		}
		if !finished("intervals") {
			want.Interval = nil
		}
		for _, how := range []search.Stop{search.Interrupted, search.Failed} {
			if stage == "model check" && how == search.Failed { // it scores nothing
				continue
			}
			r := stopAt(t, data, flags, stage, how)
			unfinished := result.Unfinished{Stage: stage, SearchStop: "converged"}
			if !r.CutShort() || r.Converged || r.Stop != how.String() || *r.Unfinished != unfinished {
				t.Errorf("%s in %s is recorded as %s in %+v", how, stage, r.Stop, r.Unfinished)
			}
			got := r.Parameters["split_time"]
			if got.MLE != want.MLE || got.Estimate != want.Estimate || !reflect.DeepEqual(got.Interval, want.Interval) {
				t.Errorf("%s in %s leaves %+v, want %+v", how, stage, got, want)
			}
			if (r.Check != nil) != finished("model check") || (r.Intervals != nil) != finished("intervals") {
				t.Errorf("%s in %s leaves the check %v and the intervals %v", how, stage, r.Check, r.Intervals)
			}
			if told := strings.Contains(strings.Join(r.Notes, ""), "the workers are gone"); told != (how == search.Failed) {
				t.Errorf("%s in %s has the notes %q", how, stage, r.Notes)
			}
			if _, err := report.OfFit(r); err != nil {
				t.Errorf("%s in %s: %v", how, stage, err)
			}
		}
	}
}

func TestTheNotesAndTheRecordOfThresholds(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 5}.Simulate(t)
	r := stopAt(t, data, "--model isolation --replicas 8 --states 12 --bounds split_time=0.0012:0.01", "no stage", search.Interrupted)
	text, err := result.JSON(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"On a bound", `"thresholds_applied"`, `"name": "least_regions"`, `"basis": "statistical"`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("result.json lacks %s", want)
		}
	}
}
