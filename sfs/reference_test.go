package sfs_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/sfs"
)

// reference is a spectrum from an independent program, which was checked against scrm. It has 12 digits and counts all four bases.
type reference struct {
	Name       string
	Haplotypes []int
	History    demography.Demography
	Bases      []float64 `json:"bases_per_site"`
}

func references(t testing.TB) (all []reference) {
	t.Helper()
	text, err := os.ReadFile("testdata/jukes-cantor.json")
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func expected(t testing.TB, d demography.Demography, haplotypes ...int) []float64 {
	t.Helper()
	cells, err := sfs.Expected(d, haplotypes)
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

// worstError is the largest relative error in a cell.
func worstError(got, want []float64) (worst float64) {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	for cell := range want {
		worst = max(worst, math.Abs(got[cell]/want[cell]-1))
	}
	return worst
}

func checkCells(t *testing.T, name string, got, want []float64, tolerance float64) {
	t.Helper()
	if worst := worstError(got, want); !(worst <= tolerance) {
		t.Errorf("%s: a cell is off by %.2g of itself, over %g", name, worst, tolerance)
	}
}

func TestExpectedMatchesTheReference(t *testing.T) {
	for _, r := range references(t) {
		cells := expected(t, r.History, r.Haplotypes...)
		for cell := range cells {
			cells[cell] *= 4
		}
		t.Logf("%s: %.2g", r.Name, worstError(cells, r.Bases))
		checkCells(t, r.Name, cells, r.Bases, 1e-9)
	}
}
