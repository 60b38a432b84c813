package likelihood_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

var interiorPoints = flag.Int("interior", 12, "random points of the search box to check, besides its corners")

// nonNegativePass is the textbook forward pass with runs taken by repeated
// squaring. It never subtracts, so it is accurate whatever the model.
func nonNegativePass(h ctmc.HMM, block *align.Block) (logLikelihood float64) {
	type power struct {
		*mat.Dense
		log float64
	}
	n := len(h.PDifferent)
	state := mat.NewVecDense(n, nil)
	for i := range n {
		state.SetVec(i, floats.Sum(h.Joint[i*n:][:n]))
	}
	normalise := func(values []float64) float64 {
		largest := floats.Max(values)
		floats.Scale(1/largest, values)
		return math.Log(largest)
	}
	var powers [3][]power
	for symbol := range powers {
		step := mat.NewDense(n, n, nil)
		step.Apply(func(to, from int, _ float64) float64 {
			return h.Joint[from*n+to] / state.AtVec(from) * [...]float64{1 - h.PDifferent[to], h.PDifferent[to], 1}[symbol]
		}, step)
		powers[symbol] = []power{{step, 0}}
	}
	next := mat.NewVecDense(n, nil)
	run := func(symbol align.Symbol, length int64) {
		for bit := 0; length>>bit > 0; bit++ {
			if bit == len(powers[symbol]) {
				root, square := powers[symbol][bit-1], &mat.Dense{}
				square.Mul(root.Dense, root.Dense)
				powers[symbol] = append(powers[symbol], power{square, 2*root.log + normalise(square.RawMatrix().Data)})
			}
			if length>>bit&1 == 1 {
				next.MulVec(powers[symbol][bit].Dense, state)
				state, next = next, state
				logLikelihood += powers[symbol][bit].log + normalise(state.RawVector().Data)
			}
		}
	}
	for gap := range block.Gaps() {
		if run(align.Same, gap.Same); gap.Missing == 0 {
			run(align.Different, 1)
		}
		run(align.Missing, gap.Missing)
	}
	run(align.Same, block.Tail())
	return logLikelihood + math.Log(mat.Sum(state))
}

func TestNoPointOfTheSearchBoxGivesAWrongValue(t *testing.T) {
	blocks := loadWhole(t, "data/symbols/extremes.txt.gz", "").Blocks()
	// Wider than the box that a fit derives from these data.
	box := map[demography.Kind][2]float64{
		demography.Time: {1e-7, 0.1}, demography.CoalRate: {10, 2e6}, demography.RecombRate: {1e-6, 100}, demography.MigrationRate: {0.01, 2e5},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for grid, cut := range map[likelihood.Grid]func(demography.Demography, [2]int, int) ctmc.Grid{
		likelihood.GridAuto: ctmc.AutoGrid, likelihood.GridPaper: ctmc.PaperGrid,
	} {
		const states = 16
		local := testenv.Must(likelihood.NewLocal(blocks, likelihood.Options{Grid: grid, States: states}, 1))
		single := testenv.Must(likelihood.NewLocal(blocks, likelihood.Options{Grid: grid, States: states, Single: true}, 1))
		for _, model := range []*demography.Model{demography.Isolation(), demography.IIM()} {
			corners := 1 << len(model.Parameters)
			for point := range corners + *interiorPoints {
				var values []float64
				for k, p := range model.Parameters {
					unit := float64(point >> k & 1)
					if point >= corners {
						unit = random.Float64()
					}
					values = append(values, box[p.Kind][0]*math.Pow(box[p.Kind][1]/box[p.Kind][0], unit))
				}
				history, pair := model.Build(values), blocks[0].Populations
				results, err := local.Evaluate(t.Context(), []demography.Demography{history})
				if err != nil {
					t.Errorf("%s grid at %v: %v", grid, values, err)
					continue
				}
				want := nonNegativePass(testenv.Must(ctmc.Build(history, pair, cut(history, pair, states))), &blocks[0])
				if got := results[0].Total(); !(math.Abs(got/want-1) <= 1e-9) {
					t.Errorf("%s grid at %v: got %.12g, want %.12g", grid, values, got, want)
				}
				// Single precision has one guard for values alone, and another with slopes.
				sloped := likelihood.Query{History: history, Directions: queryAt(model, values, 1e-6).Directions[:1]}
				for _, query := range []likelihood.Query{{History: history}, sloped} {
					got := testenv.Must(single.Differentiate(t.Context(), []likelihood.Query{query}))[0].Total()
					if !(math.Abs(got-want) <= 1e-5*float64(blocks[0].GapCount())+1e-9*-want) {
						t.Errorf("%s grid at %v, in single precision with %d slopes: got %.12g, want %.12g", grid, values, len(query.Directions), got, want)
					}
				}
			}
		}
	}
}
