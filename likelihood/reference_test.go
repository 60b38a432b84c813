package likelihood_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

// loadWhole reads a public file as one chain for each sequence.
func loadWhole(t *testing.T, path, pair string) *align.Dataset {
	t.Helper()
	data, err := align.Load(t.Context(), []string{testenv.Shared(t, path)}, align.Options{Pair: pair})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func checkOnPaperGrid(t *testing.T, data *align.Dataset, history demography.Demography, states int, want float64) {
	t.Helper()
	local, err := likelihood.NewLocal(data.Blocks(), likelihood.Options{Grid: likelihood.GridPaper, States: states}, 1)
	if err != nil {
		t.Fatal(err)
	}
	results, err := local.Evaluate(t.Context(), []demography.Demography{history})
	if err != nil {
		t.Fatal(err)
	}
	if got := results[0].Total(); !(math.Abs(got/want-1) <= 1e-9) {
		t.Errorf("the log-likelihood is %.15g, want %.15g", got, want)
	}
}

func TestAgreesWithIMCoalHMM(t *testing.T) {
	loaded := map[string]*align.Dataset{}
	for i, c := range testenv.Cases[testenv.IMCoalHMMCase](t, "imcoalhmm.json") {
		if len(c.LogLikelihood) == 0 {
			t.Errorf("case %d has no log-likelihoods", i)
		}
		for file, want := range c.LogLikelihood {
			if loaded[file] == nil {
				loaded[file] = loadWhole(t, "data/symbols/"+file, "")
			}
			t.Run(fmt.Sprintf("%d %s %s", i, c.Model, file), func(t *testing.T) {
				checkOnPaperGrid(t, loaded[file], testenv.History(t, c.Model, c.Parameters), c.States, want)
			})
		}
	}
}

// The counts are those of data/SOURCES.md. Each pair is one individual, so no phase is drawn.
func TestAgreesWithAnIndependentPassOnRealGenomes(t *testing.T) {
	history := testenv.History(t, "isolation", map[string]float64{"split_time": 2e-5, "coal_rate": 2000, "recomb_rate": 0.2})
	for _, c := range []struct {
		chromosome, pair string
		counts           align.Counts
	}{
		{"chr21", "0,1", align.Counts{Same: 24124896, Different: 27786, Missing: 9441414}},
		{"chr22", "4,5", align.Counts{Same: 21460961, Different: 16948, Missing: 13241524}},
	} {
		t.Run(c.chromosome, func(t *testing.T) {
			data := loadWhole(t, "data/multihetsep/Yoruba_French.double."+c.chromosome+".multihetsep.txt.gz", c.pair)
			if got := data.Counts(); got != c.counts {
				t.Errorf("the counts are %+v, want %+v", got, c.counts)
			}
			const states = 10
			block := &data.Blocks()[0]
			hmm := testenv.Must(ctmc.Build(history, block.Populations, ctmc.PaperGrid(history, block.Populations, states)))
			checkOnPaperGrid(t, data, history, states, nonNegativePass(hmm, block))
		})
	}
}
