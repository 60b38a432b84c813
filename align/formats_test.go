package align

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func readAll(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

// saveAll writes files, given as names and contents in turn, and gives their folder.
func saveAll(tb testing.TB, files ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// asMAF expands blocks, parted by " | ", of rows "source start strand text", parted by ", ". Sources are 20 long.
func asMAF(blocks string) string {
	text := "##maf version=1\n"
	for block := range strings.SplitSeq(blocks, " | ") {
		text += "a score=1\n"
		for row := range strings.SplitSeq(block, ", ") {
			f := strings.Fields(row)
			text += fmt.Sprintln("s", f[0], f[1], len(strings.ReplaceAll(f[3], "-", "")), f[2], 20, f[3])
		}
		text += "\n"
	}
	return text
}

const (
	msHeader    = "scrm 2 2 -t 1 -r 1 10\n42\n\n"
	threeApes   = "h.1 2 + AC-GT, c.9 0 + ACTGA, b.7 0 - ACAG-"
	sampleAXT   = "# net\n0 c 3 6 q 11 14 - 90\nAC-GT\nAGTG-\n\n1 c 9 10 q 11 12 + 9\nac\nAC\n"
	twoDataSets = " 2 4\nb ACGT\na ACGA\n 2 3\na TTT\nb GTT\n"
)

// Each trap gives its sites, or part of an error after "!".
var traps = []struct {
	name, text string
	opts       Options
	want       string
}{
	{"fasta/not Jocx's coding", ">a\nNNa-A-C\n>b\nNAAAC-C\n", Options{}, "0:220210"},
	{"fasta/IUPAC between genomes", ">a\nRRA\n>b\nRAA\n", Options{}, "0:220"},
	{"fasta/lower case", ">a\nAcgtACGTACgT\n>b\nACGAACGTACGa\n", Options{Filters: Filters{MaskLowerCase: true}}, "0:022200000022"},
	{"fasta/a consensus must be asked for", ">c\nACRT\n", Options{}, "!--format consensus"},
	{"fasta/consensus", ">c\nACRtyNBW\n>d\nKA\n", Options{Format: "consensus"}, "0:00101221 0:10"},
	{"fasta/low quality in a consensus", ">c\nACRtyN\n", Options{Format: "consensus", Filters: Filters{MaskLowerCase: true}}, "0:001222"},
	{"fasta/protein consensus", ">c\nMKLV\n", Options{Format: "consensus"}, `!"L" in column 3`},
	{"psmcfa/not taken for DNA", ">a\nTTKN\n>b\nKKTT\n", Options{}, "0:0012 0:1100"},
	{"psmcfa/psmc's letters", ">a\nacg0mrswy1X\n", Options{Format: "psmcfa"}, "0:00001111112"},
	{"psmcfa/blocks are cut in bases", ">a\nTTKNT\n", Options{BinSize: 50, BlockSize: 100}, "0:00 100:12 200:0"},
	{"psmcfa/a region takes whole bins", ">a\nTKTKT\n", Options{Masks: Masks{Regions: []string{"a:51-400"}}}, "100:101"},

	{"phylip/strict names touch the data", "2 4\nHomo sapieACGT\nPan       ACGA\n", Options{Pair: "Homo sapie,Pan"}, "0:0001"},
	{"phylip/relaxed and interleaved", "2 6\nHomo_sapiens AC G\nPan AC?\n\nTAC\nTAG\n", Options{}, "0:002001"},
	{"phylip/sequential and wrapped", "2 6\nhuman ACG\nTAC\nmouse\nACG TAG\n", Options{}, "0:000001"},
	{"phylip/dots", "3 4\nx ACGT\ny ..T.\nz A..C\n", Options{Pair: "y,z"}, "0:0011"},
	{"phylip/a dot in the first row", "2 4\nx A.GT\ny ACGT\n", Options{}, "!as in the first taxon"},
	{"phylip/several data sets", twoDataSets, Options{}, "0:0001 0:100"},
	{"phylip/dialects disagree", "2 4\nx AC\nG T\nC A\nAGT\n", Options{}, "!fits several PHYLIP dialects"},
	{"phylip/short row", "2 4\nx ACGT\ny ACG\n", Options{}, "!do not make 2 taxa of 4 columns"},
	{"phylip/protein", "3 4\nx MKLV\ny MKLV\nz MKLV\n", Options{}, "!protein"},
	{"phylip/huge header", "2 99999999999\nx A\ny A\n", Options{}, "!line 1: the header claims"},

	{"maf/gaps", asMAF(threeApes), Options{Pair: "h,c"}, "2:0001"},
	{"maf/the order of the pair", asMAF(threeApes), Options{Pair: "b,h"}, "2:0002"},
	{"maf/a pair on its own coordinates", asMAF(threeApes), Options{Pair: "c,b"}, "0:00102"},
	{"maf/a pair on a third's", asMAF(threeApes), Options{Pair: "c,b", Reference: "h"}, "2:0002"},
	{"maf/whose coordinates", asMAF(threeApes), Options{Pair: "c,b", Masks: Masks{Regions: []string{"1"}}}, "!--reference"},
	{"maf/minus strand", asMAF("h.1 2 - AACC, c.1 0 + TACC"), Options{}, "14:0001"},
	{"maf/unsorted, with space between", asMAF("h.1 6 + AA, c.1 0 + AT | h.1 1 + CC, c.1 9 + GC | h.1 8 + A"), Options{}, "1:10222012"},
	{"maf/overlaps", asMAF("h.1 0 + AAAAAA, c.1 0 + TAAAAT | h.1 4 + AAAA, c.1 9 + AAAT | h.1 1 + A, c.2 0 + A"), Options{}, "0:12002201"},
	{"maf/paralogues", asMAF("h.1 0 + AA, c.1 0 + AT | h.1 2 + AA, c.1 2 + AA, c.2 0 + AA"), Options{}, "0:0122"},
	{"maf/dots in names", asMAF("GCA_1.2.chr.1 0 + AA, c.x.y 0 + AT"), Options{Pair: "GCA_1.2,c", Masks: Masks{Regions: []string{"chr.1"}}}, "0:01"},
	{"maf/near indels", asMAF("h.1 0 + AAAA-AAAAAAAA, c.1 0 + TAAACAAAA-AAT"), Options{Filters: Filters{IndelMargin: 1}}, "0:100220022201"},
	{"maf/short blocks", asMAF("h.1 0 + AAA, c.1 0 + ATA | h.1 3 + AA, c.1 3 + AT"), Options{Filters: Filters{MinAlignmentLength: 3}}, "0:01022"},
	{"maf/other lines", "track name=x y=\"1 2\"\na\ns h.1 0 2 + 9 AC\nq h.1 99\ns c.1 0 2 + 9 AG\ni c.1 N 0 C 0\ne b.1 0 5 + 9 I\n", Options{}, "0:01"},
	{"maf/wrong size", "a\ns h.1 0 3 + 9 A-C\ns c.1 0 3 + 9 AAC\n", Options{}, "!line 2: the row of \"h.1\" has 2 bases"},
	{"maf/cut short", "a\ns h.1 0 3 + 9 AAC\ns c.1 0 3 + 9 AA", Options{}, "!line 3: the row has 2 columns"},
	{"maf/no pair chosen", asMAF(threeApes), Options{}, "!3 genomes (h, c, b)"},
	{"maf/unknown genome", asMAF(threeApes), Options{Pair: "h,g"}, `!unknown haplotype "g": the genomes are h, c, b`},
	{"axt/counts from 1", sampleAXT, Options{}, "2:01022200"},
	{"axt/cut short", sampleAXT[:len(sampleAXT)-3], Options{}, "!line 6: the block lacks a sequence line"},
	{"axt/wrong end", "0 c 3 5 q 1 2 + 9\nAC\nAC\n", Options{}, "!has 2 bases, but its coordinates give 3"},

	{"ms/no sites", msHeader + "//\nsegsites: 0\n\n//\n[10](1:1,2:1);\nsegsites: 2\npositions: 0.19 0.7\n01\n11\n", Options{}, "0:0000000000 0:0100000000"},
	{"ms/collisions", "ms 2 1 -t 1 -r 1 10\n1 2 3\n//\nsegsites: 5\npositions: 0.3 0.3 0.3 0.95 1.0000\n11011\n00000\n", Options{}, "0:0001100011"},
	{"ms/absolute and transposed", "scrm 2 1 -t 1 -r 1 10 -SC abs\n1\n//\ntransposed segsites: 2\nposition time 1 2\n0.9 1 0 1\n7.2 1 1 0\n", Options{}, "0:1000000100"},
	{"ms/no command", "//\nsegsites: 0\n//\nsegsites: 1\npositions: 0.5\n0\n1\n", Options{LocusLength: 4}, "0:0000 0:0010"},
	{"ms/no length", "ms 2 1 -t 1\n//\nsegsites: 0\n", Options{}, "!--locus-length"},
	{"ms/a replicate short", msHeader + "//\nsegsites: 0\n", Options{}, "!asks for 2 replicates"},
	{"ms/a row short", msHeader + "//\nsegsites: 1\npositions: 0.5\n0\n", Options{}, "!has 1 haplotypes, not 2"},
	{"ms/huge locus", "ms 2 1 -t 1 -r 1 1e12\n//\nsegsites: 0\n", Options{}, "!locus length"},
	{"ms/huge count", msHeader + "//\nsegsites: 99999999999\npositions: 0.5\n0\n1\n", Options{}, "!not a haplotype"},

	{"multihetsep/a row may be same or unknown", "c 3 2 AAC\nc 6 1 A?C\nc 7 1 ACC\n", Options{Pair: "0,1"}, "1:002221"},
	{"multihetsep/phasings that agree", "c 1 1 ACAA,CAAA\n", Options{Pair: "0,1"}, "0:1"},
	{"multihetsep/unknown in one phasing", "c 1 1 AC\nc 2 1 AC,A?\nc 3 1 A?,AC\n", Options{}, "0:122"},
	{"multihetsep/mostly ambiguous", "c 1 1 ACAA,CAAA\n", Options{Pair: "0,2"}, "!--unphased"},
	{"contigs/not autosomes", "1 1 1 AC\nchrX 1 1 AC\nmt 1 1 AC\nX1 1 1 AA\n", Options{}, "0:1 0:0"},
	{"contigs/all", "1 1 1 AC\nchrX 1 1 AA\n", Options{Masks: Masks{AllContigs: true}}, "0:1 0:0"},
	{"contigs/asked for", "1 1 1 AC\nchrX 1 1 AA\n", Options{Masks: Masks{Regions: []string{"chrX"}}}, "0:0"},
	{"contigs/short", "1 2 2 AC\n2 3 3 AC\n", Options{Masks: Masks{MinContigLength: 3}}, "0:001"},
	{"contigs/unknown region", "1 1 1 AC\n", Options{Masks: Masks{Regions: []string{"chr1"}}}, `!--region names "chr1", but the data have 1`},
	{"options/a filter with nothing to do", "0 1", Options{Filters: Filters{MinGQ: 20}}, "!--min-gq can act only on"},
	{"options/another format", ">a\nAC\n>b\nAC\n", Options{Format: "maf"}, "!does not begin maf"},
}

func TestTraps(t *testing.T) {
	for _, trap := range traps {
		t.Run(trap.name, func(t *testing.T) {
			data, err := Load(t.Context(), []string{save(t, trap.text)}, trap.opts)
			if cause, refused := strings.CutPrefix(trap.want, "!"); refused {
				wantError(t, err, cause)
			} else if err != nil {
				t.Error(err)
			} else if got := spell(data.Blocks()); got != trap.want {
				t.Errorf("got %s, want %s", got, trap.want)
			}
		})
	}
}

func TestAFilePerGenome(t *testing.T) {
	dir := saveAll(t, "a.fa", "> s1\nACGT\n>s2 x\nAC\n>only\nA\n", "b.fa.gz", gzipped(t, ">s2\nTC\n>s1\nACGA\n"), "c.fa", ">s1\nACG\n>s2\nAC\n",
		"even.fa", ">s1\nAC\n>s2\nGG\n", "twin.fa", ">s1\nAC\n>s2\nGT\n", "x.fa", ">t1\nA\n>t2\nAC\n")
	load := func(opts Options, names ...string) (*Dataset, error) {
		for i := range names {
			names[i] = filepath.Join(dir, names[i])
		}
		return Load(t.Context(), names, opts)
	}
	if data, err := load(Options{}, "a.fa", "b.fa.gz"); err != nil || spell(data.Blocks()) != "0:0001 0:10" || data.Tracks[0].Name != "a,b" || data.LeftOut[0].Name != "only" {
		t.Errorf("got %+v, error %v", data, err)
	}
	// Contigs of one length could be an alignment, so the user must say.
	for _, opts := range []Options{{Pair: "even,twin.fa"}, {Format: "fasta-genomes"}} {
		if data, err := load(opts, "even.fa", "twin.fa"); err != nil || spell(data.Blocks()) != "0:00 0:01" {
			t.Errorf("got %+v, error %v", data, err)
		}
	}
	_, err := load(Options{}, "a.fa", "c.fa")
	wantError(t, err, "c.fa: line 1: unequal lengths")
	_, err = load(Options{}, "a.fa", "x.fa")
	wantError(t, err, "share no record name")
	_, err = load(Options{}, "a.fa", "b.fa.gz", "c.fa")
	wantError(t, err, "3 genomes (a, b, c)")
}

func grammarOf(length int64, rules string) string {
	return fmt.Sprintf("orig_alphabet_size\n3\norig_seq_length\n%d\nnStates2alphabet_size\n4 5\nsymbol2pair\n%s", length, rules)
}

func TestZipHMMFolders(t *testing.T) {
	const rules = "3 0 0\n4 3 1"
	jocx := saveAll(t, "s1.ziphmm/data_structure", grammarOf(6, rules), "s1.ziphmm/nStates2seq/4.seq", "4 2 3")
	if data := mustLoad(t, Options{}, jocx); spell(data.Blocks()) != "0:001200" || len(data.Warnings) != 1 {
		t.Errorf("Jocx's layout gives %s, warnings %q", spell(data.Blocks()), data.Warnings)
	}
	chains := saveAll(t, "data_structure", grammarOf(6, rules), "nStates2seq/4/2.seq", "4 2 ", "nStates2seq/4/10.seq", "3\n")
	if data := mustLoad(t, Options{}, chains); spell(data.Blocks()) != "0:0012 0:00" || len(data.Warnings) != 0 {
		t.Errorf("ZipHMM's layout gives %s, warnings %q", spell(data.Blocks()), data.Warnings)
	}
	doubling := func(count int) (rules string) {
		for symbol := 4; symbol < 3+count; symbol++ {
			rules += fmt.Sprintln(symbol, symbol-1, symbol-1)
		}
		return "3 0 1\n" + rules
	}
	for _, bad := range [][3]string{
		{grammarOf(7, rules), "4 2 3", "expand to 6 sites, but data_structure says 7"},
		{grammarOf(6, rules), "5", "not a symbol"},
		{grammarOf(6, "3 4 0\n4 3 0"), "4", "cyclic"},
		{grammarOf(1<<35, doubling(35)), "37", "expands far beyond"},
		{grammarOf(6, doubling(200)), "202", "expands far beyond"},
		{grammarOf(1<<39, rules), "4", "limit of 2^36"},
		{strings.Replace(grammarOf(6, rules), "\n3\n", "\n65\n", 1), "4", "triplets"},
	} {
		_, err := Load(t.Context(), []string{saveAll(t, "data_structure", bad[0], "nStates2seq/4.seq", bad[1])}, Options{})
		wantError(t, err, bad[2])
	}
}

func TestScrmLosesNoSites(t *testing.T) {
	// Three digits over 10 kb make most positions collide.
	text, err := exec.Command(testenv.Program(t, "scrm"), strings.Fields("2 3 -t 500 -r 20 10000 -T -p 3 -seed 1")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var sites int64
	for _, part := range strings.Split(string(text), "segsites:")[1:] {
		var n int64
		if _, err := fmt.Sscan(part, &n); err != nil {
			t.Fatal(err)
		}
		sites += n
	}
	data := mustLoad(t, Options{}, save(t, string(text)))
	if want := (Counts{30000 - sites, sites, 0}); data.Counts() != want || data.Tracks[0].Audit().MovedSites == 0 || len(data.Warnings) != 1 {
		t.Errorf("got %v, want %v; audit %+v; warnings %q", data.Counts(), want, data.Tracks[0].Audit(), data.Warnings)
	}
}

func TestSaturationIsImplausible(t *testing.T) {
	wantError(t, mustLoad(t, Options{}, save(t, "0 1 1 0")).Plausible(), "saturated")
	wantError(t, mustLoad(t, Options{}, save(t, ">a\nKKKKKKKKKKKT\n")).Plausible(), "bins differ")
	if err := mustLoad(t, Options{}, save(t, ">a\nKKTT\n")).Plausible(); err != nil {
		t.Error(err)
	}
}

func TestAccessionsKeepTheirVersions(t *testing.T) {
	block := "a\ns GCA_01.15.NAME 0 2 + 2 AC\ns GCA_01.16.c 0 2 + 2 AG\n"
	data := mustLoad(t, Options{}, save(t, strings.Replace(block, "NAME", "chr1", 1)+strings.Replace(block, "NAME", "chrX", 1)))
	if track := data.Tracks[0]; track.Name != "GCA_01.15,GCA_01.16" || len(track.Contigs) != 1 || track.Contigs[0].Name != "chr1" {
		t.Errorf("pair %s has contigs %+v", track.Name, track.Contigs)
	}
}
