package fit_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/search"
)

// stopAt runs a job until a stage begins, and then interrupts it or makes its objectives fail.
func stopAt(t *testing.T, job fit.Job, stage string, how search.Stop) *fit.Result {
	t.Helper()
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
	result, err := job.Run(ctx)
	if err != nil {
		t.Fatalf("%s in %s: %v", how, stage, err)
	}
	return result
}

func TestALateStopKeepsTheFinishedStages(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 2, Sites: 100_000}.Simulate(t)
	const flags = "--model isolation --replicas 8 --profile coal_rate"
	whole := run(t, data, flags)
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
			r := stopAt(t, newJob(t, data, flags), stage, how)
			unfinished := fit.Unfinished{Stage: stage, SearchStop: "converged"}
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

// Another processor gives scores that differ in their last digits.
func TestTheCorrectionIgnoresTheLastDigits(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 5}.Simulate(t)
	const flags = "--model isolation --replicas 8 --states 12"
	here := run(t, data, flags)
	job := newJob(t, data, flags)
	job.Remember = func(objective search.Objective) search.Objective {
		return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
			scores, err := objective(ctx, batch)
			for _, score := range scores {
				if len(score.Slopes) > 0 {
					score.Slopes[0][0] += 1e-4
				}
			}
			return scores, err
		}
	}
	there, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, e := range here.Parameters {
		if other := there.Parameters[name].Estimate; other == e.Estimate || math.Abs(other/e.Estimate-1) > 1e-6 {
			t.Errorf("%s is %v and %v, which should differ only in the last digits", name, e.Estimate, other)
		}
	}
	if !reflect.DeepEqual(here.Check, there.Check) {
		t.Errorf("the model check gives p = %v and %v", here.Check.P, there.Check.P)
	}
}
