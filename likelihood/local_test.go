package likelihood

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// maskedPairs has one place for twelve pairs of three kinds, with masked runs in common and some of their own.
func maskedPairs(rng *rand.Rand, treatment align.Treatment) []align.Block {
	blocks := make([]align.Block, 12)
	for i := range blocks {
		blocks[i].Populations, blocks[i].Treatment = [2]int{i / 8, min(i/4, 1)}, treatment
	}
	for range 300 {
		same, missing := rng.Int64N(1<<rng.IntN(10)), rng.Int64N(1<<rng.IntN(10))
		for i := range blocks {
			blocks[i].Append(align.Symbol(rng.IntN(3)), 1)
			blocks[i].Append(align.Same, same)
			blocks[i].Append(align.Missing, missing)
		}
	}
	return blocks
}

func TestBitsDependNeitherOnSharedMasksNorOnTheBudget(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var queries []Query
	for i := range queriesTogether + 2 {
		at := func(recombRate float64) demography.Demography {
			return demography.Isolation().Build([]float64{1e-3, 1000 + 50*float64(i), recombRate})
		}
		queries = append(queries, Query{History: at(0.4), Directions: []Direction{{Toward: at(0.400001), Step: 1e-6}}})
	}
	for _, treatment := range []align.Treatment{{}, {DeadTime: 10}, {DeadTime: 10, Window: 500}} {
		whole := maskedPairs(rng, treatment)
		shared := slices.Clone(whole)
		align.ShareMasks(shared)
		if align.Bytes(shared) >= align.Bytes(whole) {
			t.Fatal("no mask is shared")
		}
		want := testenv.Must(testenv.Must(NewLocal(whole, Options{States: 8}, 1)).Differentiate(t.Context(), queries))
		for kept, budget := range []int64{0, CompiledBytes(shared[:4]), CompiledBytes(shared) - 1, CompiledBudget} {
			local := testenv.Must(newLocal(shared, Options{States: 8}, 2, budget))
			if len(local.kept) != kept {
				t.Errorf("%d bytes keep %d chunks, want %d", budget, len(local.kept), kept)
			}
			if got := testenv.Must(local.Differentiate(t.Context(), queries)); !reflect.DeepEqual(got, want) {
				t.Errorf("%+v with %d chunks kept: the results differ", treatment, kept)
			}
		}
	}
}
