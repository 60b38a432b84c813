package align

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

// withOutgroup has two close haplotypes, and a distant one twice. Its private divergence
// is 2% in the first half and 6% in the second. The pair's own is higher in the first.
func withOutgroup(half int) genome {
	g := make(genome, 4)
	for h := range g {
		g[h] = bytes.Repeat([]byte{'A'}, 2*half)
	}
	for site := 0; site < 2*half; site += 50 {
		second := site / half
		for i := range 1 + 2*second {
			g[2][site+10*i+5], g[3][site+10*i+5] = 'C', 'C'
		}
		if site%(100+900*second) == 0 {
			g[0][site] = 'T'
		}
	}
	g[0][2*half-1] = 'T'
	return g
}

func TestAnOutgroupGivesTheMutationMap(t *testing.T) {
	const half = 60_000
	g := withOutgroup(half)
	for name, c := range map[string]struct{ text, pair, outgroup string }{
		"fasta":       {g.fasta(), "0,1", "2"},
		"phylip":      {g.phylip(), "0,1", "2"},
		"maf":         {g.alignment(rand.New(rand.NewPCG(1, 2)), 3000, false), "0,1", "2"},
		"multihetsep": {g.multihetsep(), "0,1", "3"},
		"vcf":         {g.vcf("variants"), "S0", "S1"},
	} {
		opts, path := Options{Pair: c.pair, BlockSize: half / 2, Masks: Masks{AllCallable: true, Trust: []string{"all"}}}, save(t, c.text)
		plain := mustLoad(t, opts, path)
		opts.Outgroup = c.outgroup
		data := mustLoad(t, opts, path)
		if len(data.Tracks) != 1 || spell(data.Blocks()) != spell(plain.Blocks()) || data.Maps != (Maps{Mutation: true, Outgroup: c.outgroup}) {
			t.Fatalf("%s: the outgroup has changed the pairs, or the maps are %+v", name, data.Maps)
		}
		blocks := data.Mapped().Blocks()
		for i, want := range map[int]float64{0: 0.5, 3: 1.5} {
			if got := float64(blocks[i].Counts().Called()) / (half / 2); math.Abs(got-want) > 0.02 {
				t.Errorf("%s: block %d is stretched by %.3f, want %g", name, i, got, want)
			}
		}
	}
}

func TestOutgroupsThatAreRefused(t *testing.T) {
	g := withOutgroup(2000)
	alignment := save(t, g.fasta())
	for want, c := range map[string]struct {
		path, pair string
		rates      KnownRates
	}{
		"leave one out":             {alignment, "0,1", KnownRates{Outgroup: "2", MutationMap: []string{"m.bedgraph"}}},
		`--outgroup: unknown`:       {alignment, "0,1", KnownRates{Outgroup: "gorilla"}},
		"is in a pair":              {alignment, "0,1", KnownRates{Outgroup: "1"}},
		"so it is no outgroup":      {alignment, "0,2", KnownRates{Outgroup: "1"}},
		"0/1/2 text holds one pair": {save(t, sampleSymbols), "", KnownRates{Outgroup: "2"}},
		"was made without one":      {save(t, pack(t, mustLoad(t, Options{Pair: "0,1"}, alignment))), "", KnownRates{Outgroup: "2"}},
	} {
		_, err := Load(t.Context(), []string{c.path}, Options{Pair: c.pair, KnownRates: c.rates})
		wantError(t, err, want)
	}
}
