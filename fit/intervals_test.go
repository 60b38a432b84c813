package fit

import (
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// withoutDifferences makes one block identical from end to end, as when a caller's output lacks a stretch.
func withoutDifferences(data *align.Dataset, block int) {
	b := &data.Tracks[0].Blocks[block]
	sites := b.Counts().Sites()
	*b = align.Block{Contig: b.Contig, Start: b.Start, Populations: b.Populations}
	b.Append(align.Same, sites)
}

func TestOutlyingRegionsWidenTheInterval(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 200, Sites: 400_000}.Simulate(t)
	narrower := 0.0
	for outliers := range 3 {
		e := run(t, data, demography.Isolation(), Options{Genome: ideal, Grid: states(16)}).Estimate("split_time")
		if e.Interval.Low > 0.001 || e.Interval.High < 0.001 {
			t.Errorf("with %d outliers, %v to %v does not hold 0.001", outliers, e.Interval.Low, e.Interval.High)
		}
		width := math.Log(e.Interval.High / e.Interval.Low)
		if width < 1.2*narrower {
			t.Errorf("outlier %d takes the width from %.3f to %.3f", outliers, narrower, width)
		}
		narrower = width
		withoutDifferences(data, 10+30*outliers)
	}
}

func TestASumAgreesWithItsTerms(t *testing.T) {
	history := demography.IIM().Build([]float64{1e-3, 3e-3, 1000, 0.4, 250})
	for seed := range uint64(3) {
		data := testdataset.Spec{History: history, Blocks: 1, Sites: 300_000, Seed: seed}.Simulate(t)
		r := run(t, data, demography.IIM(), Options{Uncorrected: true, Replicas: 4, Grid: states(12), Parameters: knownRecombination})
		a, b, sum := r.Estimate("isolation_period"), r.Estimate("migration_period"), r.Estimate("split_time")
		const rounding = 1 + 1e-12
		first, second := a.Interval.High+b.Interval.Low, a.Interval.Low+b.Interval.High
		if sum.Interval.High*rounding < max(first, second) || sum.Interval.Low > rounding*min(first, second) {
			t.Errorf("the sum's %+v is narrower than %+v and %+v allow", *sum.Interval, *a.Interval, *b.Interval)
		}
		if sum.Interval.OpenAbove != (a.Interval.OpenAbove || b.Interval.OpenAbove) {
			t.Errorf("the sum has %+v, and its terms %+v and %+v", *sum.Interval, *a.Interval, *b.Interval)
		}
	}
}

func TestASplitTimeStartsAtZeroOnlyIfTheDataAllowIt(t *testing.T) {
	for _, split := range []float64{0, 1e-3} {
		data := testdataset.Spec{History: demography.Isolation().Build([]float64{split, 1000, 0.4}), Blocks: 1}.Simulate(t)
		e := run(t, data, demography.IIM(), Options{Genome: ideal, Uncorrected: true, Replicas: 8, Grid: states(12)}).Estimate("split_time")
		if e.Interval.Low > split || e.Interval.Low < split/2 || e.Interval.OpenBelow != (split == 0) {
			t.Errorf("a split at %v has the interval %+v", split, *e.Interval)
		}
	}
}

// The two sources are alike, so the likelihood is symmetric about a half, and the scores of all regions vanish there.
func TestASymmetricPeakIsNoNarrowOne(t *testing.T) {
	template := testenv.Must(modelfile.Load("testdata/admixed.demes.yaml", modelfile.Options{Mu: 1.25e-8}))
	truth := modelfile.Space(template.Parameters).Values(nil)
	truth[testenv.Must(template.Model.Index("recomb_rate"))] = 0.4
	if err := template.Free("proportions"); err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(4) {
		spec := testdataset.Spec{History: template.Model.Build(truth), Pairs: [][2]int{{0, 0}}, Blocks: 1, Sites: 200_000, Seed: seed}
		r := run(t, spec.Simulate(t), template.Model, Options{Parameters: template.Parameters, Grid: states(12), Replicas: 20})
		if i := r.Estimate("proportion_L_to_X").Interval; i.High-i.Low < 0.1 {
			t.Errorf("seed %d: 200 kb give %+v", seed, *i)
		}
	}
}
