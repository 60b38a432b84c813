package align

import (
	"fmt"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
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
		if got := [5]int64{c.Start + 1, c.End, c.Called(), yoruba.Contigs[i].Different, c.Audit().AmbiguousPhases}; got != want {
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
		{"simulated/sim_I_1.gz", "", Counts{1e6 - 11800, 11800, 0}},
		{"simulated/sim_I_2.gz", "", Counts{1e6 - 11481, 11481, 0}},
		{"simulated/sim_IM_0.gz", "", Counts{1e6 - 11159, 11159, 0}},
		{"simulated/sim_IM_1.gz", "", Counts{1e6 - 11345, 11345, 0}},
		{"psmcfa/Papuan_highlands_diploid.psmcfa.gz", "", Counts{2116453, 123684, 247246}},
		{"maf/chr9_realigned.complete_blocks.maf", "hg38,panTro4", Counts{204468, 3815, 769}},
		{"maf/chr9_realigned.complete_blocks.maf", "panTro4,panPan1", Counts{207146, 1302, 522}},
		{"maf/ucsc_mm9_chr10.maf", "mm9,hg18", Counts{1750, 911, 368}},
		{"axt/danRer10.hg38.net.axt", "", Counts{87445, 46542, 11045}},
		{"axt/hg38.danRer10.net.axt", "", Counts{9759, 5012, 1133}},
		{"ziphmm/jocx_test", "", Counts{14864, 26, 60}},
		{"ziphmm/jocx_book_8Mbp", "", Counts{7988896, 11104, 0}},
		{"ziphmm/cpp_v1.1", "", Counts{2012, 3944, 4044}},
		{"simulated/sim_IM_2.gz", "", Counts{1e6 - 11202, 11202, 0}},
	} {
		track := mustLoad(t, Options{Pair: c.pair, BlockSize: 10_000, Masks: Masks{AllContigs: true}}, testenv.Shared(t, "data/"+c.file)).Tracks[0]
		// The listed counts keep gap/gap columns as missing, and leave out the space between blocks.
		if got := track.Counts().Plus(Counts{Missing: track.Audit().DroppedGapColumns - track.Audit().Masked[Unaligned]}); got != c.want {
			t.Errorf("%s %s: got %v, want %v", c.file, c.pair, got, c.want)
		}
		if share := track.LowerCaseShare(); c.pair == "hg18,pantro2" && (share < 0.47 || share > 0.51) {
			t.Errorf("lower-case share is %.3f, want about 0.49", share)
		}
	}
}

func TestPublicRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"maf/chr9_realigned.maf.gz": "truncated", "vcf/mpileup.6.gvcf.vcf": "no GT field", "vcf/ag1000_pixy_invariant_test.vcf.gz": "only variants",
		"phylip/interlaced.phy": "protein", "phylip/interlaced2.phy": "protein", "phylip/sequential.phy": "protein",
		"phylip/sequential2.phy": "protein", "phylip/one.dat": "protein",
	} {
		_, err := Load(t.Context(), []string{testenv.Shared(t, "data/"+file)}, Options{Pair: "hg38,panTro4"})
		wantError(t, err, want)
	}
}

func TestPublicPHYLIPDialectsAgree(t *testing.T) {
	for _, c := range []struct {
		pair  string
		files []string
		want  Counts
	}{
		{"Tax1,Tax2", []string{"two.dat", "three.dat"}, Counts{54, 6, 0}},
		{"Chimp,Gorilla", []string{"four.dat", "five.dat", "six.dat"}, Counts{34, 8, 0}},
		{"Mesohippus,Hypohippus", []string{"horses.phy"}, Counts{32, 8, 0}},
		{"Baluchithe,B. virgini", []string{"reference_dna.phy"}, Counts{11, 2, 0}},
		{"Baluchithe,B. virgini", []string{"reference_dna2.phy"}, Counts{33, 6, 0}},
	} {
		for _, file := range c.files {
			if got := mustLoad(t, Options{Pair: c.pair}, testenv.Shared(t, "data/phylip/"+file)).Counts(); got != c.want {
				t.Errorf("%s: got %v, want %v", file, got, c.want)
			}
		}
	}
}
