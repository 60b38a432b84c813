package likelihood_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

// scaled is the history when one parameter is multiplied by e^step.
func scaled(model *demography.Model, values []float64, k int, step float64) demography.Demography {
	values = slices.Clone(values)
	values[k] *= math.Exp(step)
	return model.Build(values)
}

func queryAt(model *demography.Model, values []float64, step float64) likelihood.Query {
	query := likelihood.Query{History: model.Build(values)}
	for k := range values {
		query.Directions = append(query.Directions, likelihood.Direction{Toward: scaled(model, values, k, step), Step: step})
	}
	return query
}

func TestSlopesMatchFiniteDifferences(t *testing.T) {
	allPairs := [][2]int{{0, 0}, {0, 1}, {1, 1}}
	for _, c := range []struct {
		model   *demography.Model
		values  []float64
		spec    testdataset.Spec
		options likelihood.Options
	}{
		{demography.Isolation(), []float64{1e-3, 1000, 0.4}, testdataset.Spec{}, likelihood.Options{Grid: likelihood.GridPaper}},
		{demography.IIM(), []float64{1e-3, 4e-3, 1000, 0.4, 250}, testdataset.Spec{Masked: true}, likelihood.Options{}},
		{demography.Epochs(2), []float64{1e-3, 3e-3, 0.5, 1800, 700, 1200, 900, 1500, 600, 150, 400}, testdataset.Spec{Pairs: allPairs, Masked: true}, likelihood.Options{}},
		{demography.SizeHistory(5), []float64{5000, 9000, 2500, 1500, 2000, 0.3}, testdataset.Spec{Pairs: allPairs[:1], BinSize: 100, Sites: 20_000}, likelihood.Options{States: 50}},
	} {
		t.Run(c.model.Name, func(t *testing.T) {
			// Data from another history, so that the slopes are not near 0.
			c.spec.History, c.spec.Blocks = scaled(c.model, c.values, 0, 0.5), 2
			local := testenv.Must(likelihood.NewLocal(c.spec.Simulate(t).Blocks(), c.options, 0))
			result := testenv.Must(local.Differentiate(t.Context(), []likelihood.Query{queryAt(c.model, c.values, 1e-7)}))[0]
			if plain := testenv.Must(local.Evaluate(t.Context(), []demography.Demography{c.model.Build(c.values)}))[0]; !slices.Equal(plain.PerBlock, result.PerBlock) {
				t.Errorf("the values are %v with slopes and %v without", result.PerBlock, plain.PerBlock)
			}
			const step = 2e-5
			for k, name := range c.model.Names() {
				around := testenv.Must(local.Evaluate(t.Context(), []demography.Demography{scaled(c.model, c.values, k, -step), scaled(c.model, c.values, k, step)}))
				for block := range result.PerBlock {
					got, want := result.BlockSlopes(block)[k], (around[1].PerBlock[block]-around[0].PerBlock[block])/(2*step)
					// Rounding the block's total limits how well want is known.
					if !scalar.EqualWithinAbsOrRel(got, want, 2e-9*-result.PerBlock[block], 1e-6) {
						t.Errorf("block %d, %s: the slope is %.9g, want %.9g", block, name, got, want)
					}
				}
			}
		})
	}
}

// A lone bin differs unless all its bases agree. With one exponential time t for
// all of them, and a difference at rate 2 t, that has a closed form.
func TestABinEmitsForAllItsBases(t *testing.T) {
	const rate, bases = 2000, 100
	bin := align.Block{BinSize: bases}
	bin.Append(align.Same, 1)
	history := demography.Demography{RecombRate: 0.2, Epochs: []demography.Epoch{{CoalRates: []float64{rate}}}}
	got := testenv.Must(testenv.Must(likelihood.NewLocal([]align.Block{bin}, likelihood.Options{States: 64}, 1)).Evaluate(t.Context(), []demography.Demography{history}))[0]
	if want := math.Log(rate / (rate + 2.0*bases)); !scalar.EqualWithinRel(got.Total(), want, 2e-3) {
		t.Errorf("got %v, want %v", got.Total(), want)
	}
}

func TestBadQueriesAreRefused(t *testing.T) {
	good := queryAt(demography.Isolation(), []float64{1e-3, 1000, 0.4}, 1e-6)
	local := testenv.Must(likelihood.NewLocal([]align.Block{{}}, likelihood.Options{}, 1))
	for cause, queries := range map[string][]likelihood.Query{
		"the same number": {good, {History: good.History}},
		"a step of 0":     {{History: good.History, Directions: []likelihood.Direction{{Toward: good.History}}}},
		"epochs":          {{History: good.History, Directions: []likelihood.Direction{{Step: 1}}}},
	} {
		_, err := local.Differentiate(t.Context(), queries)
		testenv.WantError(t, err, cause)
	}
}
