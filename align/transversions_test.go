package align

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var transversions = Filters{TransversionsOnly: true}

// multihetsep has a row for each variant, and says nothing of where the masked sites are.
func (g genome) multihetsep() string {
	var out strings.Builder
	called := 0
	for site, base := range g[0] {
		if base == 'N' {
			continue
		}
		if called++; g.varies(site) {
			fmt.Fprintf(&out, "c\t%d\t%d\t%s\n", site+1, called, g.column(site))
			called = 0
		}
	}
	return out.String()
}

func TestEveryReaderCountsTransitionsAsIdentical(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	g := randomGenome(rng, 4, 4000, 10)
	want := []byte(g.sites(1, 2))
	for i := range want {
		if want[i] == '1' && slices.Contains([]string{"AG", "GA", "CT", "TC"}, string([]byte{g[1][i], g[2][i]})) {
			want[i] = '0'
		}
	}
	if string(want) == g.sites(1, 2) {
		t.Fatal("the genome has no transition")
	}
	for name, c := range map[string]struct{ text, pair string }{
		"fasta":      {g.fasta(), "1,2"},
		"lower case": {strings.ToLower(g.fasta()), "1,2"},
		"phylip":     {g.phylip(), "1,2"},
		"maf":        {g.alignment(rng, 300, false), "1,2"},
		"axt":        {g[1:].alignment(rng, 300, true), ""},
		"vcf":        {g.vcf("sites"), "S0:1,S1:0"},
		"gvcf":       {g.vcf("blocks"), "S0:1,S1:0"},
		"packed":     {pack(t, mustLoad(t, Options{Pair: "1,2", Filters: transversions}, save(t, g.fasta()))), ""},
	} {
		opts := Options{Pair: c.pair, Filters: transversions}
		if name == "maf" {
			opts.Reference = "0"
		}
		if got := spell(mustLoad(t, opts, save(t, c.text)).Blocks()); got != "0:"+string(want) {
			t.Errorf("%s is misread", name)
		}
	}
	counts := mustLoad(t, Options{Pair: "1,2", Filters: transversions}, save(t, g.multihetsep())).Counts()
	if int(counts.Different) != strings.Count(string(want), "1") || int(counts.Same) != strings.Count(string(want), "0") {
		t.Errorf("multihetsep gives %+v", counts)
	}
	consensus := mustLoad(t, Options{Format: formatConsensus, Filters: transversions}, save(t, ">c\nARYrySWKMN\n"))
	if got := spell(consensus.Blocks()); got != "0:0000011112" {
		t.Errorf("the consensus is read as %s", got)
	}
}

func TestTransitionsRaiseNoDoubtOfPhase(t *testing.T) {
	rows := "c\t100\t100\tAACC\n"
	for i := 2; i < 50; i++ {
		rows += fmt.Sprintf("c\t%d\t100\tAGAG,GAAG\n", 100*i)
	}
	if audit := mustLoad(t, Options{Pair: "0,2", Filters: transversions}, save(t, rows)).Tracks[0].Audit(); audit.AmbiguousPhases > 0 {
		t.Errorf("%d phases are ambiguous", audit.AmbiguousPhases)
	}
	alignment := ">a\nC" + strings.Repeat("R", 30) + "\n>b\n" + strings.Repeat("A", 31) + "\n"
	if err := mustLoad(t, Options{Filters: transversions}, save(t, alignment)).Credible(); err != nil {
		t.Error(err)
	}
}

func TestTransversionsNeedBases(t *testing.T) {
	g := randomGenome(rand.New(rand.NewPCG(5, 6)), 2, 300, 10)
	binaryVCF := "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\nc\t5\t.\t0\t1\t.\t.\t.\tGT\t0|1\n"
	for _, text := range []string{
		sampleSymbols, g.ms(), ">c\nTTKTN\n", binaryVCF, pack(t, mustLoad(t, Options{}, save(t, g.fasta()))),
		g.multihetsep() + "c\t400\t1\t01\n" + strings.Repeat("#\n", 50),
	} {
		_, err := Load(t.Context(), []string{save(t, text)}, Options{Filters: transversions, Masks: Masks{AllCallable: true}})
		wantError(t, err, "--transversions-only needs bases")
	}
	_, err := Load(t.Context(), []string{save(t, pack(t, mustLoad(t, Options{Filters: transversions}, save(t, g.fasta()))))}, Options{})
	wantError(t, err, "prepared with --transversions-only")
}
