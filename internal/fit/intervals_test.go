package fit_test

import (
	"math"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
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
		e := run(t, data, "--model isolation --states 16").Parameters["split_time"]
		if e.Low > 0.001 || e.High < 0.001 {
			t.Errorf("with %d outliers, %v to %v does not hold 0.001", outliers, e.Low, e.High)
		}
		width := math.Log(e.High / e.Low)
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
		p := run(t, data, "--model iim --correct=false --replicas 4 --states 12 --fix recomb_rate=0.4").Parameters
		a, b, sum := p["isolation_period"], p["migration_period"], p["split_time"]
		const rounding = 1 + 1e-12
		if sum.High*rounding < max(a.High+b.Low, a.Low+b.High) || sum.Low > rounding*min(a.High+b.Low, a.Low+b.High) {
			t.Errorf("the sum's %+v is narrower than %+v and %+v allow", *sum.Interval, *a.Interval, *b.Interval)
		}
		if sum.OpenAbove != (a.OpenAbove || b.OpenAbove) {
			t.Errorf("the sum has %+v, and its terms %+v and %+v", *sum.Interval, *a.Interval, *b.Interval)
		}
	}
}

func TestASumBeyondTheBudgetOfProfilesStaysWide(t *testing.T) {
	history := demography.IIM().Build([]float64{1e-3, 3e-3, 1000, 0.4, 250})
	data := testdataset.Spec{History: history, Blocks: 1, Sites: 100_000}.Simulate(t)
	job := newJob(t, data, "--model iim --correct=false --replicas 4 --states 12 --fix recomb_rate=0.4")
	fit.SetProfileBudget(t, 2.1e6) // enough for one profile
	result, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p := result.Parameters
	if !p["isolation_period"].FromProfile || p["migration_period"].FromProfile {
		t.Fatal("the budget was meant to run out between the two periods")
	}
	if sum := p["split_time"]; sum.FromProfile || sum.High < p["migration_period"].High {
		t.Errorf("the sum has %+v, and its second term %+v", *sum.Interval, *p["migration_period"].Interval)
	}
	if notes := strings.Join(result.Notes, " "); !strings.Contains(notes, "too long: migration_period") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestASplitTimeStartsAtZeroOnlyIfTheDataAllowIt(t *testing.T) {
	for _, split := range []float64{0, 1e-3} {
		data := testdataset.Spec{History: demography.Isolation().Build([]float64{split, 1000, 0.4}), Blocks: 1}.Simulate(t)
		e := run(t, data, "--model iim --correct=false --replicas 8 --states 12").Parameters["split_time"]
		if e.Low > split || e.Low < split/2 || e.OpenBelow != (split == 0) {
			t.Errorf("a split at %v has the interval %+v", split, *e.Interval)
		}
	}
}
