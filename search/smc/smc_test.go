package smc_test

import (
	"context"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/smc"
)

func guessAt(deviation float64, centre ...float64) smc.Guess {
	variances := slices.Repeat([]float64{deviation * deviation}, len(centre))
	return smc.Guess{Centre: centre, Covariance: mat.NewDiagDense(len(centre), variances)}
}

func logNormal(x, mean, deviation float64) float64 {
	return distuv.Normal{Mu: mean, Sigma: deviation}.LogProb(x)
}

func sample(t *testing.T, objective search.Objective, draws int, seed uint64, guesses ...smc.Guess) ([][]float64, float64, int) {
	t.Helper()
	sampler, err := smc.New(guesses[0], guesses[1:], draws, seed)
	if err != nil {
		t.Fatal(err)
	}
	result, err := search.Maximize(context.Background(), sampler, objective, search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	points, size := sampler.Draws()
	if len(points) != draws {
		t.Fatalf("%d draws, want %d", len(points), draws)
	}
	return points, size, result.Evaluations
}

// target has a known distribution: each of its probes is uniform under it.
type target struct {
	logDensity func([]float64) float64
	// guesses holds the start, and then any peaks.
	guesses []smc.Guess
	probes  func([]float64) []float64
}

func bend(x float64) float64 { return 0.2 + 2.4*(x-0.5)*(x-0.5) }

var targets = map[string]target{
	"a poor guess": {
		func(x []float64) float64 { return logNormal(x[0], 0.3, 0.01) + logNormal(x[1]-x[0], 0.2, 0.001) },
		[]smc.Guess{guessAt(0.01, 0.32, 0.5)},
		func(x []float64) []float64 {
			return []float64{distuv.UnitNormal.CDF((x[0] - 0.3) / 0.01), distuv.UnitNormal.CDF((x[1] - x[0] - 0.2) / 0.001)}
		},
	},
	"a bent ridge and a flat coordinate": {
		func(x []float64) float64 { return logNormal(x[1], bend(x[0]), 0.005) },
		[]smc.Guess{guessAt(0.4, 0.5, 0.5, 0.5), guessAt(0.01, 0.5, 0.2, 0.9)},
		func(x []float64) []float64 {
			return []float64{x[0], distuv.UnitNormal.CDF((x[1] - bend(x[0])) / 0.005), x[2]}
		},
	},
	"two peaks of unlike width and mass": {
		func(x []float64) float64 {
			narrow := logNormal(x[0], 0.2, 0.002) + logNormal(x[1], 0.8, 0.002)
			wide := logNormal(x[0], 0.7, 0.02) + logNormal(x[1], 0.3, 0.02)
			return max(math.Log(0.25)+narrow, math.Log(0.75)+wide)
		},
		[]smc.Guess{guessAt(0.4, 0.5, 0.5), guessAt(0.004, 0.2, 0.8), guessAt(0.01, 0.7, 0.3)},
		func(x []float64) []float64 {
			return []float64{0.25*distuv.UnitNormal.CDF((x[0]-0.2)/0.002) + 0.75*distuv.UnitNormal.CDF((x[0]-0.7)/0.02)}
		},
	},
	"a peak on a wall": {
		func(x []float64) float64 { return -50 * x[0] },
		[]smc.Guess{guessAt(0.1, 0)},
		func(x []float64) []float64 { return []float64{-math.Expm1(-50 * x[0])} },
	},
	"thirty dimensions": {
		func(x []float64) (sum float64) {
			for k, value := range x {
				sum += logNormal(value, 0.5, 0.008+0.0002*float64(k))
			}
			return sum
		},
		[]smc.Guess{guessAt(0.01, slices.Repeat([]float64{0.502}, 30)...)},
		func(x []float64) []float64 {
			return []float64{distuv.UnitNormal.CDF((x[0] - 0.5) / 0.008), distuv.UnitNormal.CDF((x[29] - 0.5) / 0.0138)}
		},
	},
}

// distanceFromUniform is Kolmogorov's.
func distanceFromUniform(values []float64) (distance float64) {
	for i, value := range slices.Sorted(slices.Values(values)) {
		distance = max(distance, math.Abs(value-(float64(i)+0.5)/float64(len(values))))
	}
	return distance
}

func TestDrawsFollowKnownDistributions(t *testing.T) {
	const draws = 1000
	for name, target := range targets {
		for seed := range uint64(3) {
			points, size, evaluations := sample(t, search.Pointwise(target.logDensity), draws, seed, target.guesses...)
			if size < draws/2 {
				t.Errorf("%s, seed %d: the effective size is %.0f", name, seed, size)
			}
			for k := range target.probes(points[0]) {
				var values []float64
				for _, point := range points {
					values = append(values, target.probes(point)[k])
				}
				scaled := distanceFromUniform(values) * math.Sqrt(size)
				t.Logf("%s, seed %d: %d evaluations, effective size %.0f, distance %.2f", name, seed, evaluations, size, scaled)
				if scaled > 1.95 { // once in a thousand
					t.Errorf("%s, seed %d: probe %d is not uniform", name, seed, k)
				}
			}
		}
	}
}

func TestTheEffectiveSizeGivesTheErrorOfAMean(t *testing.T) {
	ridge := targets["a bent ridge and a flat coordinate"]
	var errors []float64
	for seed := range uint64(16) {
		points, size, _ := sample(t, search.Pointwise(ridge.logDensity), 500, seed, ridge.guesses...)
		mean := 0.0
		for _, point := range points {
			mean += point[0] / float64(len(points))
		}
		errors = append(errors, (mean-0.5)*math.Sqrt(12*size))
	}
	if spread := math.Sqrt(stat.MomentAbout(2, errors, 0, nil)); spread < 0.5 || spread > 1.5 {
		t.Errorf("the means are off by %.2f of their stated errors", spread)
	}
}

func TestATargetThatCannotBeSampledHasASmallEffectiveSize(t *testing.T) {
	needles := func(x []float64) float64 { return 1e4 * math.Sin(1e9*x[0]) * math.Sin(1e9*x[1]) }
	if _, size, _ := sample(t, search.Pointwise(needles), 1000, 1, guessAt(0.1, 0.5, 0.5)); size > 100 {
		t.Errorf("the effective size is %.0f", size)
	}
}

func TestDrawsAvoidWhatIsInfeasibleAndRepeatWithTheirSeed(t *testing.T) {
	ordered := func(_ context.Context, batch search.Batch) (scores []search.Score, err error) {
		for _, point := range batch.Points {
			scores = append(scores, search.Score{Feasible: point[0] < point[1]})
		}
		return scores, nil
	}
	for _, draws := range []int{1, 7, 401} {
		points, _, _ := sample(t, ordered, draws, 5, guessAt(0.2, 0.5, 0.5))
		again, _, _ := sample(t, ordered, draws, 5, guessAt(0.2, 0.5, 0.5))
		if !reflect.DeepEqual(points, again) {
			t.Errorf("%d draws differ under one seed", draws)
		}
		if slices.ContainsFunc(points, func(point []float64) bool { return point[0] >= point[1] }) {
			t.Errorf("one of %d draws is infeasible", draws)
		}
	}
}
