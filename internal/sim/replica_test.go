package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func plainTemplates(count int, sites, binSize int64) []align.Block {
	template := align.Block{BinSize: binSize}
	template.Append(align.Same, sites)
	return slices.Repeat([]align.Block{template}, count)
}

func spell(block *align.Block) (symbols []align.Symbol) {
	add := func(symbol align.Symbol, n int64) {
		symbols = append(symbols, slices.Repeat([]align.Symbol{symbol}, int(n))...)
	}
	for gap := range block.Gaps() {
		add(align.Same, gap.Same)
		add(align.Missing, gap.Missing)
		add(align.Different, int64(oneIf(gap.Missing == 0)))
	}
	add(align.Same, block.Tail())
	return symbols
}

func replica(t *testing.T, d demography.Demography, templates []align.Block, pairs [][2]int, design Design, seed uint64) []align.Block {
	t.Helper()
	blocks, err := Replica(t.Context(), d, templates, pairs, design, seed)
	testenv.NoError(t, err)
	return blocks
}

// TestReplicaKeepsTheShape uses one pair twice over, with two masks and extents.
func TestReplicaKeepsTheShape(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for seed := range uint64(100) {
		whole := align.Block{Start: 1000}
		whole.Append(align.Same, 5000)
		masked := align.Block{Contig: "chr7", Start: 1000 + rng.Int64N(500), Populations: [2]int{0, 1}}
		for range rng.IntN(80) {
			masked.Append(align.Symbol(rng.IntN(3)), 1+rng.Int64N(50))
		}
		templates, pairs := []align.Block{whole, masked, whole}, [][2]int{{0, 1}, {1, 0}, {int(seed % 2), 2}}
		count := 2 + int(seed%2) // with and without a third haplotype
		design := Design{Populations: []int{0, 1, 1}}
		blocks := replica(t, constant(10, 0.4), templates[:count], pairs[:count], design, seed)
		if !reflect.DeepEqual(blocks, replica(t, constant(10, 0.4), templates[:count], pairs[:count], design, seed)) {
			t.Fatal("one seed gave two replicas")
		}
		want := spell(&masked)
		for i, symbol := range spell(&blocks[0])[masked.Start-whole.Start:][:len(want)] {
			if want[i] != align.Missing {
				want[i] = symbol
			}
		}
		got := &blocks[1]
		if !slices.Equal(spell(got), want) || got.Contig != "chr7" || got.Start != masked.Start || got.Populations != masked.Populations {
			t.Fatalf("seed %d: the replica is not the whole pair under the template's mask", seed)
		}
	}
}

// TestReplicaDivergence checks Jukes-Cantor where repeated mutation matters:
// a pair differs with chance 3/4 (1 - E exp(-8T/3)).
func TestReplicaDivergence(t *testing.T) {
	const split, coalRate = 0.1, 10
	d := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{coalRate, coalRate}}, {Start: split, CoalRates: []float64{coalRate}},
	}}
	want := func(split float64) float64 { return 0.75 * (1 - math.Exp(-8*split/3)*coalRate/(coalRate+8.0/3)) }
	// The first pair is on its own; the others share haplotype 3.
	pairs, design := [][2]int{{0, 1}, {2, 3}, {3, 4}}, Design{Populations: []int{0, 1, 0, 1, 1}}
	var shares [3]sample
	for rep := range replicates(200) {
		for i, block := range replica(t, d, plainTemplates(3, 5000, 0), pairs, design, uint64(rep)) {
			shares[i] = append(shares[i], float64(block.Counts().Different)/5000)
		}
	}
	for i, split := range []float64{split, split, 0} {
		shares[i].hasMean(t, fmt.Sprint("divergence of pair ", i), want(split), 0)
	}
}

func TestReplicaBins(t *testing.T) {
	pairs, design := [][2]int{{0, 1}, {2, 3}, {3, 4}}, Design{Populations: []int{0, 1, 0, 1, 1}}
	plain, coarse := plainTemplates(3, 100_000, 0), plainTemplates(3, 1000, 100)
	plain[2].Start, coarse[2].Start = 700, 700 // in bases, whatever the bins
	bases := replica(t, isolation(), plain, pairs, design, 1)
	for i, binned := range replica(t, isolation(), coarse, pairs, design, 1) {
		var want []align.Symbol
		for bin := range slices.Chunk(spell(&bases[i]), 100) {
			want = append(want, slices.Max(bin))
		}
		if !slices.Equal(spell(&binned), want) || binned.BinSize != 100 {
			t.Errorf("pair %d: the bins do not follow their bases", i)
		}
	}
}

func TestReplicaSharesHaplotypes(t *testing.T) {
	pairs := [][2]int{{0, 1}, {1, 2}, {0, 2}}
	for _, unphased := range [][][2]int{nil, {{0, 1}, {2, 3}}} {
		blocks := replica(t, isolation(), plainTemplates(3, 200_000, 0), pairs, Design{Populations: []int{0, 0, 1, 1}, Unphased: unphased}, 1)
		a, b, c := spell(&blocks[0]), spell(&blocks[1]), spell(&blocks[2])
		for i := range a {
			if a[i]+b[i]+c[i] == 1 {
				t.Fatalf("at site %d only one of three haplotypes' pairs differs", i)
			}
		}
	}
}

// TestReplicaPhase looks at a short locus without recombination. Say that
// haplotype 0 differs from an outsider at k of its individual's m heterozygous
// sites: with random phase k is binomial, and with true phase it varies more.
func TestReplicaPhase(t *testing.T) {
	spread := func(unphased ...[2]int) (scores sample) {
		for rep := range replicates(500) {
			blocks := replica(t, constant(200, 0), plainTemplates(2, 2000, 0), [][2]int{{0, 1}, {0, 2}}, Design{Populations: []int{0, 0, 0}, Unphased: unphased}, uint64(rep))
			k, m, outside := 0.0, 0.0, spell(&blocks[1])
			for i, symbol := range spell(&blocks[0]) {
				m, k = m+float64(symbol), k+float64(symbol*outside[i])
			}
			if m > 0 {
				scores = append(scores, (2*k-m)*(2*k-m)/m)
			}
		}
		return scores
	}
	spread([2]int{0, 1}).hasMean(t, "chi-square under random phase", 1, 0)
	if mean, _, _, _ := spread().moments(); mean < 2 {
		t.Errorf("chi-square under true phase is %g, as if it were random", mean)
	}
}

func TestReplicaRefusesBadDesigns(t *testing.T) {
	two := Design{Populations: []int{0, 1}}
	for name, c := range map[string]struct {
		templates []align.Block
		pairs     [][2]int
		design    Design
	}{
		"no pair":            {plainTemplates(1, 10, 0), nil, two},
		"unknown haplotype":  {plainTemplates(1, 10, 0), [][2]int{{0, 2}}, two},
		"one haplotype":      {plainTemplates(1, 10, 0), [][2]int{{1, 1}}, two},
		"unknown population": {plainTemplates(1, 10, 0), [][2]int{{0, 1}}, Design{Populations: []int{0, 2}}},
		"two bin sizes":      {append(plainTemplates(1, 10, 0), plainTemplates(1, 10, 100)...), [][2]int{{0, 1}, {0, 1}}, two},
	} {
		if _, err := Replica(t.Context(), isolation(), c.templates, c.pairs, c.design, 1); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestAReplicaStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var template align.Block
	template.Append(align.Same, 1_000_000)
	_, err := Replica(ctx, isolation(), []align.Block{template}, [][2]int{{0, 1}}, Design{Populations: []int{0, 1}}, 1)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

// TestReplicaMissesNothingBetweenHaploids has a diploid, and then two haploids of its population.
func TestReplicaMissesNothingBetweenHaploids(t *testing.T) {
	design := Design{Populations: make([]int, 4), Diploids: 1}
	templates, pairs := plainTemplates(2, 1_000_000, 1), [][2]int{{0, 1}, {2, 3}}
	history := isolation()
	exact := replica(t, history, templates, pairs, design, 1)
	history.Genome.MissedHets = 0.9
	called := replica(t, history, templates, pairs, design, 1)
	for i, want := range []float64{0.1, 1} {
		kept := float64(called[i].Counts().Different) / float64(exact[i].Counts().Different)
		if kept < 0.7*want || kept > 1.3*want {
			t.Errorf("pair %v keeps %.2f of its differences, want about %g", pairs[i], kept, want)
		}
	}
}
