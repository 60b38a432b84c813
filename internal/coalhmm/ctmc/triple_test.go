package ctmc

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func unmerged(starts []float64) TripleGrid { return TripleGrid{Starts: starts, Merged: len(starts)} }

// exactTriple allows any number of recombinations.
func exactTriple(t *testing.T, d demography.Demography, grid TripleGrid) TripleHMM {
	t.Helper()
	h := testenv.Must(newTripleHMM(d, grid))
	if err := h.addAdjacent(tripleProcess{twoSites: true}, d, grid); err != nil {
		t.Fatal(err)
	}
	return h
}

func sameWithin(tolerance float64) func(a, b float64) bool {
	return func(a, b float64) bool { return scalar.EqualWithinAbsOrRel(a, b, 1e-16, tolerance) }
}

func TestTriplesMatchTheReference(t *testing.T) {
	same := sameWithin(1e-10)
	for _, want := range testdataset.ReadThreeSpecies(t).Models {
		d, grid := want.History(), unmerged(want.Starts)
		got := testenv.Must(BuildTriple(d, grid))
		merged := testenv.Must(BuildTriple(d, TripleGrid{Starts: want.Starts, Merged: len(want.Starts) - 2}))
		if len(got.Trees) != len(want.States) {
			t.Fatalf("%s has %d trees, want %d", want.Name, len(got.Trees), len(want.States))
		}
		for i, tree := range got.Trees {
			state := [3]int{int(tree.Topology), tree.Intervals[0], tree.Intervals[1]}
			if state != want.States[i] || merged.Trees[i].State != want.Merged[i] ||
				!same(tree.Share, want.Stationary[i]) || !same(tree.Times[0], want.T1[i]) || !same(tree.Times[1], want.T2[i]) {
				t.Errorf("%s: tree %d is %+v, want %v with %g, %g and %g", want.Name, i, tree, want.States[i], want.Stationary[i], want.T1[i], want.T2[i])
			}
		}
		if !floats.EqualFunc(got.Joint, slices.Concat(want.FirstOrder...), same) {
			t.Errorf("%s: the joint distribution of the first order differs", want.Name)
		}
		if !floats.EqualFunc(exactTriple(t, d, grid).Joint, slices.Concat(want.Exact...), same) {
			t.Errorf("%s: the exact joint distribution differs", want.Name)
		}
		d.RecombRate = 80
		if !floats.EqualFunc(exactTriple(t, d, grid).Joint, slices.Concat(want.ExactFar...), same) {
			t.Errorf("%s: the exact joint distribution of distant sites differs", want.Name)
		}
	}
}

// summedToPair is the joint distribution of the intervals in which two of the three coalesce.
func summedToPair(h TripleHMM, pair [2]int, intervals int) []float64 {
	intervalOf := func(tree Tree) int {
		if a, b := tree.Topology.Sisters(); pair == [2]int{a, b} {
			return tree.Intervals[0]
		}
		return tree.Intervals[1]
	}
	joint := make([]float64, intervals*intervals)
	for i, left := range h.Trees {
		for j, right := range h.Trees {
			joint[intervalOf(left)*intervals+intervalOf(right)] += h.Joint[i*h.States+j]
		}
	}
	return joint
}

// randomTrio has a pulse, growth and migration, and lets every pair meet in every interval.
func randomTrio(random *rand.Rand) demography.Demography {
	rate := func() float64 { return 300 * math.Exp(2*random.Float64()) }
	share := random.Float64()
	return demography.Demography{RecombRate: 1e-7, Epochs: []demography.Epoch{
		{CoalRates: []float64{rate(), rate(), rate()}, Migration: [][]float64{{0, rate(), 0}, {0, 0, 0}, {0, rate(), 0}}},
		{
			Start: 1e-3, CoalRates: []float64{rate(), rate()}, GrowthRates: []float64{rate(), 0},
			Origins: [][]float64{{1, 0}, {share, 1 - share}, {0, 1}}, Migration: [][]float64{{0, rate()}, {rate(), 0}},
		},
		{Start: 2e-3, CoalRates: []float64{rate()}},
	}}.Stepped()
}

func TestATripleSumsToEachOfItsPairs(t *testing.T) {
	starts := []float64{0, 5e-4, 1.5e-3, 3e-3}
	for seed := range uint64(3) {
		d := randomTrio(rand.New(rand.NewPCG(seed, 3)))
		triple := testenv.Must(BuildTriple(d, unmerged(starts)))
		for _, pair := range [][2]int{{0, 1}, {0, 2}, {1, 2}} {
			// At so low a rate the second order is 1e-9 of the first.
			want := mustBuild(t, d, pair, Grid{Starts: starts}).Joint
			if got := summedToPair(triple, pair, len(starts)); !floats.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a/b-1) < 1e-8 }) {
				t.Errorf("seed %d, pair %v: the triple gives %v, want %v", seed, pair, got, want)
			}
		}
	}
	d, starts := testdataset.Apes(0.1), []float64{0, 0.0045, 0.006, 0.009}
	d.RecombRate = 50
	got, want := summedToPair(exactTriple(t, d, unmerged(starts)), [2]int{0, 1}, 4), mustBuild(t, d, [2]int{0, 1}, Grid{Starts: starts}).Joint
	if !floats.EqualFunc(got, want, sameWithin(1e-12)) {
		t.Errorf("the exact triple gives %v, want %v", got, want)
	}
}

func TestTopologiesFollowTheClosedForm(t *testing.T) {
	discordant := math.Exp(-500*0.0016) / 3
	if got := testenv.Must(TopologyShares(testdataset.Apes(0))); !floats.EqualApprox(got[:], []float64{1 - 2*discordant, discordant, discordant}, 1e-14) {
		t.Errorf("the shares are %v, want %g for each discordant tree", got, discordant)
	}
}

func TestTheDefaultGridOfATriple(t *testing.T) {
	for pulse, want := range map[float64]int{0: 30, 0.05: 54} {
		d := testdataset.Apes(pulse)
		if got := testenv.Must(BuildTriple(d, NewTripleGrid(d, TripleIntervals(d)))).States; got != want {
			t.Errorf("a pulse of %g has %d states, want %d", pulse, got, want)
		}
	}
}

func TestImpossibleTriplesAreRefused(t *testing.T) {
	loose, apart := testdataset.Apes(0), testdataset.Apes(0)
	loose.RecombRate, apart.Epochs = 100, apart.Epochs[:2]
	for want, d := range map[error]demography.Demography{ErrLooseLinkage: loose, ErrNoAncestor: apart} {
		if _, err := BuildTriple(d, NewTripleGrid(d, 8)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func BenchmarkBuildTriple(b *testing.B) {
	everywhere := testdataset.Apes(0)
	everywhere.Epochs[0].Migration = [][]float64{{0, 50, 50}, {50, 0, 50}, {50, 50, 0}}
	everywhere.Epochs[1].Migration = [][]float64{{0, 50}, {50, 0}}
	for name, d := range map[string]demography.Demography{"isolation": testdataset.Apes(0), "pulse": testdataset.Apes(0.05), "migration": everywhere} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				testenv.Must(BuildTriple(d, NewTripleGrid(d, TripleIntervals(d))))
			}
		})
	}
}
