package compare

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

var (
	isolation = demography.Isolation().Build([]float64{0.001, 1000, 0.4})
	iim       = demography.IIM().Build([]float64{0.001, 0.004, 1000, 0.4, 250})
)

func parse(args string) (*Test, error) {
	run, own := config.Default(), Settings{}
	flags := run.Flags()
	flags.Init("", pflag.ContinueOnError)
	own.AddFlags(flags)
	if err := flags.Parse(strings.Fields(args)); err != nil {
		return nil, err
	}
	return New(*run, own)
}

// blank is the shape of one pair between two populations.
func blank(blocks int, length int64) *replica.Layout {
	track := align.Track{Name: "pair", Populations: [2]int{0, 1}}
	for i := range int64(blocks) {
		block := align.Block{Contig: "1", Start: i * length, Populations: track.Populations}
		block.Append(align.Same, length)
		track.Blocks = append(track.Blocks, block)
	}
	return replica.NewLayout(&align.Dataset{Tracks: []align.Track{track}})
}

func simulated(layout *replica.Layout, truth demography.Demography) *align.Dataset {
	return testenv.Must(layout.Simulate(context.Background(), replica.Request{Truth: truth, Seed: 1}, 1))
}

var local = fit.InProcess(1)

func (t *Test) usualStatistic() statistic {
	return t.newStatistic(&fit.Result{States: t.Shared.StatesFor(isolation), History: isolation}, iim, &align.Dataset{})
}

func fixed(h hypothesis) (names []string) {
	for _, p := range h.options.Parameters {
		if p.Fixed {
			names = append(names, p.Name)
		}
	}
	return names
}

func TestSettingsGoToTheModelsThatCanUseThem(t *testing.T) {
	test := testenv.Must(parse("--fix recomb_rate=0.4,migration_rate=250 --bounds split_time=1e-4:1e-2 --null-fix coal_rate=1000"))
	if null, alternative := fixed(test.null), fixed(test.alternative); !slices.Equal(null, []string{"coal_rate", "recomb_rate"}) ||
		!slices.Equal(alternative, []string{"recomb_rate", "migration_rate"}) || test.null.options.Parameters[0].Bound.High != 1e-2 {
		t.Errorf("the null fixes %v and the alternative %v", null, alternative)
	}
	test = testenv.Must(parse("--model epochs:2 --smoothing 3 --free migrations"))
	if test.null.model.Penalty != nil || test.alternative.model.Penalty == nil {
		t.Error("--smoothing should reach the alternative alone")
	}
}

func TestRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"--null iim":                                             "both iim",
		"--null iim --model isolation":                           "iim has 5 free parameters and isolation has 3",
		"--fix migration_rate=1,migration_period=1":              "isolation has 3 free parameters and iim has 3",
		"--fix migration=1":                                      `isolation has no parameter "migration"`,
		"--null-fix migration_rate=0":                            "the null: ",
		"--fix recomb_rate=1 --null-fix recomb_rate=2":           "give only one",
		"--null-fix recomb_rate=1,coal_rate=1000,split_time=0.1": "leave one free",
		"--null isolaton":                                        "unknown model",
		"--smoothing 1 --free-sizes=false":                       "nothing to smooth",
		"--simulations 0":                                        "from 1 to 100000",
		"--simulations 2.5":                                      "whole number",
	} {
		if _, err := parse(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", args, err, want)
		}
	}
}

func TestWhenTheSizesAreFreed(t *testing.T) {
	lone := &align.Dataset{Tracks: []align.Track{{Populations: [2]int{0, 1}}}}
	three := &align.Dataset{Tracks: []align.Track{{Populations: [2]int{0, 0}}, {Populations: [2]int{0, 1}}, {Populations: [2]int{1, 1}}}}
	for args, want := range map[string][2]bool{ // for the lone pair, and for the three
		"":                             {false, true},
		"--null isolation --model iim": {false, true},
		"--set coal_rate=1000 --fix recomb_rate=1":              {false, true},
		"--free-sizes=false":                                    {false, false},
		"--fix coal_rate=1000":                                  {false, false},
		"--null-fix coal_rate=1000":                             {false, false},
		"--grid paper":                                          {false, false},
		"--model epochs:2":                                      {false, false},
		"--null iim --null-fix isolation_period=0 --free-sizes": {true, true},
	} {
		for i, data := range []*align.Dataset{lone, three} {
			test := testenv.Must(testenv.Must(parse(args)).For(data))
			if null, alternative := test.null.model.Penalty != nil, test.alternative.model.Penalty != nil; null != want[i] || alternative != want[i] {
				t.Errorf("%q on %d pairs frees the null (%v) and the alternative (%v)", args, len(data.Tracks), null, alternative)
			}
		}
	}
	smoothed := testenv.Must(parse("--smoothing 3"))
	test := testenv.Must(smoothed.For(three))
	if null, alternative := test.null.model.Penalty, test.alternative.model.Penalty; null[0].Weight != alternative[0].Weight || null[0].Absolute {
		t.Errorf("--smoothing gives the null %+v and the alternative %+v", null[0], alternative[0])
	}
	if _, err := smoothed.For(lone); err == nil {
		t.Error("--smoothing is accepted where the sizes are constant")
	}
}

func TestTheRatioSubtractsThePenalties(t *testing.T) {
	f := fits{scored{&fit.Result{Penalty: 5}, -100}, scored{&fit.Result{Penalty: 8}, -90}}
	if got := f.ratio(); got != 14 {
		t.Errorf("a gain of 10 that costs 3 gives the ratio %g", got)
	}
}

// decide is a test whose ratios are given.
func decide(own Settings, observed float64, next func() float64) *Result {
	r := &Result{Ratio: observed, Settings: AllSettings{Settings: own}, Null: Fitted{Model: "isolation"}, Alternative: Fitted{Model: "iim", GeneFlow: true}}
	for r.Stop == "" {
		r.add(next())
	}
	r.conclude()
	return r
}

func TestPValuesAreUniformUnderTheNull(t *testing.T) {
	const tests = 20_000
	random := rand.New(rand.NewPCG(1, 1))
	for _, own := range []Settings{{Simulations: 39}, {Simulations: defaultSimulations, StopAfter: defaultStopAfter}} {
		shares := map[float64]float64{0.025: 0, 0.05: 0, 0.1: 0, 0.5: 0}
		for range tests {
			r := decide(own, random.Float64(), random.Float64)
			for level := range shares {
				if r.PValue <= level {
					shares[level] += 1.0 / tests
				}
			}
		}
		for level, share := range shares {
			if math.Abs(share-level) > 4*math.Sqrt(level*(1-level)/tests) {
				t.Errorf("with %+v, %.4f of the p-values are at most %g", own, share, level)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		own         Settings
		observed, p float64
		phrases     []string
	}{
		{Settings{Simulations: 19}, 2, 0.05, []string{"isolation, is rejected", "not prove gene flow", "size", "variation", "selection"}},
		{Settings{Simulations: 19}, 1, 1, []string{"not rejected", "not rule out"}}, // ties count against rejection
		{Settings{Simulations: 9}, 2, 0.1, []string{"No verdict", "19 or more"}},
	} {
		r := decide(c.own, c.observed, func() float64 { return 1 })
		missing := slices.ContainsFunc(c.phrases, func(phrase string) bool { return !strings.Contains(r.Verdict, phrase) })
		if r.PValue != c.p || r.Rejected != (c.p == 0.05) || missing {
			t.Errorf("p = %g, want %g, and a verdict with %q: %s", r.PValue, c.p, c.phrases, r.Verdict)
		}
	}
}

func TestSummaryCountsBinsAndExplainsARatioOfZero(t *testing.T) {
	r := decide(Settings{Simulations: 19}, 0, func() float64 { return 1 })
	r.Sites.Same, r.Sites.Different, r.BinSize, r.Alternative.LogLikelihood = 5, 2, 100, r.Null.LogLikelihood-0.5
	var text strings.Builder
	err := r.Summarise(&text)
	if err != nil || !strings.Contains(text.String(), "7 called bins of 100 bases, 2 of them") || !strings.Contains(text.String(), "counts as 0") {
		t.Errorf("%v\n%s", err, &text)
	}
}

func TestCalibrationCountsInOrderAndResumes(t *testing.T) {
	test, path := testenv.Must(parse("--simulations 50 --stop-after 5")), filepath.Join(t.TempDir(), "checkpoint")
	errBroken := errors.New("broken")
	var least atomic.Int64 // index that was computed
	calibrate := func(concurrency, broken int) (*Result, error) {
		journal := testenv.Must(checkpoint.Open(path, testenv.Must(checkpoint.Describe(testenv.Must(test.Identity()), nil)), nil))
		defer journal.Close()
		least.Store(math.MaxInt64)
		r := &Result{Ratio: 3, Settings: AllSettings{Settings: test.Settings}}
		job := Job{Test: test, Journal: journal, Concurrency: func() int { return concurrency }, Observe: func(*Result) {}}
		return r, job.calibrate(t.Context(), r, func(_ context.Context, index, _ int) (float64, error) {
			least.CompareAndSwap(math.MaxInt64, int64(index))
			if time.Sleep(time.Duration(3-index%4) * time.Millisecond); index == broken {
				return 0, errBroken
			}
			return float64(index % 4), nil
		})
	}
	if r, err := calibrate(8, 13); !errors.Is(err, errBroken) || r.Simulations != 13 {
		t.Fatalf("stopped after %d with %v", r.Simulations, err)
	}
	r, err := calibrate(1, 20) // past the stop, so it does not count
	if want := slices.Repeat([]float64{0, 1, 2, 3}, 5); err != nil || !slices.Equal(r.Simulated, want) || r.PValue != 0.25 || least.Load() != 13 {
		t.Errorf("resumed at %d, and got %v with p = %g: %v", least.Load(), r.Simulated, r.PValue, err)
	}
}

// The cheap search must find the peaks that fit's whole search does.
func TestRatioMatchesAWholeSearch(t *testing.T) {
	test := testenv.Must(parse("--states 16"))
	for name, truth := range map[string]demography.Demography{
		"recent flow":  demography.IIM().Build([]float64{1e-4, 9e-4, 1000, 0.4, 40}),
		"ancient flow": demography.IIM().Build([]float64{0.001, 0.003, 1000, 0.4, 3000}),
	} {
		data := simulated(blank(16, 250_000), truth)
		whole := func(h hypothesis) float64 {
			return testenv.Must(fit.Maximize(t.Context(), data, h.model, h.options)).LogLikelihood
		}
		got, want := testenv.Must(test.usualStatistic().measure(t.Context(), data, local, nil)).ratio(), 2*(whole(test.alternative)-whole(test.null))
		if want < 10 || math.Abs(got-want) > 1.5 {
			t.Errorf("%s: the ratio is %.2f, and that of a whole search %.2f", name, got, want)
		}
	}
}

type counted struct {
	likelihood.Evaluator
	open *int
}

func (c counted) Close() { *c.open-- }

func TestEvaluatorsAreClosed(t *testing.T) {
	made, open := 0, 0
	testenv.Must(testenv.Must(parse("")).usualStatistic().measure(t.Context(), simulated(blank(8, 100_000), isolation),
		fit.Backend{Evaluator: func(blocks []align.Block, options likelihood.Options) (likelihood.Evaluator, error) {
			made, open = made+1, open+1
			return counted{testenv.Must(local.Evaluator(blocks, options)), &open}, nil
		}}, nil))
	if made == 0 || open != 0 {
		t.Errorf("%d of %d evaluators are still open", open, made)
	}
}

func TestASimulationWithoutDifferencesFavoursNeitherModel(t *testing.T) {
	job := Job{Test: testenv.Must(parse("")), Backend: local}
	ratio, err := job.simulatedRatio(t.Context(), blank(1, 2), job.usualStatistic(), isolation, 0, 1)
	if ratio != 0 || err != nil {
		t.Errorf("got %g, %v", ratio, err)
	}
}

func BenchmarkSimulatedRatio(b *testing.B) {
	job := Job{Test: testenv.Must(parse("")), Backend: local}
	for _, size := range []struct {
		name   string
		blocks int
	}{{"10Mb", 10}, {"100Mb", 100}} {
		b.Run(size.name, func(b *testing.B) {
			layout := blank(size.blocks, 1_000_000)
			for i := 0; b.Loop(); i++ {
				testenv.Must(job.simulatedRatio(b.Context(), layout, job.usualStatistic(), isolation, i, 1))
			}
		})
	}
}

func TestAFailedSimulationKeepsTheEarlierOnes(t *testing.T) {
	journal := testenv.Must(checkpoint.Open(filepath.Join(t.TempDir(), "checkpoint"), checkpoint.Header{}, nil))
	defer journal.Close()
	// Each data set is scored once on the finer grid: the observed one, and then each simulation.
	const scoreStates, survivors = 64, 2
	var scored atomic.Int64
	r := testenv.Must(Job{
		Test: testenv.Must(parse("--simulations 19 --replicas 4")), Data: simulated(blank(2, 50_000), isolation), Journal: journal,
		Backend: fit.Backend{Evaluator: func(blocks []align.Block, options likelihood.Options) (likelihood.Evaluator, error) {
			if options.States == scoreStates && scored.Add(1) > 1+survivors {
				return nil, errors.New("the workers are gone")
			}
			return local.Evaluator(blocks, options)
		}},
		Concurrency: func() int { return 1 }, ObserveFit: func(fit.Round) {}, Observe: func(*Result) {},
	}.Run(t.Context()))
	if r.Stop != "failed" || r.Simulations != survivors || !strings.Contains(strings.Join(r.Notes, ""), "the workers are gone") {
		t.Errorf("it stopped (%s) after %d simulations, with the notes %q", r.Stop, r.Simulations, r.Notes)
	}
}
