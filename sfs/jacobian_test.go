package sfs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

// family builds a history from parameters that are 1 at the point of interest.
type family struct {
	name       string
	haplotypes []int
	parameters int
	build      func(p []float64) demography.Demography
}

type (
	epochs = []demography.Epoch
	matrix = [][]float64
	rates  = []float64
)

var families = []family{
	{"migration with classes", []int{5, 4}, 9, func(p []float64) demography.Demography {
		return demography.Demography{RecombRate: p[8], Genome: demography.Genome{MutationSpread: 0.3 * p[6], SizeSpread: 0.5 * p[7]}, Epochs: epochs{
			{CoalRates: rates{2000 * p[0], 4000 * p[1]}, Migration: matrix{{0, 9000 * p[2]}, {500 * p[3], 0}}},
			{Start: 5e-4 * p[4], CoalRates: rates{1000 * p[5]}},
		}}
	}},
	{"cycle", []int{3, 2, 2}, 8, func(p []float64) demography.Demography {
		return demography.Demography{Epochs: epochs{
			{CoalRates: rates{2000 * p[0], 4000, 1000 * p[1]}, Migration: matrix{{0, 1e5 * p[2], 0}, {0, 0, 1e5 * p[3]}, {1e5 * p[4], 50 * p[7], 0}}},
			{Start: 3e-4 * p[5], CoalRates: rates{1000 * p[6]}},
		}}
	}},
	{"pulse from a ghost", []int{4, 3, 0}, 6, func(p []float64) demography.Demography {
		share := 0.2 * p[0]
		return demography.Demography{Epochs: epochs{
			{CoalRates: rates{2000, 4000 * p[1], 1000}},
			{Start: 5e-5 * p[2], CoalRates: rates{2000, 4000, 1000 * p[3]}, Origins: matrix{{1, 0, 0}, {0.1, 0.9 - share, share}, {0, 0, 1}}},
			{Start: 2e-4 * p[4], CoalRates: rates{2000, 500}, Origins: matrix{{1, 0}, {1, 0}, {0, 1}}},
			{Start: 9e-4, CoalRates: rates{1000 * p[5]}},
		}}
	}},
	{"endless islands", []int{3, 2, 1}, 5, func(p []float64) demography.Demography {
		migration := matrix{{0, 1000 * p[0], 0}, {200, 0, 3000 * p[1]}, {500, 100 * p[2], 0}}
		return demography.Demography{Epochs: epochs{
			{CoalRates: rates{2000, 4000, 1000}, Migration: migration},
			{Start: 2e-3 * p[3], CoalRates: rates{2000, 4000, 3000 * p[4]}, Migration: migration},
		}}
	}},
	{"growth", []int{12}, 4, func(p []float64) demography.Demography {
		return demography.Demography{Epochs: epochs{
			{CoalRates: rates{200 * p[0]}, GrowthRates: rates{2e4 * p[1]}},
			{Start: 1e-4 * p[2], CoalRates: rates{2000 * p[3]}},
		}}
	}},
}

func (f family) at(parameter int, change float64) demography.Demography {
	p := slices.Repeat([]float64{1}, f.parameters)
	p[parameter] += change
	return f.build(p)
}

func (f family) query(step float64) likelihood.Query {
	q := likelihood.Query{History: f.at(0, 0)}
	for i := range f.parameters {
		q.Directions = append(q.Directions, likelihood.Direction{Toward: f.at(i, step), Step: step})
	}
	return q
}

func jacobian(t testing.TB, q likelihood.Query, haplotypes ...int) ([]float64, [][]float64) {
	t.Helper()
	cells, slopes, err := sfs.Jacobian(q, haplotypes)
	if err != nil {
		t.Fatal(err)
	}
	return cells, slopes
}

// slopeError is the largest error in the slope of a cell's logarithm, over the largest such slope.
func slopeError(slopes, cells, above, below []float64, width float64) float64 {
	worst, largest := 0.0, 1e-3
	for cell, slope := range slopes {
		want := (above[cell] - below[cell]) / width
		worst, largest = max(worst, math.Abs(slope-want)/cells[cell]), max(largest, math.Abs(want)/cells[cell])
	}
	return worst / largest
}

func TestJacobianMatchesCentralDifferences(t *testing.T) {
	const h = 1e-4
	separation := humanLike(demography.Separation(10)) // with several blocks of directions
	separation.name, separation.haplotypes = "separation", []int{3, 2}
	for _, f := range slices.Concat(families, []family{separation}) {
		cells, slopes := jacobian(t, f.query(1e-7), f.haplotypes...)
		if !slices.Equal(cells, expected(t, f.at(0, 0), f.haplotypes...)) {
			t.Errorf("%s: Jacobian and Expected give different cells", f.name)
		}
		worst := 0.0
		for i, row := range slopes {
			above, below := expected(t, f.at(i, h), f.haplotypes...), expected(t, f.at(i, -h), f.haplotypes...)
			worst = max(worst, slopeError(row, cells, above, below, 2*h))
		}
		t.Logf("%s: %.2g", f.name, worst)
		if !(worst < 1e-6) {
			t.Errorf("%s: a slope is off by %.2g", f.name, worst)
		}
	}
}

func TestJacobianWhereTheStructureChanges(t *testing.T) {
	history := func(first, second demography.Epoch) demography.Demography {
		first.CoalRates, second.CoalRates, second.Start = rates{2000, 4000}, rates{3000, 1000}, 1e-4
		return demography.Demography{Epochs: epochs{first, second, {Start: 1e-4, CoalRates: rates{9000}}, {Start: 1e-4, CoalRates: rates{1000}}}}
	}
	var plain demography.Epoch
	towards := map[string]func(h float64) demography.Demography{
		"migration opens": func(h float64) demography.Demography {
			return history(demography.Epoch{Migration: matrix{{0, 1000 * h}, {0, 0}}}, plain)
		},
		"a pulse opens": func(h float64) demography.Demography {
			return history(plain, demography.Epoch{Origins: matrix{{1, 0}, {h, 1 - h}}})
		},
		"growth adds epochs": func(h float64) demography.Demography {
			return history(demography.Epoch{GrowthRates: rates{1e4 * h, 0}}, plain)
		},
		"an empty epoch opens": func(h float64) demography.Demography {
			d := history(plain, plain)
			d.Epochs[3].Start += 1e-4 * h
			return d
		},
	}
	const h = 1e-6
	for name, toward := range towards {
		q := likelihood.Query{History: history(plain, plain), Directions: []likelihood.Direction{{Toward: toward(h), Step: h}}}
		cells, slopes := jacobian(t, q, 3, 3)
		if off := slopeError(slopes[0], cells, expected(t, toward(2*h), 3, 3), cells, 2*h); !(off < 1e-4) {
			t.Errorf("%s: a slope is off by %.2g", name, off)
		}
	}
}
