package align

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// bedGraphOf gives contig c a rate for each stretch of a length.
func bedGraphOf(tb testing.TB, length int, rates ...float64) []string {
	tb.Helper()
	var out strings.Builder
	for i, rate := range rates {
		fmt.Fprintln(&out, "c", i*length, (i+1)*length, rate)
	}
	return []string{save(tb, out.String())}
}

// evenRows is a multihetsep with a difference at every hundredth base.
func evenRows(tb testing.TB, length int) string {
	tb.Helper()
	var out strings.Builder
	for position := 100; position <= length; position += 100 {
		fmt.Fprintf(&out, "c\t%d\t100\tAC\n", position)
	}
	return save(tb, out.String())
}

func TestFlatMapsChangeNothing(t *testing.T) {
	path := save(t, randomGenome(rand.New(rand.NewPCG(1, 2)), 2, 9000, 30).multihetsep())
	plain := mustLoad(t, Options{BlockSize: 700}, path)
	if plain.Mapped() != plain {
		t.Error("data without a map are copied")
	}
	rates := KnownRates{MutationMap: bedGraphOf(t, 3000, 1.3e-8, 1.3e-8), RecombinationMap: bedGraphOf(t, 9000, 0.7)}
	data := mustLoad(t, Options{BlockSize: 700, KnownRates: rates}, path)
	mapped := data.Mapped()
	if spell(mapped.Blocks()) != spell(plain.Blocks()) || mapped.Blocks()[0].Dilation != 0 {
		t.Error("the sites have changed")
	}
	if mapped.Mapped() != mapped || mapped.Maps != (Maps{Mutation: true, Recombination: true}) || WritePacked(io.Discard, mapped) == nil {
		t.Errorf("the mapped data do not know that they are, and have %+v", mapped.Maps)
	}
	if len(data.Warnings) != 1 || !strings.Contains(data.Warnings[0], "the rest is taken to have the mean rate") {
		t.Errorf("the warnings are %q", data.Warnings)
	}
}

func TestMappedLengthsFollowTheRates(t *testing.T) {
	const length = 102_400
	path := evenRows(t, 4*length)
	for name, c := range map[string]struct {
		rates         KnownRates
		dilation      int64
		called, bases [4]float64
	}{
		"mutation":      {KnownRates{MutationMap: bedGraphOf(t, length, 1, 2, 3, 2)}, 2, [4]float64{0.5, 1, 1.5, 1}, [4]float64{1, 1, 1, 1}},
		"recombination": {KnownRates{RecombinationMap: bedGraphOf(t, length, 1, 11, 2, 2)}, 4, [4]float64{1, 1, 1, 1}, [4]float64{0.25, 2.75, 0.5, 0.5}},
		"both, in part": {
			KnownRates{MutationMap: bedGraphOf(t, length, 3, 1, 2), RecombinationMap: bedGraphOf(t, length, 1, 3)},
			3, [4]float64{1.5, 0.5, 1, 1}, [4]float64{0.5, 1.5, 1, 1},
		},
		"none recombines": {
			KnownRates{RecombinationMap: bedGraphOf(t, length, 0, 2, 1, 1)},
			MaxDilation, [4]float64{1, 1, 1, 1}, [4]float64{1.0 / MaxDilation, 2, 1, 1},
		},
	} {
		for i, block := range mustLoad(t, Options{BlockSize: length, KnownRates: c.rates}, path).Mapped().Blocks() {
			counts := block.Counts()
			if block.Dilation != c.dilation || counts.Different != length/100 ||
				math.Abs(float64(counts.Called())-c.called[i]*length) > 3 || math.Abs(float64(block.Bases())-c.bases[i]*length) > 3 {
				t.Errorf("%s: block %d has a dilation of %d, %d bases and %+v", name, i, block.Dilation, block.Bases(), counts)
			}
		}
	}
}

// differencesOf lists the places of a block's differences.
func differencesOf(contig *Contig, block *Block) (places []int64) {
	for symbol, sites := range contig.placedRuns(block) {
		if symbol == Different {
			places = append(places, sites.Start)
		}
	}
	return places
}

func TestPairsShareCoordinatesAndKeepTheirDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for trial := range 20 {
		g := randomGenome(rng, 3, 20_000, 40)
		for range 30 { // columns that one pair drops
			site := 1 + rng.IntN(len(g[0])-10)
			copy(g[0][site:], "---")
			copy(g[1][site:], "---")
		}
		var mutation, recombination strings.Builder
		for start := 0; start < len(g[0]); start += 333 {
			fmt.Fprintln(&mutation, "data", start, start+333, rng.IntN(5))
			fmt.Fprintln(&recombination, "DATA", start, start+300, rng.IntN(3)*rng.IntN(20))
		}
		data := mustLoad(t, Options{
			Populations: []Population{{"A", []string{"0", "1", "2"}}}, BlockSize: int64(1 + rng.IntN(5000)), Masks: Masks{Trust: []string{"maps"}},
			KnownRates: KnownRates{MutationMap: []string{save(t, mutation.String())}, RecombinationMap: []string{save(t, recombination.String())}},
		}, save(t, g.fasta()))
		before := spell(data.Blocks())
		mapped, coordinates := data.Mapped(), data.Coordinates("data")
		for i := range data.Tracks {
			own, changed := &data.Tracks[i], &mapped.Tracks[i]
			for _, blocks := range changed.ByContig() {
				if len(blocks) != len(own.Blocks) {
					t.Fatalf("trial %d: %d blocks became %d", trial, len(own.Blocks), len(blocks))
				}
			}
			for k := range own.Blocks {
				was, is := differencesOf(&own.Contigs[0], &own.Blocks[k]), differencesOf(&changed.Contigs[0], &changed.Blocks[k])
				if len(was) != len(is) || changed.Blocks[k].Start != coordinates.Mapped(own.Blocks[k].Start) {
					t.Fatalf("trial %d: a block has moved, or its %d differences became %d", trial, len(was), len(is))
				}
				free := int64(0)
				for n, place := range is {
					if want := max(coordinates.Mapped(was[n]), free); place != want {
						t.Fatalf("trial %d: the difference at %d came to %d, want %d", trial, was[n], place, want)
					}
					free = place + 1
				}
			}
		}
		if _, err := DecodeBlocks(AppendBlocks(nil, mapped.Blocks())); err != nil || spell(data.Blocks()) != before {
			t.Fatalf("trial %d: the real data have changed, or the mapped ones do not decode: %v", trial, err)
		}
	}
}

func TestBinsTakeOnlyARecombinationMap(t *testing.T) {
	path, rates := save(t, ">c\n"+strings.Repeat("TTTTTTTK", 200)+"\n"), bedGraphOf(t, 80_000, 1, 3)
	blocks := mustLoad(t, Options{BlockSize: 80_000, KnownRates: KnownRates{RecombinationMap: rates}}, path).Mapped().Blocks()
	for i, want := range []Counts{{700, 100, 0}, {700, 100, 1600}} {
		if got := blocks[i].Counts(); got.Called() != want.Called() || got.Different != want.Different || math.Abs(float64(got.Missing-want.Missing)) > 2 {
			t.Errorf("block %d has %+v, want %+v", i, got, want)
		}
	}
	_, err := Load(t.Context(), []string{path}, Options{KnownRates: KnownRates{MutationMap: rates}})
	wantError(t, err, "--mutation-map needs single bases")
}

func TestMapsThatDoNotFitTheData(t *testing.T) {
	path := save(t, "chr1\t500\t500\tAC\nchr1\t1000\t500\tAC\nchr2\t1000\t1000\tAC\n")
	for text, want := range map[string]string{
		"1 0 1000 1\n2 0 1000 1":       "shares no contig name with the data: it has 1, 2, and the data have chr1, chr2",
		"chr1 0 1000 1\n2 0 1000 1":    `has rows for "2", which the data lack, and none for their "chr2": spell the contigs as the data do (--trust maps`,
		"chr1 0 800 1":                 "covers 40.0% of the called bases, and nothing of chr2",
		"chr1 0 1000 0\nchr2 0 1000 0": "a rate of 0 at every called base",
		"chr1 0 1000 0\nchr2 0 1000 1": "a rate of 0 at 2 of the 3 differences",
		"chr1 0 1000 1\nchr2 0 10 -1":  "line 2",
	} {
		_, err := Load(t.Context(), []string{path}, Options{KnownRates: KnownRates{MutationMap: []string{save(t, text)}}})
		wantError(t, err, want)
	}
}
