package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var (
	ideal        = GenomeOptions{Ideal: true}
	apeTruth     = []float64{0.0045, 570, 0.3}
	unevenGenome = demography.Genome{
		MutationSpread: 0.2, ClassLength: 1e5, ClusteredShare: 0.02, OutlierShare: 0.002, OutlierLength: 3000, OutlierExcess: 0.07,
	}
)

func apeIn(t *testing.T, genome demography.Genome, megabases int) *align.Dataset {
	t.Helper()
	history := demography.Isolation().Build(apeTruth)
	history.Genome = genome
	return testdataset.Spec{History: history, Blocks: megabases, Seed: 14}.Simulate(t)
}

func fitApe(t *testing.T, data *align.Dataset, genome GenomeOptions) *Result {
	t.Helper()
	r := testenv.Must(Run(t.Context(), data, demography.Isolation(), Options{Genome: genome, Grid: states(16), Replicas: 4}))
	if !r.Converged() {
		t.Fatalf("the fit stopped (%s): %+v", r.Stop, r.Unfinished)
	}
	return r
}

func splitError(r *Result) float64 { return r.Estimates[0].Value/apeTruth[0] - 1 }

func fitted(r *Result) (names []string) {
	for _, n := range r.Genome.Nuisances {
		names = append(names, n.Name)
	}
	return names
}

func TestPretreatedDataGiveTheSameFitWithoutACopy(t *testing.T) {
	for name, opts := range map[string]Options{
		"realistic": {Grid: states(8), Uncorrected: true}, "ideal": {Grid: states(8), Uncorrected: true, Genome: ideal},
	} {
		data := apeIn(t, unevenGenome, 2)
		want := testenv.Must(Maximize(t.Context(), data, demography.Isolation(), opts))
		opts.Pretreat(data)
		if got := testenv.Must(Maximize(t.Context(), data, demography.Isolation(), opts)); got.LogLikelihood != want.LogLikelihood {
			t.Errorf("%s: the log-likelihood went from %v to %v", name, want.LogLikelihood, got.LogLikelihood)
		}
		if treated := opts.Genome.Treat(data, demography.Genome{}); &treated.Blocks()[0] != &data.Blocks()[0] {
			t.Errorf("%s: the blocks are still copied", name)
		}
	}
}

func TestUnevenRatesParaloguesAndClustersDoNotMoveTheSplit(t *testing.T) {
	data := apeIn(t, unevenGenome, 20)
	r := fitApe(t, data, GenomeOptions{})
	for i, truth := range apeTruth[:2] {
		if e := r.Estimates[i]; truth < e.Interval.Low || truth > e.Interval.High || e.Interval.High > 1.35*e.Interval.Low {
			t.Errorf("%s has the interval %+v, for a truth of %g", e.Name, *e.Interval, truth)
		}
	}
	if g := r.History.Genome; math.Abs(g.MutationSpread-0.2) > 0.03 || math.Abs(g.OutlierExcess-0.07) > 0.02 {
		t.Errorf("the genome is %+v, for a truth of %+v", g, unevenGenome)
	}
	if before := r.Genome.Without["split_time"]; before > 0.96*r.Estimates[0].MLE || r.Genome.Gain < 100 || r.Genome.Window == 0 {
		t.Errorf("the nuisances moved the split from %g to %g: %+v", before, r.Estimates[0].MLE, r.Genome)
	}
	if slices.ContainsFunc(r.Estimates, func(e Estimate) bool { return e.Kind == demography.OfGenome }) || len(r.Trace[len(r.Trace)-1].Values) != 3 {
		t.Error("a nuisance is listed with the history")
	}
	if plain := fitApe(t, data, ideal); splitError(plain) > -0.05 || plain.Genome != nil {
		t.Errorf("taken as ideal, the split is off by only %.1f%%", 100*splitError(plain))
	}
}

func TestIdealDataPayForNoNuisance(t *testing.T) {
	r := fitApe(t, apeIn(t, demography.Genome{}, 20), GenomeOptions{})
	if len(r.Genome.Nuisances) > 0 || r.Genome.Window != 0 || r.Genome.Allowances != nil || math.Abs(splitError(r)) > 0.03 {
		t.Errorf("the split is off by %.1f%%, with %+v", 100*splitError(r), r.Genome)
	}
}

func TestLongIdenticalStretchesDoNotMoveTheSplit(t *testing.T) {
	r := fitApe(t, apeIn(t, demography.Genome{IdenticalShare: 0.1, IdenticalLength: 1e5, IdenticalResidue: 0.01}, 20), GenomeOptions{})
	if share := r.History.Genome.IdenticalShare; math.Abs(splitError(r)) > 0.03 || share < 0.04 || share > 0.2 {
		t.Errorf("the split is off by %.1f%%, with %+v", 100*splitError(r), r.Genome)
	}
}

func TestStatedCallingErrorsAreAllowedFor(t *testing.T) {
	calling := demography.Genome{FalseHets: 2e-3}
	data := apeIn(t, calling, 20)
	if r := fitApe(t, data, GenomeOptions{}); splitError(r) < 0.15 {
		t.Errorf("unstated errors move the split by only %.1f%%", 100*splitError(r))
	}
	for _, isIdeal := range []bool{false, true} {
		if r := fitApe(t, data, GenomeOptions{Ideal: isIdeal, Stated: calling}); math.Abs(splitError(r)) > 0.03 {
			t.Errorf("with the errors stated, the split is off by %.1f%%", 100*splitError(r))
		}
	}
}

func TestStatedAndAbsentNuisancesAreHeld(t *testing.T) {
	opts := GenomeOptions{Stated: demography.Genome{MutationSpread: 0.15}, Absent: []string{"size_spread", "outlier_share"}}
	r := fitApe(t, apeIn(t, unevenGenome, 5), opts)
	if g := r.History.Genome; g.MutationSpread != 0.15 || g.SizeSpread != 0 || g.OutlierShare != 0 || !slices.Equal(fitted(r), []string{"class_length"}) {
		t.Errorf("%v were fitted, and the genome is %+v", fitted(r), g)
	}
}

func TestBinsHaveClassesAndNoDeadTime(t *testing.T) {
	history := demography.Isolation().Build([]float64{2e-4, 2000, 0.4})
	history.Genome = demography.Genome{MutationSpread: 0.4, ClassLength: 1e5}
	data := testdataset.Spec{History: history, Blocks: 30, Sites: 10_000, BinSize: 100, Seed: 3}.Simulate(t)
	r := fitApe(t, data, GenomeOptions{})
	if split := r.Estimates[0].Interval; r.Genome.DeadTime != 0 || !r.History.Genome.HasClasses() || split.Low > 2e-4 || split.High < 2e-4 {
		t.Errorf("the split is %+v, with %+v", *split, r.Genome)
	}
}

func TestInbreedingIsNoRecentCollapse(t *testing.T) {
	const coalRate = 2000
	history := demography.SizeHistory(1).Build([]float64{coalRate, 0.8})
	data := testdataset.Spec{History: history, Pairs: [][2]int{{0, 0}}, Blocks: 40}.Simulate(t)
	for block := 0; block < 40; block += 4 {
		withoutDifferences(data, block)
	}
	r := testenv.Must(Run(t.Context(), data, demography.SizeHistory(8), Options{Replicas: 4}))
	if recent, share := r.Estimates[0].Value, r.History.Genome.IdenticalShare; recent > 2*coalRate || math.Abs(share-0.25) > 0.1 {
		t.Errorf("the recent rate is %g for a truth of %d, with an identical share of %g", recent, coalRate, share)
	}
}

func TestAKnownRecombinationRateBringsHotspots(t *testing.T) {
	data := apeIn(t, demography.Genome{HotspotShare: 0.7, HotspotHeat: 2e4}, 20)
	opts := Options{Parameters: fixed(map[string]float64{"recomb_rate": apeTruth[2]}), Grid: states(16), Replicas: 32}
	r := testenv.Must(Run(t.Context(), data, demography.Isolation(), opts))
	if e := r.Estimates[1]; math.Abs(e.Value/apeTruth[1]-1) > 0.06 || math.Abs(r.History.Genome.HotspotShare-0.7) > 0.15 {
		t.Errorf("coal_rate is %g for a truth of %g, with %+v", e.Value, apeTruth[1], r.Genome)
	}
}

func TestShortLociAllowForUnevenRates(t *testing.T) {
	history := demography.Isolation().Build(apeTruth)
	history.Genome = demography.Genome{MutationSpread: 0.2, ClassLength: 1e5}
	data := testdataset.Spec{History: history, Blocks: 3000, Sites: 300}.Simulate(t)
	r := fitApe(t, data, GenomeOptions{})
	if split := r.Estimates[0].Interval; !r.Genome.ShortLoci || split.Low > apeTruth[0] || split.High < apeTruth[0] {
		t.Errorf("the split is %+v, with %+v", *split, r.Genome)
	}
}

func TestImpossibleNuisancesAreRefused(t *testing.T) {
	data := apeIn(t, demography.Genome{}, 1)
	for want, genome := range map[string]GenomeOptions{
		"class_length cannot be 0": {Absent: []string{"class_length"}},
		"there is no nuisance":     {Absent: []string{"weather"}},
		"false_hets is 0.02":       {Stated: demography.Genome{FalseHets: 0.02}},
		"an ideal genome has no":   {Ideal: true, Stated: demography.Genome{OutlierShare: 0.01}},
	} {
		if _, err := Validate(data, demography.Isolation(), Options{Genome: genome}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
