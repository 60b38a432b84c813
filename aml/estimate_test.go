package aml_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/search"
)

func local(simulator aml.SimulatorFunc, problem aml.Problem) aml.Local {
	return aml.Local{Simulator: simulator, Summaries: len(problem.Summaries)}
}

func estimate(t *testing.T, simulator aml.SimulatorFunc, problem aml.Problem, options aml.Options) *aml.Result {
	t.Helper()
	result, err := aml.Estimate(t.Context(), local(simulator, problem), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g within %.2g", name, got, want, tolerance)
	}
}

func wantWarning(t *testing.T, result *aml.Result, phrase string) {
	t.Helper()
	if !strings.Contains(strings.Join(result.Warnings, "\n"), phrase) {
		t.Errorf("no warning has %q: %q", phrase, result.Warnings)
	}
}

// linearProblem has parameters from -5 to 5.
func linearProblem(parameters int, observed ...float64) (problem aml.Problem) {
	for i := range parameters {
		problem.Parameters = append(problem.Parameters, aml.Parameter{Name: fmt.Sprint("x", i), Bound: search.Bound{Low: -5, High: 5}})
	}
	for j, value := range observed {
		problem.Summaries = append(problem.Summaries, aml.Summary{Name: fmt.Sprint("s", j), Observed: value})
	}
	return problem
}

// noisy adds normal noise of deviation 0.1 to each summary's mean.
func noisy(mean func(x []float64, j int) float64) aml.SimulatorFunc {
	return func(_ context.Context, values []float64, seed uint64, summaries []float64) error {
		random := rand.New(rand.NewPCG(seed, 0))
		for j := range summaries {
			summaries[j] = mean(values, j) + random.NormFloat64()/10
		}
		return nil
	}
}

var repeatedMeans = noisy(func(x []float64, j int) float64 { return x[j%len(x)] })

// The maxima are exact, from the law of S; the errors are those of their logarithms.
func TestFindsTheMaximumForTheta(t *testing.T) {
	for _, c := range []struct {
		method                         aml.Method
		sites, maximum, error, allowed float64
	}{
		{aml.Auto, 23, 6.843129, 0.39853, 0.08}, {aml.Auto, 3, 0.862031, 0.7, 0.12},
		{aml.Auto, 1, 0.284083, 1.07, 0.2}, {aml.Auto, 200, 60.581, 0.35, 0.12},
		{aml.KieferWolfowitz, 23, 6.843129, 0.39853, 0.18}, {aml.SPSA, 23, 6.843129, 0.39853, 0.18},
	} {
		name := fmt.Sprintf("%s at S = %g: ", c.method, c.sites)
		result := estimate(t, segregatingSites, thetaProblem(c.sites), aml.Options{Method: c.method, Seed: 1})
		near(t, name+"the error", math.Log(result.Estimates[0].Value/c.maximum)/c.error, 0, c.allowed)
		near(t, name+"the standard error", result.Estimates[0].StandardError, c.error, 0.25*c.error)
		if !result.Converged || result.Target != aml.SummaryLikelihood || result.Simulations > result.Options.Simulations {
			t.Errorf("%sconverged %t on the %s after %d simulations", name, result.Converged, result.Target, result.Simulations)
		}
		if c.sites == 23 {
			near(t, name+"the log-likelihood", result.LogLikelihood, -3.1378, 0.15)
		}
	}
}

// With independent normal summaries, the maximum is the mean of those of each parameter.
func TestManySummariesGiveLeastSquares(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{1, 3}, {2, 4}, {3, 6}, {2, 40}, {8, 8}} {
		p, d := size[0], size[1]
		observed, want := make([]float64, d), make([]float64, p)
		for j := range observed {
			observed[j] = float64(j%p) - 3 + random.NormFloat64()/10
			want[j%p] += observed[j] * float64(p) / float64(d)
		}
		result := estimate(t, repeatedMeans, linearProblem(p, observed...), aml.Options{Seed: 3})
		standardError := 0.1 * math.Sqrt(float64(p)/float64(d))
		for i, e := range result.Estimates {
			near(t, fmt.Sprint(size, " estimate"), e.Value, want[i], 0.2*standardError)
			near(t, fmt.Sprint(size, " standard error"), e.StandardError, standardError, 0.15*standardError)
		}
		if !result.Converged || len(result.Warnings) > 0 {
			t.Errorf("%v: converged %t with warnings %q", size, result.Converged, result.Warnings)
		}
	}
}

func TestBootstrapMatchesNormalTheory(t *testing.T) {
	result := estimate(t, repeatedMeans, linearProblem(1, 2), aml.Options{Bootstrap: 600, Seed: 1})
	near(t, "low", result.Estimates[0].Low, 2-0.196, 0.03)
	near(t, "high", result.Estimates[0].High, 2+0.196, 0.03)
	low, high, ok := result.Interval(func(x []float64) float64 { return math.Exp(x[0]) })
	near(t, "the low limit of exp", math.Log(low), result.Estimates[0].Low, 1e-9)
	near(t, "the high limit of exp", math.Log(high), result.Estimates[0].High, 1e-9)
	if _, _, negative := result.Interval(func(x []float64) float64 { return x[0] - 2 }); !ok || negative {
		t.Errorf("a positive function has an interval: %t; one that changes sign: %t", ok, negative)
	}
}

func TestAnEstimateOnABoundKeepsAnInterval(t *testing.T) {
	inside := func(ctx context.Context, values []float64, seed uint64, summaries []float64) error {
		if values[0] < 0.1 || values[0] > 100 {
			return fmt.Errorf("%g is out of bounds", values[0])
		}
		return segregatingSites(ctx, values, seed, summaries)
	}
	result := estimate(t, inside, thetaProblem(0), aml.Options{Bootstrap: 100, Seed: 1})
	if e := result.Estimates[0]; e.Value != 0.1 || !e.AtBound || e.Low != 0.1 || e.High < 0.3 {
		t.Errorf("S = 0 gives %+v", e)
	}
	wantWarning(t, result, "theta is at a bound")
}

func TestAMaximumFarBeyondABoundEndsOnIt(t *testing.T) {
	for _, sites := range []float64{800, 1500, 5000, 1e9} {
		for seed := range uint64(3) {
			result := estimate(t, segregatingSites, thetaProblem(sites), aml.Options{Seed: seed})
			if e := result.Estimates[0]; e.Value != 100 || !e.AtBound || len(result.Modes) > 1 {
				t.Errorf("S = %g, seed %d: the runs end at %+v", sites, seed, result.Modes)
			}
		}
	}
}

func TestAnInterruptedSearchKeepsItsBestPoint(t *testing.T) {
	problem := thetaProblem(23)
	interrupt := func(method aml.Method, phase string, after int) (*aml.Result, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		return aml.Estimate(ctx, local(segregatingSites, problem), problem, aml.Options{Method: method, Bootstrap: 40, Observe: func(p aml.Progress) {
			if p.Phase == phase && p.Done >= after {
				cancel()
			}
		}})
	}
	if _, err := interrupt(aml.Auto, "searching", 0); !errors.Is(err, context.Canceled) {
		t.Errorf("with nothing simulated: %v", err)
	}
	for _, c := range []struct {
		method aml.Method
		phase  string
		after  int
	}{{aml.Auto, "searching", 1000}, {aml.SPSA, "searching", 30_000}, {aml.Auto, "checking the fit", 0}, {aml.Auto, "bootstrap", 1}} {
		result, err := interrupt(c.method, c.phase, c.after)
		if err != nil {
			t.Fatal(err)
		}
		near(t, fmt.Sprint(c, " theta"), result.Estimates[0].Value, 6.84, 1.5)
		if !result.Interrupted || result.Converged || result.Bootstrap != nil || (result.FitP > 0) != (c.phase == "bootstrap") {
			t.Errorf("%v: %+v", c, result)
		}
	}
}

func TestSameBitsOnAnyNumberOfThreads(t *testing.T) {
	problem := linearProblem(2, 1, 2, 1.1)
	for _, method := range []aml.Method{aml.Auto, aml.KieferWolfowitz, aml.SPSA} {
		var results []*aml.Result
		for _, threads := range []int{1, 5} {
			runner := aml.Local{Simulator: repeatedMeans, Summaries: 3, Threads: threads}
			result, err := aml.Estimate(t.Context(), runner, problem, aml.Options{Method: method, Simulations: 30_000, Bootstrap: 40})
			if err != nil {
				t.Fatal(err)
			}
			results = append(results, result)
		}
		if !reflect.DeepEqual(results[0], results[1]) {
			t.Errorf("%s: %+v and then %+v", method, results[0].Estimates, results[1].Estimates)
		}
	}
}

func TestResumesFromACheckpoint(t *testing.T) {
	var recorded [][]float64
	run := func(kept int) (*aml.Result, int) {
		next, computed := 0, 0
		recorded = recorded[:kept]
		result := estimate(t, segregatingSites, thetaProblem(23), aml.Options{
			Bootstrap: 120,
			Recall: func(_ []byte, compute func() ([]float64, error)) ([]float64, error) {
				if next++; next <= len(recorded) {
					return slices.Clone(recorded[next-1]), nil
				}
				answer, err := compute()
				recorded, computed = append(recorded, slices.Clone(answer)), computed+1
				return answer, err
			},
		})
		return result, computed
	}
	want, all := run(0)
	for _, kept := range []int{all, all - 1, 3} {
		if got, computed := run(kept); !reflect.DeepEqual(got, want) || computed != all-kept {
			t.Errorf("with %d of %d answers kept, %d were computed and gave %+v", kept, all, computed, got.Estimates)
		}
	}
}

func TestAVastBudgetKeepsItsBatchesSmall(t *testing.T) {
	const budget = 400_000
	done, largest := 0, 0
	result := estimate(t, repeatedMeans, linearProblem(10, make([]float64, 10)...), aml.Options{
		Simulations: budget, Runs: 1,
		Observe: func(p aml.Progress) { done, largest = p.Done, max(largest, p.Done-done) },
	})
	near(t, "the estimate", result.Estimates[0].Value, 0, 0.001)
	if largest > budget/10 || result.Simulations < budget*99/100 {
		t.Errorf("%d simulations were made, up to %d at once", result.Simulations, largest)
	}
}

func TestTheLikelierOfTwoModesWins(t *testing.T) {
	// The square hides the sign, and the second summary favours +2 by 0.5 in log-likelihood.
	simulator := noisy(func(x []float64, j int) float64 { return []float64{x[0] * x[0], x[0] / 40}[j] })
	result := estimate(t, simulator, linearProblem(1, 4, 0.05), aml.Options{Runs: 40, Simulations: 100_000})
	if len(result.Modes) != 2 {
		t.Fatalf("modes: %+v", result.Modes)
	}
	near(t, "the first mode", result.Modes[0].Values[0], 2, 0.01)
	near(t, "the second", result.Modes[1].Values[0], -2, 0.02)
	near(t, "their gap", result.Modes[0].LogLikelihood-result.Modes[1].LogLikelihood, 0.5, 0.25)
	wantWarning(t, result, "another mode")
}

func TestDiagnostics(t *testing.T) {
	wantWarning(t, estimate(t, repeatedMeans, linearProblem(1, 0, 1), aml.Options{}), "fits poorly")
	onlyTheSum := noisy(func(x []float64, _ int) float64 { return x[0] + x[1] })
	wantWarning(t, estimate(t, onlyTheSum, linearProblem(2, 1, 1), aml.Options{}), "hardly identify")
}

func TestAwkwardSummaries(t *testing.T) {
	padded := func(ctx context.Context, values []float64, seed uint64, summaries []float64) error {
		err := segregatingSites(ctx, values, seed, summaries)
		summaries[1], summaries[2] = 2*summaries[0], 7
		return err
	}
	problem := thetaProblem(23)
	problem.Summaries = append(problem.Summaries, aml.Summary{Name: "twice", Observed: 46}, aml.Summary{Name: "constant", Observed: 7})
	for _, method := range []aml.Method{aml.Auto, aml.KieferWolfowitz} {
		near(t, "theta", estimate(t, padded, problem, aml.Options{Method: method}).Estimates[0].Value, 6.84, 0.5)
	}
	problem.Summaries[2].Observed = 8
	wantWarning(t, estimate(t, padded, problem, aml.Options{}), "constant is observed as 8")
	if _, err := aml.Estimate(t.Context(), local(padded, problem), problem, aml.Options{Method: aml.SPSA}); err == nil ||
		!strings.Contains(err.Error(), "constant was 7") {
		t.Errorf("spsa with a constant summary: %v", err)
	}
}

func TestDegenerateSimulatorsGiveFiniteResults(t *testing.T) {
	for name, summary := range map[string]func(x, noise float64) float64{
		"constant":   func(_, _ float64) float64 { return 1 },
		"noiseless":  func(x, _ float64) float64 { return x },
		"only noise": func(_, noise float64) float64 { return noise },
		"a step":     func(x, _ float64) float64 { return math.Floor(x) },
		"huge":       func(x, noise float64) float64 { return 1e90 * (x + noise) },
		"tiny":       func(x, noise float64) float64 { return 1e-90 * (x + noise) },
		"wild":       func(x, noise float64) float64 { return math.Exp(min(x+30*noise, 200)) },
	} {
		simulator := func(_ context.Context, values []float64, seed uint64, summaries []float64) error {
			random := rand.New(rand.NewPCG(seed, 0))
			for j := range summaries {
				summaries[j] = summary(values[j%2], random.NormFloat64())
			}
			return nil
		}
		for _, d := range []int{2, 6} {
			for _, method := range []aml.Method{aml.Auto, aml.SPSA} {
				result := estimate(t, simulator, linearProblem(2, slices.Repeat([]float64{1}, d)...), aml.Options{Method: method, Simulations: 15_000, Bootstrap: 40})
				if text := fmt.Sprintf("%v", *result); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
					t.Errorf("%s, %d summaries, %s: %+v", name, d, method, result.Estimates)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	failure := errors.New("out of memory")
	calls := 0
	for _, c := range []struct {
		want      string
		problem   aml.Problem
		options   aml.Options
		simulator aml.SimulatorFunc
	}{
		{"at least as many summaries", linearProblem(2, 1), aml.Options{}, repeatedMeans},
		{"observed s0 cannot be NaN", linearProblem(1, math.NaN()), aml.Options{}, repeatedMeans},
		{"unknown method", linearProblem(1, 1), aml.Options{Method: "mcmc"}, repeatedMeans},
		{"too few", linearProblem(1, 1), aml.Options{Simulations: 100}, repeatedMeans},
		{"gave s0 = NaN at x0=", linearProblem(1, 1), aml.Options{}, noisy(func(x []float64, _ int) float64 { return math.Sqrt(x[0]) })},
		{failure.Error(), linearProblem(1, 1), aml.Options{}, func(context.Context, []float64, uint64, []float64) error {
			if calls++; calls > 500 {
				return failure
			}
			return nil
		}},
	} {
		runner := aml.Local{Simulator: c.simulator, Summaries: len(c.problem.Summaries), Threads: 1}
		if _, err := aml.Estimate(t.Context(), runner, c.problem, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// The number that the refusal asks for must be enough, for every method and size.
func TestTheSmallestBudgetWorks(t *testing.T) {
	for _, method := range []aml.Method{aml.Auto, aml.KieferWolfowitz, aml.SPSA} {
		for _, size := range [][3]int{{1, 1, 1}, {1, 5, 2}, {5, 5, 3}, {2, 12, 1}} {
			problem := linearProblem(size[0], make([]float64, size[1])...)
			options := aml.Options{Method: method, Runs: size[2], Simulations: 1}
			words := strings.Fields(options.Check(problem).Error())
			if _, err := fmt.Sscan(words[len(words)-1], &options.Simulations); err != nil {
				t.Fatal(err)
			}
			if result := estimate(t, repeatedMeans, problem, options); result.Simulations > options.Simulations {
				t.Errorf("%s %v spent %d of %d", method, size, result.Simulations, options.Simulations)
			}
		}
	}
}
