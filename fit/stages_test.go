package fit

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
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

// climbed is a problem of the isolation model, and its peak.
func climbed(t *testing.T, data *align.Dataset, opts Options) (*problem, peak) {
	t.Helper()
	p := prepare(t, data, demography.Isolation(), opts)
	return p, testenv.Must(p.measureCurvature(t.Context(), testenv.Must(p.search(t.Context())), nil))
}

// logLikelihoodAt scores the isolation model without this package.
func logLikelihoodAt(t *testing.T, data *align.Dataset, grid likelihood.Options, values []float64) float64 {
	t.Helper()
	histories := []demography.Demography{demography.Isolation().Build(values)}
	return testenv.Must(testenv.Must(likelihood.NewLocal(data.Blocks(), grid, 1)).Evaluate(t.Context(), histories))[0].Total()
}

func scaled(values []float64, i int, logFactor float64) []float64 {
	return replaced(values, i, values[i]*math.Exp(logFactor))
}

func TestTheSearchEndsAtAMaximum(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 2}.Simulate(t)
	mle := testenv.Must(prepare(t, data, demography.Isolation(), Options{Genome: ideal, Grid: states(12)}).search(t.Context()))
	top := logLikelihoodAt(t, data, states(12), mle.best.Values)
	if mle.stop != search.Converged || math.Abs(top-mle.best.LogLikelihood) > 1e-6 {
		t.Errorf("it stopped (%s) at %v, where the log-likelihood is %v", mle.stop, mle.best.LogLikelihood, top)
	}
	for i := range mle.best.Values {
		for _, step := range []float64{-0.02, 0.02} {
			if near := logLikelihoodAt(t, data, states(12), scaled(mle.best.Values, i, step)); near > top {
				t.Errorf("a step of %v in parameter %d gains %v", step, i, near-top)
			}
		}
	}
}

func TestTheInformationMatchesSecondDifferences(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 4}.Simulate(t)
	_, pk := climbed(t, data, Options{Grid: states(12)})
	var information mat.Dense
	if err := information.Inverse(pk.shape.Covariance(nil)); err != nil {
		t.Fatal(err)
	}
	const step = 0.05
	for k, unit := range pk.shape.LogUnit {
		at := func(step float64) float64 {
			return logLikelihoodAt(t, data, states(12), scaled(pk.mle.best.Values, k, step))
		}
		want := (2*at(0) - at(step) - at(-step)) / (step * step)
		if got := information.At(k, k) * unit * unit; math.Abs(got/want-1) > 0.05 {
			t.Errorf("the information on parameter %d is %.1f, want %.1f", k, got, want)
		}
	}
}

func TestBudgetsChangeTheCurvatureLittleAndAreRecorded(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 420, Sites: 50_000}.Simulate(t)
	p, whole := climbed(t, data, Options{Grid: states(12)})
	if len(whole.applied) > 0 {
		t.Errorf("%v applied to small data", whole.applied)
	}
	p.thresholds.thinningGaps.Value = float64(countGaps(data.Blocks()))
	if share := testenv.Must(p.composite(forCurvature, p.grid)).components[0].share; math.Abs(share-0.5) > 0.02 {
		t.Errorf("thinning keeps %v of the data", share)
	}
	thinned := testenv.Must(p.measureCurvature(t.Context(), whole.mle, nil))
	if !slices.Equal(thinned.applied, applied{p.thresholds.thinningGaps}) {
		t.Errorf("thinning is recorded as %v", thinned.applied)
	}
	for k := range whole.shape.Point {
		ratio := math.Sqrt(thinned.shape.Covariance(nil).At(k, k) / whole.shape.Covariance(nil).At(k, k))
		if ratio == 1 || math.Abs(ratio-1) > 0.1 {
			t.Errorf("thinning changes standard error %d by a factor of %v", k, ratio)
		}
	}
}

func TestACoarseGridIsRefined(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 10}.Simulate(t)
	const coarse = 4
	p := prepare(t, data, demography.Isolation(), Options{})
	p.grid.States = coarse
	start := testenv.Must(p.measureCurvature(t.Context(), testenv.Must(p.search(t.Context())), nil))
	refined := testenv.Must(p.refineGrid(t.Context(), start))
	mle := refined.peak.mle
	if mle.grid.States <= coarse || refined.check.Shift > 1 || !slices.Equal(refined.applied, applied{standard.gridShift}) {
		t.Fatalf("it chose %d states, with %+v, by %v", mle.grid.States, refined.check, refined.applied)
	}
	if start.mle.grid.States != coarse || len(start.mle.trace) >= len(mle.trace) {
		t.Error("the refinement changed the peak that it was given")
	}
	finer := testenv.Must(Maximize(t.Context(), data, demography.Isolation(), Options{Grid: states(2 * mle.grid.States)}))
	covariance := refined.peak.shape.Covariance(nil)
	for k, value := range mle.best.Values {
		standardError := math.Sqrt(covariance.At(k, k)) / refined.peak.shape.LogUnit[k]
		if shift := math.Abs(math.Log(finer.Estimates[k].MLE / value)); shift > max(standardError/2, 0.01) {
			t.Errorf("a finer grid moves parameter %d by %.3f, and its standard error is %.3f", k, shift, standardError)
		}
	}

	tooLarge := errors.New("too large")
	p.opts.CheckSize = func(Size) error { return tooLarge }
	if kept, err := p.refineGrid(t.Context(), start); !errors.Is(err, tooLarge) || kept.peak.mle.grid.States != coarse {
		t.Errorf("a refusal leaves %d states and the error %v", kept.peak.mle.grid.States, err)
	}
}

func TestRefinementEndsAtTheFinestGridThatCanBeChecked(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1, Sites: 100_000}.Simulate(t)
	p, pk := climbed(t, data, Options{Parameters: fixed(map[string]float64{"coal_rate": 1000, "recomb_rate": 0.4})})
	pk.mle.grid.States = mostStates
	p.thresholds.gridShift.Value = 0 // no grid is fine enough
	r := testenv.Must(p.refineGrid(t.Context(), pk))
	if r.peak.mle.grid.States != mostStates || r.check.Shift == 0 || len(r.applied) > 0 {
		t.Errorf("it went on to %d states, with %+v, by %v", r.peak.mle.grid.States, r.check, r.applied)
	}
}

func TestAProfileMatchesFitsWithTheParameterFixed(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1}.Simulate(t)
	p, pk := climbed(t, data, Options{Grid: states(12), Uncorrected: true, Replicas: 8, Profile: []string{"split_time"}})
	c := testenv.Must(p.correct(t.Context(), pk))
	profile := testenv.Must(p.addProfiles(t.Context(), pk, c, c.estimates))[0].Profile
	if c.estimates[0].Profile != nil {
		t.Error("the stage changed the estimates that it was given")
	}
	for _, end := range []float64{profile.Low, profile.High} {
		opts := Options{Grid: states(12), Parameters: fixed(map[string]float64{"split_time": end})}
		held := testenv.Must(Maximize(t.Context(), data, demography.Isolation(), opts))
		if drop := (pk.mle.best.LogLikelihood - held.LogLikelihood) / profile.Factor; math.Abs(drop-1.92) > 0.1 {
			t.Errorf("at the end %v the scaled drop is %.2f, want 1.92", end, drop)
		}
	}
}

func TestOnlyAWeakParameterTakesItsIntervalFromItsProfile(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1, Sites: 500_000}.Simulate(t)
	p, pk := climbed(t, data, Options{Grid: states(12), Uncorrected: true, Replicas: 40})
	found := testenv.Must(p.findIntervals(t.Context(), pk, testenv.Must(p.correct(t.Context(), pk))))
	split, recombination := found.estimates[0], found.estimates[2]
	if split.FromProfile || !recombination.FromProfile || !slices.Equal(found.applied, applied{standard.weakError}) {
		t.Errorf("got %+v and %+v, by %v", split, recombination, found.applied)
	}
	if asymmetry := split.Interval.Low * split.Interval.High / (split.Value * split.Value); math.Abs(asymmetry-1) > 0.05 {
		t.Errorf("%+v is no Wald interval around %v", *split.Interval, split.Value)
	}
}

func TestIntervalsHoldARivalOptimum(t *testing.T) {
	// The rate of coalescence is the same for x and 4/x, so there are two equal peaks.
	model := &demography.Model{
		Name:       "mirrored",
		Parameters: []demography.Parameter{{Name: "x", Kind: demography.Ratio}},
		Build: func(p []float64) demography.Demography {
			return demography.Isolation().Build([]float64{1e-3, 100 * (p[0] + 4/p[0]), 0.4})
		},
	}
	data := testdataset.Spec{History: isolation, Blocks: 2}.Simulate(t)
	p := prepare(t, data, model, Options{Grid: states(12), Uncorrected: true, Replicas: 8})
	p.opts.Search.Starts = 4
	pk := testenv.Must(p.measureCurvature(t.Context(), testenv.Must(p.search(t.Context())), nil))
	if len(pk.mle.optima) == 0 || math.Abs(pk.mle.optima[0].Parameters["x"]*pk.mle.best.Values[0]/4-1) > 0.02 {
		t.Fatalf("beside %v it found %v", pk.mle.best.Values, pk.mle.optima)
	}
	c := testenv.Must(p.correct(t.Context(), pk))
	found := testenv.Must(p.findIntervals(t.Context(), pk, c))
	if i := found.estimates[0].Interval; found.summary.Rivals == 0 || i.Low > 0.5 || i.High < 8 {
		t.Errorf("with %d rivals the interval is %+v, and the peaks are near 0.42 and 9.6", found.summary.Rivals, *i)
	}
	pk.mle.optima = []Optimum{{Behind: 50, Parameters: pk.mle.optima[0].Parameters}}
	found = testenv.Must(p.findIntervals(t.Context(), pk, c))
	if i := found.estimates[0].Interval; found.summary.Rivals > 0 || i.High > 2*i.Low {
		t.Errorf("an optimum far behind widens the interval to %+v", *i)
	}
}

func TestTheCheckTellsTheTruthFromAnotherHistory(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 3}.Simulate(t)
	p := prepare(t, data, demography.Isolation(), Options{})
	other := demography.Isolation().Build([]float64{0, 500, 0.4})
	right, wrong := testenv.Must(p.checkModel(t.Context(), maximum{}, isolation)), testenv.Must(p.checkModel(t.Context(), maximum{}, other))
	p.opts.Uncorrected = true
	skipped := testenv.Must(p.checkModel(t.Context(), maximum{}, other))
	if right.Status != modelcheck.Passed || wrong.Status != modelcheck.Failed || skipped.Status != modelcheck.Skipped {
		t.Errorf("got %s, %s and %s", right.Status, wrong.Status, skipped.Status)
	}
}
