package aml_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coalswarm/coalswarm/aml"
)

// thinnedEstimate observes one parameter twice, each time with the given deviation.
func thinnedEstimate(t *testing.T, deviation float64, bootstrap int) *aml.Result {
	t.Helper()
	const factor = 16
	withNoise := func(deviation float64) aml.SimulatorFunc {
		return func(_ context.Context, values []float64, seed uint64, summaries []float64) error {
			random := rand.New(rand.NewPCG(seed, 0))
			for j := range summaries {
				summaries[j] = values[0] + deviation*random.NormFloat64()
			}
			return nil
		}
	}
	problem := linearProblem(1, 1-deviation/2, 1+deviation/2)
	thinned := aml.Thinned{Runner: local(withNoise(deviation*math.Sqrt(factor)), problem), Factor: factor}
	return estimate(t, withNoise(deviation), problem, aml.Options{Seed: 1, Bootstrap: bootstrap, Thinned: thinned})
}

func TestThinnedSimulationsGiveTheErrorsOfWholeOnes(t *testing.T) {
	const deviation = 0.05
	result := thinnedEstimate(t, deviation, 200)
	if result.Thinning != 16 || result.Target != aml.QuasiLikelihood || len(result.Warnings) > 0 {
		t.Fatalf("thinning %d, target %q, warnings %q", result.Thinning, result.Target, result.Warnings)
	}
	e, p, want := result.Estimates[0], result.Predictions[0], deviation/math.Sqrt2
	near(t, "the estimate", e.Value, 1, want/4)
	near(t, "its standard error", e.StandardError, want, want/10)
	near(t, "its interval's width", e.High-e.Low, 3.92*want, 0.8*want)
	near(t, "the width of a prediction", p.High-p.Low, 3.92*deviation, 0.5*deviation)
}

func TestWholeSimulationsTakeOverWhereThinnedOnesSayTooLittle(t *testing.T) {
	result := thinnedEstimate(t, 2, 0)
	if result.Thinning != 0 || result.Target != aml.SummaryLikelihood {
		t.Errorf("thinning %d, target %q", result.Thinning, result.Target)
	}
	near(t, "the estimate", result.Estimates[0].Value, 1, 0.3)
}
