package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestMixingDoesNotStandInForTheAncestorOfACleanSplit(t *testing.T) {
	passedOver := 0
	for seed := range uint64(3) {
		data := testdataset.Spec{History: isolation, Blocks: 10, Seed: seed}.Simulate(t)
		r := run(t, data, demography.IIM(), Options{Genome: ideal, Grid: states(16), Replicas: 8})
		if rate := r.Estimate("coal_rate").Value; math.Abs(rate/1000-1) > 0.1 {
			t.Errorf("seed %d: coal_rate is %g", seed, rate)
		}
		// Any two periods with the right sum are true.
		for _, name := range []string{"isolation_period", "migration_period", "migration_rate"} {
			if i := r.Estimate(name).Interval; i.Low != 0 {
				t.Errorf("seed %d: %s has %+v", seed, name, *i)
			}
		}
		if len(r.Optima) > 0 && r.Optima[0].Behind < 0 {
			passedOver++
			if mixed := r.Optima[0].Parameters["coal_rate"]; r.Estimate("coal_rate").Interval.High < 0.9*mixed {
				t.Errorf("seed %d: the interval lacks the mixed fit's %g", seed, mixed)
			}
		}
	}
	if passedOver == 0 {
		t.Error("no mixed fit was ahead, so this shows nothing")
	}
}

func TestRealMixingIsKept(t *testing.T) {
	history := demography.IIM().Build([]float64{5e-4, 1e-2, 2000, 0.4, 300})
	data := testdataset.Spec{History: history, Blocks: 2, Pairs: [][2]int{{0, 0}, {0, 1}, {1, 1}}}.Simulate(t)
	r := run(t, data, demography.IIM(), Options{Genome: ideal, Grid: states(16), Replicas: 8})
	if e := r.Estimate("migration_rate"); !isMixed(r.History) || e.Interval.Low < 200 || e.Interval.High > 450 {
		t.Errorf("migration_rate is %g, with %+v", e.Value, *e.Interval)
	}
}

// The threshold is raised, so that these data meet it as a whole genome does.
func TestTheLikelihoodsOwnErrorRulesOutNoGeneFlow(t *testing.T) {
	const ownError = 20
	data := testdataset.Spec{History: isolation, Blocks: 20}.Simulate(t)
	held := map[string]float64{"isolation_period": 2e-4, "migration_period": 8e-4}
	opts := Options{Genome: ideal, Grid: states(16), Uncorrected: true, Parameters: fixed(held)}
	p := testenv.Must(newProblem(data, demography.IIM(), opts))
	defer p.close()
	p.thresholds.flowGain.Value = ownError / float64(data.Counts().Different)
	r := testenv.Must(p.run(t.Context()))

	most := r.Estimate("migration_rate").Interval.High
	held["migration_rate"] = most
	opts.Parameters = fixed(held)
	atMost := testenv.Must(Maximize(t.Context(), data, demography.IIM(), opts))
	if drop := r.LogLikelihood - atMost.LogLikelihood; math.Abs(drop/ownError-1) > 0.3 {
		t.Errorf("the interval ends at %g, where the log-likelihood is %g lower", most, drop)
	}
	if !slices.Contains(r.Thresholds, p.thresholds.flowGain) {
		t.Errorf("only %v are listed as applied", r.Thresholds)
	}
}
