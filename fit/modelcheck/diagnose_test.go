package modelcheck

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// damaged spells a lone pair site by site, lets change alter it, and reads it again.
func damaged(data *align.Dataset, change func(sites []byte, random *rand.Rand)) *align.Dataset {
	var sites []byte
	for _, block := range data.Blocks() {
		for symbol, n := range block.Runs() {
			sites = append(sites, strings.Repeat(string('0'+rune(symbol)), int(n))...)
		}
	}
	change(sites, rand.New(rand.NewPCG(1, 2)))
	return &align.Dataset{Tracks: []align.Track{trackOf(string(sites), 0, 1_000_000)}}
}

var artefacts = map[Cause]func([]byte, *rand.Rand){
	Clusters: func(sites []byte, random *rand.Rand) {
		for i := len(sites) - 2; i >= 0; i-- {
			if sites[i] == '1' && random.Float64() < 0.015 {
				sites[i+1] = '1'
			}
		}
	},
	Paralogues: func(sites []byte, random *rand.Rand) {
		for i := range sites {
			if i%200_000 < 1000 && random.Float64() < 0.08 {
				sites[i] = '1'
			}
		}
	},
	IdenticalRuns: func(sites []byte, _ *rand.Rand) {
		for i := range sites {
			if i%200_000 < 10_000 {
				sites[i] = '0'
			}
		}
	},
	UnevenRates: func(sites []byte, random *rand.Rand) {
		for i := range sites {
			if slow := i/300_000%2 == 0; slow && random.Float64() < 0.2 {
				sites[i] = '0'
			} else if !slow && random.Float64() < 0.2*0.0125 {
				sites[i] = '1'
			}
		}
	},
}

func TestEachArtefactIsNamed(t *testing.T) {
	ape := demography.Isolation().Build([]float64{0.0045, 570, 0.4})
	clean := simulated(t, ape, 6_000_000, 1, 0, 1)
	if causes := check(t, clean, ape, 1, 1).Diagnose(Freedom{}); causes != nil {
		t.Errorf("clean data have the causes %q", causes)
	}
	for want, change := range artefacts {
		if got := check(t, damaged(clean, change), ape, 1, 1).Diagnose(Freedom{Sizes: true}); !slices.Equal(got, []Cause{want}) {
			t.Errorf("%s is taken for %q", want, got)
		}
	}
}

// A fit explains gaps by a recent split with hardly any recombination, whose simulations have long runs too.
func TestGapsAreNamedAfterTheFitHasCollapsed(t *testing.T) {
	ape := demography.Isolation().Build([]float64{0.0045, 570, 0.4})
	data := damaged(simulated(t, ape, 10_000_000, 1, 0, 1), func(sites []byte, _ *rand.Rand) {
		for i := range sites {
			if i%1_000_000 < 20_000 {
				sites[i] = '0'
			}
		}
	})
	collapsed := demography.Isolation().Build([]float64{2e-6, 240, 0.006})
	if got := check(t, data, collapsed, 1, 1).Diagnose(Freedom{}); !slices.Equal(got, []Cause{IdenticalRuns}) {
		t.Errorf("they are taken for %q", got)
	}
}

func TestMisplacedIsTheShareThatWouldHaveToMove(t *testing.T) {
	// Twice as many were simulated, in the shares 50:30:20 against 40:30:30.
	c := Curve{Classes: []Class{{Observed: 40, Simulated: 100}, {Observed: 30, Simulated: 60}, {Observed: 30, Simulated: 40}}}
	if got := c.Misplaced(); math.Abs(got-0.1) > 1e-12 {
		t.Errorf("%g are misplaced, want 0.1", got)
	}
	if got := (&Curve{Classes: []Class{{}}}).Misplaced(); got != 0 {
		t.Errorf("of none, %g are misplaced", got)
	}
}

func TestPairsWithinPopulationsCannotTellSizesFromGeneFlow(t *testing.T) {
	failed := func(kinds ...[2]int) *Result {
		r := &Result{Status: Failed}
		for _, kind := range kinds {
			for _, statistic := range []Statistic{Spacing, Windows} {
				classes := slices.Repeat([]Class{{Observed: 1000, Simulated: 1000}}, 6)
				r.Curves = append(r.Curves, Curve{Statistic: statistic, Populations: kind, P: 0.001, Classes: classes})
			}
		}
		return r
	}
	first, between, second := [2]int{0, 0}, [2]int{0, 1}, [2]int{1, 1}
	for name, c := range map[string]struct {
		check *Result
		model Freedom
		want  []Cause
	}{
		"two populations without phase": {failed(first, second), Freedom{}, []Cause{SizeChange, GeneFlow}},
		"a model with gene flow":        {failed(first, second), Freedom{Flow: true}, []Cause{SizeChange}},
		"pairs between them too":        {failed(first, between, second), Freedom{}, []Cause{SizeChange}},
		"stretches that took up tracts": {failed(first, between, second), Freedom{Sizes: true, Tracts: true}, []Cause{GeneFlow}},
		"free sizes without those":      {failed(first, between, second), Freedom{Sizes: true}, nil},
		"one population":                {failed(first), Freedom{}, []Cause{SizeChange}},
	} {
		if got := c.check.Diagnose(c.model); !slices.Equal(got, c.want) {
			t.Errorf("%s: the causes are %q, want %q", name, got, c.want)
		}
	}
}
