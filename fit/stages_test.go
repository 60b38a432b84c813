package fit

import (
	"context"
	"math"
	"reflect"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/search"
)

// Another processor gives scores that differ in their last digits.
func TestTheCorrectionIgnoresTheLastDigits(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 5}.Simulate(t)
	opts := Options{Replicas: 8, Grid: states(12)}
	here := run(t, data, demography.Isolation(), opts)
	opts.Remember = func(objective search.Objective) search.Objective {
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
	there := run(t, data, demography.Isolation(), opts)
	for _, e := range here.Estimates {
		if other := there.Estimate(e.Name).Value; other == e.Value || math.Abs(other/e.Value-1) > 1e-6 {
			t.Errorf("%s is %v and %v, which should differ only in the last digits", e.Name, e.Value, other)
		}
	}
	if !reflect.DeepEqual(here.Check, there.Check) {
		t.Errorf("the model check gives p = %v and %v", here.Check.P, there.Check.P)
	}
}
