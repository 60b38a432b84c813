package replica

import (
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

var history = demography.Isolation().Build([]float64{1e-3, 1000, 0.4})

// threeHaplotypes has the pairs ab, ac and bc under one mask.
func threeHaplotypes(t *testing.T, blocks int, sites int64) *align.Dataset {
	t.Helper()
	data := &align.Dataset{}
	for i, names := range [][2]string{{"a", "b"}, {"a", "c"}, {"b", "c"}} {
		pair := [2]int{0, min(i, 1)}
		track := testdataset.Spec{History: history, Pairs: [][2]int{pair}, Blocks: blocks, Sites: sites, Masked: true}.Simulate(t).Tracks[0]
		track.Haplotypes = names
		data.Tracks = append(data.Tracks, track)
	}
	return data
}

func symbols(blocks []align.Block) (sites []align.Symbol) {
	for i := range blocks {
		for symbol, length := range blocks[i].Runs() {
			sites = append(sites, slices.Repeat([]align.Symbol{symbol}, int(length))...)
		}
	}
	return sites
}

func TestAReplicaKeepsTheMaskAndSharesHaplotypes(t *testing.T) {
	data := threeHaplotypes(t, 1, 2_500_000)
	layout := NewLayout(data)
	if !slices.Equal(layout.Bases, []int64{1e6, 1e6, 5e5}) || !slices.Equal(symbols(layout.Blocks), symbols(data.Blocks())) {
		t.Fatalf("cutting a long block gave places of %v, or changed its sites", layout.Bases)
	}
	copied := testenv.Must(layout.Simulate(t.Context(), Request{Truth: history, Seed: 1}, 2))
	actual, ab, ac, bc := symbols(data.Tracks[0].Blocks), symbols(copied.Tracks[0].Blocks), symbols(copied.Tracks[1].Blocks), symbols(copied.Tracks[2].Blocks)
	for site := range actual {
		if (actual[site] == align.Missing) != (ab[site] == align.Missing) {
			t.Fatalf("site %d is masked in only one of the data and the replica", site)
		}
		if ab[site] != align.Missing && ab[site]+ac[site]+bc[site] == align.Different {
			t.Fatalf("at site %d only one of three pairs differs, which no three bases can do", site)
		}
	}
	counts := copied.Tracks[1].Counts()
	if divergence := float64(counts.Different) / float64(counts.Called()); divergence < 0.0037 || divergence > 0.0043 {
		t.Errorf("the divergence between the populations is %v, want twice 0.002", divergence)
	}
}

func TestScoringPartsEqualsScoringTheWholeReplica(t *testing.T) {
	layout := NewLayout(threeHaplotypes(t, mostPlaces+5, 5000))
	moved := demography.Isolation().Build([]float64{1.000001e-3, 1000, 0.4})
	query := likelihood.Query{History: history, Directions: []likelihood.Direction{{Toward: moved, Step: 1e-6}}}
	requests, options := []Request{{Truth: history, Seed: 1}, {Truth: history, Seed: 2}}, likelihood.Options{States: 8}
	got := testenv.Must(testenv.Must(NewLocal(layout, query, options, 3)).Score(t.Context(), requests))
	for i, request := range requests {
		whole := testenv.Must(layout.Simulate(t.Context(), request, 1))
		byBlock := testenv.Must(testenv.Must(likelihood.NewLocal(whole.Blocks(), options, 1)).Differentiate(t.Context(), []likelihood.Query{query}))[0]
		want := likelihood.NewResult(len(layout.Bases), 1)
		for block, place := range layout.Place {
			want.PerBlock[place] += byBlock.PerBlock[block]
			want.Slopes[place] += byBlock.Slopes[block]
		}
		if !floats.EqualApprox(got[i].PerBlock, want.PerBlock, 1e-12) || !floats.EqualApprox(got[i].Slopes, want.Slopes, 1e-10) {
			t.Errorf("replica %d scores differently in parts", i)
		}
	}
	if got[0].Total() == got[1].Total() {
		t.Error("two seeds gave one replica")
	}
}

func TestAThinnedReplicaScoresItsPlacesAsTheWholeOneDoes(t *testing.T) {
	layout := NewLayout(threeHaplotypes(t, 2*mostPlaces+5, 5000))
	scorer := testenv.Must(NewLocal(layout, likelihood.Query{History: history}, likelihood.Options{States: 8}, 2))
	whole := testenv.Must(scorer.Score(t.Context(), []Request{{Truth: history, Seed: 1}}))[0]
	for _, oneIn := range []int{2, 4, 1000} {
		request := Request{Truth: history, Seed: 1, OneIn: oneIn}
		thinned, included := testenv.Must(scorer.Score(t.Context(), []Request{request}))[0], 0
		for place, want := range whole.PerBlock {
			if request.Includes(place) {
				included++
			} else {
				want = 0
			}
			if thinned.PerBlock[place] != want {
				t.Fatalf("one in %d: place %d scores %v, want %v", oneIn, place, thinned.PerBlock[place], want)
			}
		}
		if excess := included - len(whole.PerBlock)/oneIn; excess < 0 || excess > 8 {
			t.Errorf("one in %d of %d places makes %d", oneIn, len(whole.PerBlock), included)
		}
	}
}

func TestPartsSurviveEncoding(t *testing.T) {
	part := NewLayout(threeHaplotypes(t, 2, 5000)).Parts()[0]
	encoded := part.Append(nil)
	scorer := testenv.Must(likelihood.NewScorer(likelihood.Query{History: history}, likelihood.Options{}))
	if got := testenv.Must(testenv.Must(DecodePart(encoded)).Score(Request{Truth: history, Seed: 1}, scorer)); !reflect.DeepEqual(got, testenv.Must(part.Score(Request{Truth: history, Seed: 1}, scorer))) {
		t.Error("a decoded part simulates other data")
	}
	for length := range encoded {
		if _, err := DecodePart(encoded[:length]); err == nil {
			t.Fatalf("a part cut to %d of %d bytes was accepted", length, len(encoded))
		}
	}
	part.masks[0].Append(align.Same, 2*placeBases)
	if _, err := DecodePart(part.Append(nil)); err == nil {
		t.Error("a block longer than any place was accepted")
	}
}

func TestUnphasedPairsGetTheirUnseenHaplotypes(t *testing.T) {
	design, pairs := describe(&align.Dataset{Tracks: []align.Track{
		{Haplotypes: [2]string{"x:0", "x:1"}, Individuals: [2]string{"x", "x"}},
		{Haplotypes: [2]string{"x:0", "y:0"}, Individuals: [2]string{"x", "y"}, Populations: [2]int{0, 1}, Unphased: true},
		{Populations: [2]int{1, 1}},
	}})
	want := sim.Design{Populations: []int{0, 0, 1, 1, 1, 1}, Unphased: [][2]int{{0, 1}, {2, 5}}}
	if !reflect.DeepEqual(design, want) || !slices.Equal(pairs, [][2]int{{0, 1}, {0, 2}, {3, 4}}) {
		t.Errorf("got %+v and %v", design, pairs)
	}
}

func TestPlacesAreMeasuredInAverageBasesUnderADilation(t *testing.T) {
	data := threeHaplotypes(t, 1, 5_000_000).Treated(func(_ *align.Track, t *align.Treatment) { t.Dilation = 2 })
	layout := NewLayout(data)
	if !slices.Equal(layout.Bases, []int64{1e6, 1e6, 5e5}) {
		t.Errorf("the places have %v bases", layout.Bases)
	}
	_, err := DecodePart(layout.Parts()[0].Append(nil))
	testenv.NoError(t, err)
}
