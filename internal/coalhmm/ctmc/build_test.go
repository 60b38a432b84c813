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
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var between = [2]int{0, 1}

func mustBuild(t *testing.T, d demography.Demography, populations [2]int, grid Grid) HMM {
	t.Helper()
	h, err := Build(d, populations, grid)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func (h HMM) initial() (pi []float64) {
	for row := range slices.Chunk(h.Joint, len(h.Starts)) {
		pi = append(pi, floats.Sum(row))
	}
	return pi
}

func assertClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualFunc(got, want, func(a, b float64) bool { return scalar.EqualWithinRel(a, b, tolerance) }) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestStateCounts(t *testing.T) {
	for populations, want := range map[int]int{1: 3, 2: 20, 3: 69} {
		if neither := len(spaces[twoLoci][populations]().states) - len(spaces[oneLocus][populations]().states); neither != want {
			t.Errorf("%d populations: %d states in which neither locus has coalesced, want %d", populations, neither, want)
		}
	}
}

func TestMatchesIMCoalHMM(t *testing.T) {
	for _, c := range testenv.Cases[testenv.IMCoalHMMCase](t, "imcoalhmm.json") {
		if c.Initial == nil {
			continue
		}
		d := testenv.History(t, c.Model, c.Parameters)
		h := mustBuild(t, d, between, PaperGrid(d, between, c.States))
		pi := h.initial()
		assertClose(t, "pi", pi, c.Initial, 1e-9)
		assertClose(t, "E", h.PDifferent, c.PDifferent, 1e-9)
		for i, want := range c.Transition {
			assertClose(t, "T", floats.ScaleTo(make([]float64, len(pi)), 1/pi[i], h.Joint[i*len(pi):][:len(pi)]), want, 1e-9)
		}
	}
}

func TestMatchesDenseTwoLocusChain(t *testing.T) {
	type reference struct {
		Name, Pair string
		Epochs     []struct {
			demography.Epoch
			Forth float64 `json:"migration_1_to_2"`
			Back  float64 `json:"migration_2_to_1"`
		}
		RecombRate float64   `json:"recomb_rate"`
		Starts     []float64 `json:"interval_starts"`
		Initial    []float64
		Joint      [][]float64
		PDifferent []float64 `json:"p_different"`
	}
	for _, c := range testenv.Cases[reference](t, "two-locus.json") {
		d := demography.Demography{RecombRate: c.RecombRate}
		for _, e := range c.Epochs {
			if e.Populations() == 2 {
				e.Migration = [][]float64{{0, e.Forth}, {e.Back, 0}}
			}
			d.Epochs = append(d.Epochs, e.Epoch)
		}
		h := mustBuild(t, d, [2]int{int(c.Pair[0] - '1'), int(c.Pair[1] - '1')}, Grid{Starts: c.Starts})
		assertClose(t, c.Name+" pi", h.initial(), c.Initial, 1e-9)
		assertClose(t, c.Name+" J", h.Joint, slices.Concat(c.Joint...), 1e-9)
		assertClose(t, c.Name+" E", h.PDifferent, c.PDifferent, 1e-9)
	}
}

func randomHistory(random *rand.Rand) demography.Demography {
	spread := func(centre float64) float64 { return centre * math.Exp(2*random.NormFloat64()) }
	matrix := func(rows, columns int, entry func() float64) [][]float64 {
		m := make([][]float64, rows)
		for i := range rows * columns {
			m[i/columns] = append(m[i/columns], entry())
		}
		return m
	}
	d := demography.Demography{RecombRate: spread(1)}
	start, recent := 0.0, 0
	for i := range 1 + random.IntN(4) {
		n := max(1+random.IntN(3), 2-i)
		e := demography.Epoch{
			Start:     start,
			CoalRates: matrix(1, n, func() float64 { return spread(1000) })[0],
			Migration: matrix(n, n, func() float64 { return spread(300) }),
		}
		if i > 0 {
			e.Origins = matrix(recent, n, random.Float64)
			for _, row := range e.Origins {
				floats.Scale(1/floats.Sum(row), row)
			}
		}
		d.Epochs, start, recent = append(d.Epochs, e), start+spread(1e-3), n
	}
	return d
}

// Merging the intervals of a fine grid must give the HMM of a coarse one, and
// recombination must not change what happens at a single site.
func TestGridsAgreeOnRandomHistories(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		d := randomHistory(random)
		if err := d.Validate(); err != nil {
			t.Fatal(err)
		}
		pair := [2]int{random.IntN(2), random.IntN(2)}
		const n = 6
		fineGrid, coarseGrid := AutoGrid(d, pair, 2*n), Grid{}
		if len(fineGrid.Starts) < 2*n { // an epoch had too little mass for a state
			continue
		}
		for i := range n {
			coarseGrid.Starts = append(coarseGrid.Starts, fineGrid.Starts[2*i])
		}
		fine, coarse := mustBuild(t, d, pair, fineGrid), mustBuild(t, d, pair, coarseGrid)
		joint, pDifferent := make([]float64, n*n), make([]float64, n)
		for k, mass := range fine.Joint {
			i, j := k/(2*n), k%(2*n)
			joint[i/2*n+j/2] += mass
			pDifferent[i/2] += mass * fine.PDifferent[i] / coarse.initial()[i/2]
		}
		assertClose(t, "merged J", joint, coarse.Joint, 1e-10)
		assertClose(t, "merged E", pDifferent, coarse.PDifferent, 1e-10)
		assertClose(t, "total", []float64{floats.Sum(joint)}, []float64{1}, 1e-12)
		d.RecombRate *= 1000
		assertClose(t, "pi", mustBuild(t, d, pair, coarseGrid).initial(), coarse.initial(), 1e-10)
	}
}

func TestTinyProbabilitiesKeepTheirDigits(t *testing.T) {
	const rate = 1000
	d := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{rate}}}}
	h := mustBuild(t, d, [2]int{}, Grid{Starts: []float64{0, 1e-15, 0.5}})
	assertClose(t, "pi", h.initial(), []float64{-math.Expm1(-rate * 1e-15), math.Exp(-rate * 1e-15), math.Exp(-rate * 0.5)}, 1e-11)
	assertClose(t, "E", h.PDifferent[:1], []float64{1e-15}, 1e-9)
}

func TestIsolationForEverHasNoAncestor(t *testing.T) {
	d := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{1000, 1000}}}}
	for _, grid := range []Grid{AutoGrid(d, between, 8), PaperGrid(d, between, 8)} {
		if _, err := Build(d, between, grid); !errors.Is(err, ErrNoAncestor) {
			t.Errorf("got %v, want ErrNoAncestor", err)
		}
	}
}

func TestIntervalsWithoutCoalescenceAreNoStates(t *testing.T) {
	d := testenv.History(t, "iim", map[string]float64{"isolation_period": 1e-3, "migration_period": 1e-3, "coal_rate": 1000, "recomb_rate": 0.4})
	h := mustBuild(t, d, between, PaperGrid(d, between, 10))
	assertClose(t, "pi", h.initial(), slices.Repeat([]float64{0.2}, 5), 1e-12)
	assertClose(t, "first start", h.Starts[:1], []float64{2e-3}, 0)
}
