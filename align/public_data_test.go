package align

import (
	"fmt"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testenv"
)

// The expected counts are those listed with the data, in SOURCES.md.

func yorubaFrench(tb testing.TB) (paths []string) {
	for chromosome := 14; chromosome <= 22; chromosome++ {
		paths = append(paths, testenv.Shared(tb, fmt.Sprintf("data/multihetsep/Yoruba_French.double.chr%d.multihetsep.txt.gz", chromosome)))
	}
	return paths
}

func TestYorubaFrenchChromosomes(t *testing.T) {
	paths := yorubaFrench(t)
	across := mustLoad(t, Options{Pair: "0,4", BlockSize: DefaultBlockSize}, paths...).Tracks[0]
	yoruba := mustLoad(t, Options{Pair: "0,1"}, paths...).Tracks[0]
	for i, want := range [][5]int64{
		{19847830, 107288377, 63481516, 59758, 1243},
		{20029675, 102418999, 56161424, 57618, 1052},
		{83614, 90166265, 50384307, 57626, 1081},
		{206, 81151539, 49646631, 46704, 901},
		{50382, 78007784, 56446803, 59034, 1225},
		{253565, 59101970, 29614126, 31346, 737},
		{60129, 62915231, 43604516, 43399, 1023},
		{14504385, 48098480, 24152682, 27786, 419},
		{16499574, 51219006, 21477909, 23790, 399},
	} {
		c := across.Contigs[i]
		if got := [5]int64{c.Start + 1, c.End, c.Called(), yoruba.Contigs[i].Different, c.AmbiguousPhases}; got != want {
			t.Errorf("chromosome %s: first, last, called, differing and ambiguous are %v, want %v", c.Name, got, want)
		}
	}
}

func TestPublicCounts(t *testing.T) {
	for _, c := range []struct {
		file, pair string
		want       Counts
	}{
		{"multihetsep/Yoruba_French.double.chr21.multihetsep.txt.gz", "0,1", Counts{24124896, 27786, 9441414}},
		{"multihetsep/Yoruba_French.double.chr22.multihetsep.txt.gz", "4,5", Counts{21460961, 16948, 13241524}},
		{"symbols/hg18-pantro2.txt.gz", "", Counts{62137, 642, 2476}},
		{"fasta/example_data.fa", "hg18,pantro2", Counts{62137, 642, 2476}},
		{"fasta/example_data.fa", "bonobo,hg18", Counts{62299, 634, 2322}},
		{"fasta/example_data.fa", "hg18,ponabe2", Counts{60553, 2145, 2557}},
		{"fasta/example_data.fa", "pantro2,bonobo", Counts{62600, 205, 2450}},
		{"simulated/sim_I_0.gz", "", Counts{1e6 - 12039, 12039, 0}},
		{"simulated/sim_IM_2.gz", "", Counts{1e6 - 11202, 11202, 0}},
	} {
		track := mustLoad(t, Options{Pair: c.pair, BlockSize: 10_000}, testenv.Shared(t, "data/"+c.file)).Tracks[0]
		// The listed counts keep gap/gap columns as missing.
		if got := track.Counts().Plus(Counts{Missing: track.Audit().DroppedGapColumns}); got != c.want {
			t.Errorf("%s %s: got %v, want %v", c.file, c.pair, got, c.want)
		}
		if share := track.LowerCaseShare(); c.pair == "hg18,pantro2" && (share < 0.47 || share > 0.51) {
			t.Errorf("lower-case share is %.3f, want about 0.49", share)
		}
	}
}
