package sfs_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/sfs"
)

// randomPair has two populations with a pulse between them. They merge, or else exchange migrants for ever.
func randomPair(random *rand.Rand) demography.Demography {
	d := demography.Demography{Epochs: epochs{randomEpoch(random, 2), randomEpoch(random, 2), randomEpoch(random, 1+random.IntN(2))}}
	share := random.Float64()
	d.Epochs[1].Origins = matrix{{1 - share, share}, {0, 1}}
	for i := 1; i < len(d.Epochs); i++ {
		d.Epochs[i].Start = d.Epochs[i-1].Start + logUniform(random, 1e-5, 1e-3)
	}
	if last := d.Epochs[2]; last.Populations() == 2 {
		last.Migration[0][1] += 100
	}
	return d
}

func swapped(d demography.Demography) demography.Demography {
	turn := func(m matrix) matrix {
		if m == nil {
			return nil
		}
		return matrix{{m[1][1], m[1][0]}, {m[0][1], m[0][0]}}
	}
	d.Epochs = slices.Clone(d.Epochs)
	for i, e := range d.Epochs {
		if e.Populations() == 2 {
			d.Epochs[i] = demography.Epoch{Start: e.Start, CoalRates: rates{e.CoalRates[1], e.CoalRates[0]}, Migration: turn(e.Migration), Origins: turn(e.Origins)}
		}
	}
	return d
}

func TestSumProjectionAndSymmetry(t *testing.T) {
	const a, b = 5, 3
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		d := randomPair(random)
		cells := expected(t, d, a, b)
		if total := numeric.Sum(cells); math.Abs(total-1) > 1e-14 {
			t.Errorf("the cells sum to %.17g", total)
		}
		projected, transposed := make([]float64, a*(b+1)), make([]float64, len(cells))
		for cell, chance := range cells {
			i, j := cell/(b+1), cell%(b+1)
			transposed[j*(a+1)+i] = chance
			if i < a {
				projected[cell] += chance * float64(a-i) / a
			}
			if i > 0 {
				projected[cell-(b+1)] += chance * float64(i) / a
			}
		}
		checkCells(t, "projected", expected(t, d, a-1, b), projected, 1e-9)
		checkCells(t, "swapped", expected(t, swapped(d), b, a), transposed, 1e-9)
	}
}

func TestDifferencesMatchClosedForms(t *testing.T) {
	const (
		decay   = 8.0 / 3 // of the chance that no mutation has redrawn the base of either lineage
		c, m, s = 2000.0, 300.0, 1e-3
	)
	// Two bases that differ put two of the four in a cell with one copy.
	differs := func(undecayed float64) rates { return rates{0.75 * (1 - undecayed) / 2} }
	checkCells(t, "one population", expected(t, demography.Demography{Epochs: epochs{{CoalRates: rates{c}}}}, 2)[1:2], differs(c/(c+decay)), 1e-12)

	between := expected(t, split(demography.Epoch{CoalRates: rates{1, 1}}, s, c), 1, 1)
	checkCells(t, "a split", rates{between[1] + between[2]}, differs(math.Exp(-decay*s)*c/(c+decay)), 1e-12)

	islands := demography.Demography{Epochs: epochs{{CoalRates: rates{c, c}, Migration: matrix{{0, m}, {m, 0}}}}}
	checkCells(t, "islands", expected(t, islands, 2, 0)[1:2], differs(c/(c+decay+2*m*decay/(2*m+decay))), 1e-12)
}

func TestClassesAreMixed(t *testing.T) {
	d := families[0].at(0, 0)
	cells := expected(t, d, 3, 3)
	mixed := make([]float64, len(cells))
	for _, class := range d.Genome.Classes() {
		// More mutation is the same genealogy on a longer time scale.
		own, k := d.InClass(class), class.Mutation
		first := own.Epochs[0]
		first.CoalRates = rates{first.CoalRates[0] / k, first.CoalRates[1] / k}
		first.Migration = matrix{{0, first.Migration[0][1] / k}, {first.Migration[1][0] / k, 0}}
		for cell, chance := range expected(t, split(first, own.End(0)*k, own.Epochs[1].CoalRates[0]/k), 3, 3) {
			mixed[cell] += class.Weight * chance
		}
	}
	checkCells(t, "classes", cells, mixed, 1e-11)
}

func TestRefusals(t *testing.T) {
	three := demography.Epoch{CoalRates: rates{1, 1, 1}, Migration: matrix{{0, 1, 1}, {0, 0, 0}, {0, 0, 0}}}
	apart := demography.Demography{Epochs: epochs{three}}
	for name, c := range map[string]struct {
		history    demography.Demography
		haplotypes []int
		want       error
	}{
		"apart for ever":      {apart, []int{0, 1, 1}, sfs.ErrInfeasible},
		"may part for ever":   {apart, []int{2, 0, 0}, sfs.ErrInfeasible},
		"apart from ghosts":   {apart, []int{0, 2, 0}, nil},
		"no sample":           {apart, []int{0, 0, 0}, nil},
		"stiff":               {split(demography.Epoch{CoalRates: rates{1e12}}, 1, 1), []int{4}, sfs.ErrInfeasible},
		"too many haplotypes": {split(three, 1, 1), []int{20, 20, 20}, sfs.ErrTooLarge},
		"too many states":     {split(three, 1, 1), []int{40, 0, 0}, sfs.ErrTooLarge},
	} {
		if _, err := sfs.Expected(c.history, c.haplotypes); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	for _, haplotypes := range [][]int{nil, {2, 2}, {0, 2, -1}} {
		if _, err := sfs.Expected(apart, haplotypes); err == nil {
			t.Errorf("a sample of %v was accepted", haplotypes)
		}
	}
}

func TestExtremeHistoriesGiveASpectrumOrAreInfeasible(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	extreme := func() float64 {
		return rates{demography.MinRate, 1e-3, 1, 1e3, 1e6, 1e9, demography.MaxRate}[random.IntN(7)]
	}
	for range 300 {
		d := randomPair(random)
		for i, e := range d.Epochs {
			for p := range e.CoalRates {
				e.CoalRates[p], e.Migration[p][(p+1)%e.Populations()] = extreme(), extreme()
			}
			if i > 0 {
				d.Epochs[i].Start = d.Epochs[i-1].Start + min(1/extreme(), 1e5)
			}
		}
		cells, err := sfs.Expected(d, []int{4, 4})
		if errors.Is(err, sfs.ErrInfeasible) {
			continue
		}
		if err != nil || !(slices.Min(cells) > 0) || !(math.Abs(numeric.Sum(cells)-1) < 1e-10) {
			t.Errorf("%v gives %v, %v", d.Epochs, cells, err)
		}
	}
}

func TestConcurrentCallsGiveTheSameBits(t *testing.T) {
	q := humanLike(demography.Separation(8)).query(1e-6)
	var results [4][]float64
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() {
			cells, slopes, _ := sfs.Jacobian(q, []int{2, 3})
			results[i] = append(cells, slices.Concat(slopes...)...)
		})
	}
	calls.Wait()
	for _, result := range results {
		if len(result) == 0 || !slices.Equal(result, results[0]) {
			t.Fatal("the results differ, or are missing")
		}
	}
}
