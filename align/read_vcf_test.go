package align

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

const vcfHeader = "##fileformat=VCFv4.2\n##contig=<ID=c,length=10>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\n"

// asVCF expands records of the form "POS REF ALT A B [FILTER=.. QUAL=.. INFO=.. FORMAT=.. CHROM=..]", parted by " + ".
func asVCF(records string) string {
	text := vcfHeader
	for record := range strings.SplitSeq(records, " + ") {
		f := strings.Fields(record)
		named := map[string]string{"CHROM": "c", "QUAL": ".", "FILTER": ".", "INFO": ".", "FORMAT": "GT"}
		for _, extra := range f[5:] {
			key, value, _ := strings.Cut(extra, "=")
			named[key] = value
		}
		text += strings.Join([]string{named["CHROM"], f[0], ".", f[1], f[2], named["QUAL"], named["FILTER"], named["INFO"], named["FORMAT"], f[3], f[4]}, "\t") + "\n"
	}
	return text
}

var (
	variantsOf = func(pair string) Options { return Options{Pair: pair, Masks: Masks{AllCallable: true}} }
	allSitesOf = func(filters Filters) Options { return Options{Pair: "A", Filters: filters} }
)

var vcfTraps = []struct {
	name, records string
	opts          Options
	want          string
}{
	{"alleles meet each other, not REF", "2 A C,G 1/2 0/0 + 4 A C 1/1 0/0 + 6 A C 0/1 0/0", variantsOf("A"), "0100010000"},
	{"two-digit alleles", "2 AA C,G,T,CC,CG,CT,GC,GG,GT,AC,AT 10/11 0/0", variantsOf("A"), "0010000000"},
	{"phase across samples", "2 A C 0|1 1|0 + 4 A C 1|0 1|1 + 6 A C 1/1 0/0", variantsOf("A:0,B:0"), "0100010000"},
	{"haploids", "2 A C 0 1 + 4 A C 1 1 + 5 A C . 1", Options{Masks: Masks{AllCallable: true}}, "0100200000"},
	{"leading phase marks", "2 A C |0|1 |1 + 4 A C /0/1 /1", variantsOf("A"), "0101000000"},
	{"no genotype", "2 A C . 0/0 + 4 A C ./. 0/0 + 6 A C ./1 0/0 + 8 A C 9 9 FORMAT=DP", variantsOf("A"), "0202020200"},
	{"only the chosen allele", "2 A C .|1 0|0 + 4 A C 1|. 0|0", variantsOf("A:1,B:0"), "0102000000"},
	{"star and symbolic alleles", "2 A C,* 0/2 0/0 + 4 A <DEL> 0/1 0/0 INFO=END=6 + 8 A <DEL> 0/1 0/0 INFO=SVLEN=-1", variantsOf("A"), "0202220220"},
	{"another sample's structural variant", "4 A <DEL> 0/0 1/1 INFO=END=9 + 6 A C 0/1 ./.", variantsOf("A"), "0000010000"},
	{"an indel masks REF", "2 ACG A 0/1 0/0 + 3 C T 0/1 0/0 + 7 A ATT 1/1 0/0", variantsOf("A"), "0222002000"},
	{"an indel on another haplotype", "2 ACG A 0|1 0|0", variantsOf("A:0,B:0"), "0000000000"},
	{"an unphased indel may be on either", "2 ACG A 0/1 0|0", variantsOf("A:0,B:0"), "0222000000"},
	{"MNPs are split", "2 ACGT TCGA 0/1 0/0", variantsOf("A"), "0100100000"},
	{"a SNP beside an indel allele", "2 AC A,TC 0/2 0/1 + 6 A C,ATT 0/1 2/2", variantsOf("A"), "0100010000"},
	{"filtered is missing, not skipped", "2 A C 0/1 0/0 FILTER=q10 + 4 A C 0/0 0/1 FILTER=q10 + 6 A C 0/1 0/0 FILTER=PASS", variantsOf("A"), "0202010000"},
	{"split alleles merge", "2 A C 1|0 0|0 + 2 A G 0|1 0|0 + 4 A C 0/1 0/0 + 4 A G 0/1 0/0 + 6 A C 0/0 0/1 + 6 A G 1/1 0/0", variantsOf("A"), "0101000000"},
	{"a SNP and an uncarried indel", "2 A C 0/1 0/0 + 2 ACG A 0/0 0/1", variantsOf("A"), "0100000000"},
	{"a repeated record", "2 A C 0/1 0/0 + 2 A C 1/0 0/0", variantsOf("A"), "0100000000"},
	{
		"records that disagree", "2 A C 1/1 0/0 + 2 A G 1/1 0/0 + 4 A C 0/0 0/0 + 4 A C 0/1 0/0 + 6 A C 0/1 0/0 + 6 A C 1/1 0/0 + 8 A C 1|0 0/0 + 8 A C 0|1 0/0",
		variantsOf("A"), "0202020200",
	},
	{"telomeres", "0 N .[c:5[ 0/1 0/0 + 3 A C 0/1 0/0 + 11 N ]c:5]. 0/1 0/0", variantsOf("A"), "0010000000"},
	{"a header's length is too short", "3 A C 0/1 0/0 + 13 A C 0/1 0/0", variantsOf("A"), "0010000000001"},
	{"a haploid call under a deletion", "2 ACG A 0/1 0/0 + 3 C T 1 0/0", variantsOf("A"), "0222000000"},
	{"all sites", "1 A . 0/0 0/0 + 2 A C 0/1 0/0 + 4 A . 0/0 0/0 + 5 A . ./. 0/0 + 6 N . 0/0 0/0 + 7 A . 0/0 0/0 FILTER=x", allSitesOf(Filters{}), "0120222222"},
	{"an indel that was not called", "1 A . 0/0 0/0 + 1 ACAC . 0/0 0/0 INFO=INDEL + 2 C . 0/0 0/0 + 3 A G 0/1 0/0 + 4 C . 0/0 0/0", allSitesOf(Filters{}), "0010222222"},
	{"reference blocks", "1 A <NON_REF> 0/0 0/0 INFO=END=3 + 4 A C,<NON_REF> 0/1 0/0 + 6 A <*> 0/0 0/0 INFO=X=1;END=7 + 9 A . 0/0 0/0 INFO=END=10", variantsOf("A"), "0001200200"},
	{"a block's length by sample", "1 A <*> 0/0:3 0/0:9 FORMAT=GT:LEN", allSitesOf(Filters{}), "0002222222"},
	{"no reads is no call", "1 A . 0/0:0 0/0:9 INFO=END=4 FORMAT=GT:DP + 5 A . 0/0:9:0 0/0 INFO=END=6 FORMAT=GT:DP:MIN_DP + 7 A . 0/0:1 0/0 FORMAT=GT:DP", allSitesOf(Filters{}), "2222220222"},
	{"a failed FT", "2 A C 0/1:PASS . FORMAT=GT:FT + 4 A C 0/1:lowGQ;lowDP . FORMAT=GT:FT + 6 A C 0/1:. . FORMAT=GT:FT", variantsOf("A"), "0102010000"},
	{"a GQ of 0", "2 A C 0/0:0 . FORMAT=GT:GQ + 4 A C 0/1:0.0 . FORMAT=GT:GQ + 6 A C 0/1:0.5 . FORMAT=GT:GQ", variantsOf("A"), "0202010000"},
	{
		"flat likelihoods", "2 A C 0/1:0,0,0 . FORMAT=GT:PL + 4 A C 0/1:-0.48,-0.48,-0.48 . FORMAT=GT:GL + 6 A C 0/1:0,0,09 . FORMAT=GT:PL + " +
			"7 A C 0/1:.,.,. . FORMAT=GT:PL + 8 A C 0/1:10,0,10 . FORMAT=GT:PL", variantsOf("A"), "0202011100",
	},
	{"trusted genotypes", "2 A C 0/1:0:x . FORMAT=GT:GQ:FT", Options{Pair: "A", Masks: Masks{AllCallable: true, Trust: []string{"genotypes"}}}, "0100000000"},
	{"either key for quality", "1 A . 0/0:.:30 . FORMAT=GT:GQ:RGQ + 2 A C 0/1:30:. . FORMAT=GT:GQ:RGQ + 3 A . 0/0:.:. . FORMAT=GT:GQ:RGQ", allSitesOf(Filters{MinGQ: 1}), "0122222222"},
	{"a site within the sample's block", "1 A <*> 0/0:8 0/0:2 FORMAT=GT:LEN + 3 A C,<*> . 1/1 + 9 A C,<*> . 1/1", allSitesOf(Filters{}), "0000000022"},
	{"a block from another's variant", "1 A <*> 0/0:1 0/0:1 FORMAT=GT:LEN + 2 A C,<*> 0/0:5 0/1:. FORMAT=GT:LEN", allSitesOf(Filters{}), "0000002222"},
	{"both spellings of any allele", "1 A <NON_REF>,<*> 0/0 0/0 INFO=END=4", allSitesOf(Filters{}), "0000222222"},
	{"a block with depths alone", "1 A <*> 30 0 INFO=END=4 FORMAT=DP + 5 A C 0/1 0/0 + 6 A <*> 0 30 INFO=END=10 FORMAT=DP", allSitesOf(Filters{}), "0000122222"},
	{"a split gVCF record", "1 A <NON_REF> 0/0 0/0 INFO=END=2 + 3 A C 0/1 0/0 + 3 A <NON_REF> 0/0 0/0", allSitesOf(Filters{}), "0012222222"},
	{"an indel within an MNP", "2 GACGTACT GCGTACTT 0/1 0/0", variantsOf("A"), "0222222220"},
	{"each allele's own SVLEN", "2 A <DEL>,<DEL> 0/1 0/2 INFO=END=9;SVLEN=2,7", variantsOf("A"), "0222000000"},
	{"phase sets by copy", "2 A C 1|0:x,y 0|0 FORMAT=GT:PSL + 4 A C 1|0:y,x 0|0 FORMAT=GT:PSL", variantsOf("A:0,B:0"), "0100000000"},
	{
		"depth", "1 A . 0/0:9:4 . INFO=END=2 FORMAT=GT:DP:MIN_DP + 3 A C 0/1:5 . FORMAT=GT:DP + 4 A C 0/1:21 . FORMAT=GT:DP + 5 A . 0/0:20 . FORMAT=GT:DP + 6 A . 0/0 . FORMAT=GT:DP",
		allSitesOf(Filters{MinDepth: 5, MaxDepth: 20}), "2212022222",
	},
	{
		"quality", "1 A . 0/0:19 . FORMAT=GT:RGQ + 2 A C 0/1:20 . FORMAT=GT:GQ + 3 A C 0/1:99 . QUAL=29.5 FORMAT=GT:GQ + 4 A . 0/0 . QUAL=3e1 + 5 A . 0/0 . QUAL=2",
		allSitesOf(Filters{MinGQ: 20, MinQual: 30}), "2120222222",
	},
}

func TestVCFTraps(t *testing.T) {
	for _, trap := range vcfTraps {
		t.Run(trap.name, func(t *testing.T) {
			data := mustLoad(t, trap.opts, save(t, asVCF(trap.records)))
			if got := spell(data.Blocks()); got != "0:"+trap.want {
				t.Errorf("got %s, want 0:%s", got, trap.want)
			}
		})
	}
}

func TestVCFRefusals(t *testing.T) {
	snp := "2 A C 0/1 0/0"
	var sparse []string
	for i := range 200 {
		sparse = append(sparse, fmt.Sprint(10*i+1, " A ", ".C"[i%2:i%2+1], " 0/0 0/0"))
	}
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{asVCF(snp), Options{Pair: "A"}, "lists only variants"},
		{asVCF(strings.Join(sparse, " + ")), variantsOf("A"), "--format vcf-all-sites"},
		{asVCF(snp), variantsOf(""), "2 samples (A, B)"},
		{asVCF(snp), variantsOf("C"), `unknown haplotype "C"`},
		{asVCF("2 A C 1 0"), variantsOf("A:1,B:0"), "A has no haplotype 1 at c:2"},
		{asVCF("2 A C 0/1/1 0/0"), variantsOf("A"), "line 4: sample A: \"0/1/1\" is not a haploid or diploid"},
		{asVCF("2 A C 0/2 0/0"), variantsOf("A"), "allele 2, but ALT lists 1"},
		{asVCF("2 A C 9 9 FORMAT=DP"), variantsOf("A"), "no GT field"},
		{asVCF("5 A C 0/1 0/0 + " + snp), variantsOf("A"), "line 5: POS 2 follows 5"},
		{asVCF(snp + " + " + snp + " CHROM=d + " + snp), variantsOf("A"), `contig "c" appears again`},
		{asVCF(snp) + "c\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1", variantsOf("A"), "line 5: the record has 10 columns"},
		{asVCF("5 A . 0/0 0/0 INFO=END=4"), variantsOf("A"), "the END is"},
		{asVCF("2 A . 0/0 0/0"), allSitesOf(Filters{MinGQ: 20}), "no record has GQ"},
		{strings.Replace(asVCF(snp), "length=10", "length=999999999999", 1), variantsOf("A"), "line 2: the contig's length"},
		{asVCF(snp) + strings.Replace(asVCF(snp), "\tB\n", "\tC\n", 1), variantsOf("A"), "other samples"},
		{asVCF("2 A . 0/0:0 0/0:0 FORMAT=GT:PL"), allSitesOf(Filters{}), "line 4: this invariant site gives every sample 0/0"},
		{"BCF\x02\x02", Options{}, "the BCF is truncated"},
		{"BCF\x02\x01\x00\x00\x00\x00", Options{}, "not of version 2.2"},
	} {
		_, err := Load(t.Context(), []string{save(t, c.text)}, c.opts)
		wantError(t, err, c.want)
	}
}

func TestVCFUnderMasks(t *testing.T) {
	noLength := strings.Replace(asVCF("2 A C 0/1 0/0 + 3 A C 0/1 0/0 + 6 A C 0/1 0/0"), ",length=10", "", 1)
	path := save(t, noLength)
	// Position p is inside when start < p <= end.
	data := mustLoad(t, Options{Pair: "A", Masks: Masks{Include: []string{save(t, "c 2 8\nunseen 0 5000\n")}, Exclude: []string{save(t, "c 4 5\n")}}}, path)
	track := &data.Tracks[0]
	if got := spell(track.Blocks); got != "0:22102100" || track.Audit().Masked != (ByReason{NotIncluded: 2, Excluded: 1}) {
		t.Errorf("got %s, masked %v", got, track.Audit().Masked)
	}
	if len(data.LeftOut) != 1 || data.LeftOut[0].Name != "unseen" || track.Individuals != [2]string{"A", "A"} {
		t.Errorf("left out %v; individuals %v", data.LeftOut, track.Individuals)
	}
	opts := variantsOf("A")
	if data = mustLoad(t, opts, path); spell(data.Blocks()) != "0:011001" || len(data.Warnings) != 1 {
		t.Errorf("without a length: got %s, warnings %q", spell(data.Blocks()), data.Warnings)
	}
	opts.ContigLengths = save(t, "c\t7\t3\t60\t61\n")
	if data = mustLoad(t, opts, path); spell(data.Blocks()) != "0:0110010" || len(data.Warnings) != 0 {
		t.Errorf("with a .fai: got %s, warnings %q", spell(data.Blocks()), data.Warnings)
	}
	_, err := Load(t.Context(), []string{path, save(t, noLength)}, opts)
	wantError(t, err, "bcftools concat")
}

// manyHets is a VCF in which A is heterozygous and B matches the reference at n sites.
func manyHets(n int, genotype func(i int) string) string {
	records := make([]string, n)
	for i := range records {
		records[i] = fmt.Sprint(10*i+1, " A C ", genotype(i), " 0/0 FORMAT=GT:PS")
	}
	return asVCF(strings.Join(records, " + "))
}

func TestAFileOfVariantsThatStopsShort(t *testing.T) {
	// The records lie in the first 10 kb of 50.
	path := save(t, strings.Replace(manyHets(1000, func(int) string { return "0/1" }), "length=10>", "length=50000>", 1))
	pieces := save(t, "c 0 20000\nc 20100 50000\n")
	data := mustLoad(t, Options{Pair: "A", Masks: Masks{Include: []string{pieces}}}, path)
	wantError(t, data.Plausible(), "39909 of the 49900 called sites", "cut short")
	if len(data.Warnings) != 1 || !strings.Contains(data.Warnings[0], "none in c:9992-50000") {
		t.Errorf("warnings %q", data.Warnings)
	}
	lines := strings.SplitAfter(manyHets(2000, func(int) string { return "0/1" }), "\n")
	late := save(t, vcfHeader+strings.Join(lines[3+1500:], ""))
	wantError(t, mustLoad(t, variantsOf("A"), late).Plausible(), "15000 of the 19991")
	for name, opts := range map[string]Options{
		"a region":   {Pair: "A", Masks: Masks{AllCallable: true, Regions: []string{"c:1-12000"}}},
		"a mask":     {Pair: "A", Masks: Masks{Include: []string{save(t, "c 0 11000\nc 49000 50000\n")}}},
		"the format": {Pair: "A", Masks: Masks{AllCallable: true}, Format: formatVariants},
	} {
		if data := mustLoad(t, opts, path); data.Plausible() != nil || len(data.Warnings) > 0 {
			t.Errorf("with %s: %v, warnings %q", name, data.Plausible(), data.Warnings)
		}
	}
}

func TestSamplesCalledApartAreRefused(t *testing.T) {
	var records []string
	for i := range 60 {
		records = append(records, fmt.Sprint(10*i+1, " A C ", []string{"0|1 ./.", "./. 1|1", "1|1 1|0"}[i%3]))
	}
	merged := asVCF(strings.Join(records, " + "))
	_, err := Load(t.Context(), []string{save(t, merged)}, variantsOf("A:0,B:0"))
	wantError(t, err, "has no genotype at 33% of the SNPs", "--include SAMPLE=BED")
	own := mustLoad(t, variantsOf("A"), save(t, merged)).Counts()
	filled := mustLoad(t, variantsOf("A:0,B:0"), save(t, strings.ReplaceAll(merged, "./.", "0/0"))).Counts()
	if own.Different != 20 || filled.Different != 20 {
		t.Errorf("A alone has %+v, and the filled pair %+v; want 20 differences in each", own, filled)
	}
}

func TestUnknownPhase(t *testing.T) {
	const n = 1000
	opts := variantsOf("A:0,B:0")
	unphased := save(t, manyHets(n, func(int) string { return "0/1" }))
	_, err := Load(t.Context(), []string{unphased}, opts)
	wantError(t, err, "1000 sites of unknown phase", "--unphased")
	if own := mustLoad(t, variantsOf("A"), unphased).Tracks[0]; own.Unphased || own.Counts().Different != n || own.Audit().AmbiguousPhases != 0 {
		t.Errorf("one individual's pair has %+v and %+v", own.Counts(), own.Audit())
	}

	opts.DrawPhase = true
	track := mustLoad(t, opts, unphased).Tracks[0]
	if d := track.Counts().Different; d < 440 || d > 560 || !track.Unphased || track.Individuals != [2]string{"A", "B"} {
		t.Errorf("%d differences in %d even draws; unphased %t, individuals %v", d, n, track.Unphased, track.Individuals)
	}
	if other := mustLoad(t, opts, save(t, manyHets(n, func(int) string { return "1/0" }))); spell(other.Blocks()) != spell(track.Blocks) {
		t.Error("the draws depend on the order in which alleles are written")
	}
	opts.Pair = "A:1,B:0"
	if sum := track.Counts().Different + mustLoad(t, opts, unphased).Counts().Different; sum != n {
		t.Errorf("A's haplotypes carry %d of its %d alleles", sum, n)
	}

	for _, c := range []struct {
		name      string
		genotype  func(int) string
		ambiguous int64
		unphased  bool
	}{
		{"a few unphased", func(i int) string { return "1" + "/|"[min(i%40, 1):][:1] + "0" }, 25, false},
		{"one phase set", func(int) string { return "1|0:7" }, 0, false},
		{"long phase sets", func(i int) string { return fmt.Sprint("1|0:", i/100) }, 9, false},
		{"short phase sets", func(i int) string { return fmt.Sprint("1|0:", i/2) }, 499, true},
	} {
		opts.Pair = "A:0,B:0"
		if track := mustLoad(t, opts, save(t, manyHets(n, c.genotype))).Tracks[0]; track.Audit().AmbiguousPhases != c.ambiguous || track.Unphased != c.unphased {
			t.Errorf("%s: %d ambiguous, unphased %t", c.name, track.Audit().AmbiguousPhases, track.Unphased)
		}
	}
}

// countWithBCFtools paints each record's bases as bcftools spells them. Callable
// gives the sites that are identical without a record.
func countWithBCFtools(t *testing.T, path, sample string, callable func(position int) bool, span [2]int) (counts Counts) {
	t.Helper()
	text, err := exec.Command(testenv.Program(t, "bcftools"), "query", "-s", sample, "-f", `%CHROM %POS %END %REF %FILTER [%TGT]\n`, path).Output()
	if err != nil {
		t.Fatal(err)
	}
	type site struct {
		contig   string
		position int
	}
	painted := map[site]Symbol{}
	for line := range strings.Lines(string(text)) {
		f := strings.Fields(line)
		first, _ := strconv.Atoi(f[1])
		last, _ := strconv.Atoi(f[2])
		alleles := strings.FieldsFunc(f[5], func(r rune) bool { return r == '|' || r == '/' })
		for p := first; p <= last; p++ {
			symbol, i := Same, min(p-first, len(f[3])-1)
			for _, allele := range alleles {
				if len(allele) != len(f[3]) || strings.Trim(allele, "ACGT") != "" || f[4] != "PASS" && f[4] != "." {
					symbol = Missing
				}
			}
			if symbol == Same && alleles[0][i] != alleles[1][i] {
				symbol = Different
			}
			painted[site{f[0], p}] = max(painted[site{f[0], p}], symbol)
		}
	}
	for p := span[0]; p < span[1]; p++ {
		if callable(p) {
			counts.Same++
		}
	}
	for at, symbol := range painted {
		if span[1] > 0 && !callable(at.position) {
			continue
		}
		if span[1] > 0 {
			counts.Same--
		}
		counts = counts.Plus([]Counts{{Same: 1}, {Different: 1}, {}}[symbol])
	}
	return counts
}

func TestVCFCountsAgreeWithBCFtools(t *testing.T) {
	check := func(path, sample string, masks Masks, want Counts) {
		t.Helper()
		got := mustLoad(t, Options{Pair: sample, Masks: masks}, path).Counts()
		if got.Missing = 0; got != want {
			t.Errorf("%s, %s: got %v, want %v", path, sample, got, want)
		}
	}
	for file, sample := range map[string]string{
		"dmel_2pop.vcf.gz": "tsk_17", "multiallelic_test.vcf.gz": "tsk_2", "convert.gvcf.vcf": "SAMPLE99",
		"consensus.18.gvcf.vcf": "NA001", "gvcfz.vcf": "HGDP01406",
	} {
		path := testenv.Shared(t, "data/vcf/"+file)
		check(path, sample, Masks{Trust: []string{"genotypes"}}, countWithBCFtools(t, path, sample, nil, [2]int{}))
	}

	// Ten of this file's 213 calls have an RGQ of 0.
	check(testenv.Shared(t, "data/vcf/gvcfz.vcf"), "HGDP01406", Masks{}, Counts{Same: 203})

	path, bed := testenv.Shared(t, "data/vcf/test_nist.b37_chr20_100kbp_at_10mb.vcf.gz"), testenv.Shared(t, "data/bed/test_nist.b37_chr20_100kbp_at_10mb.bed")
	inside := map[int]bool{}
	for line := range strings.Lines(readAll(t, bed)) {
		var contig string
		var start, end int
		if _, err := fmt.Sscan(line, &contig, &start, &end); err != nil {
			t.Fatal(err)
		}
		for p := start + 1; p <= end; p++ {
			inside[p] = true
		}
	}
	want := countWithBCFtools(t, path, "INTEGRATION", func(p int) bool { return inside[p] }, [2]int{10_000_000, 10_100_000})
	if check(path, "", Masks{Include: []string{bed}}, want); len(inside) != 8999 || want.Different != 12 {
		t.Errorf("%d callable bases with %d differences, want 8999 with 12", len(inside), want.Different)
	}
}

func TestTheOnlySampleHasTheDepthOfItsSite(t *testing.T) {
	text := strings.Replace(vcfHeader, "\tB\n", "\n", 1)
	for position, depth := range []int{30, 9, 10, 61} {
		text += fmt.Sprintf("c\t%d\t.\tA\t.\t.\t.\tDP4=1,1,0,0;DP=%d\tGT:PL\t0/0:0\n", position+1, depth)
	}
	if got := spell(mustLoad(t, allSitesOf(Filters{MinDepth: 10, MaxDepth: 60}), save(t, text)).Blocks()); got != "0:0202222222" {
		t.Errorf("got %s", got)
	}
}
