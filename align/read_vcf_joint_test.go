package align_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var sampleNames = []string{"a1", "a2", "b1", "b2"}

func bothPopulations() align.Options {
	opts := pairOf("")
	opts.Populations = []align.Population{{Name: "A", Members: sampleNames[:2]}, {Name: "B", Members: sampleNames[2:]}}
	return opts
}

// ownVariants cuts one sample's variants from a joint VCF, on some contigs or else on all.
func ownVariants(t *testing.T, joint, sample string, contigs ...string) string {
	t.Helper()
	var text strings.Builder
	for line := range strings.Lines(string(testenv.Must(os.ReadFile(joint)))) {
		cells := strings.Fields(line)
		if len(cells) == 1 {
			text.WriteString(line)
			continue
		}
		own := cells[9+slices.Index(sampleNames, sample)]
		genotype, _, _ := strings.Cut(own, ":")
		if line[0] == '#' || strings.Contains(genotype, "1") && (contigs == nil || slices.Contains(contigs, cells[0])) {
			text.WriteString(strings.Join(cells[:9], "\t") + "\t" + own + "\n")
		}
	}
	return testenv.WriteFile(t, sample+".vcf", text.String())
}

func eachSample(t *testing.T, joint string) (paths []string) {
	t.Helper()
	for _, sample := range sampleNames {
		paths = append(paths, ownVariants(t, joint, sample))
	}
	return paths
}

func eachSampleAndContig(t *testing.T, joint string) (paths []string) {
	t.Helper()
	for _, sample := range sampleNames {
		for _, contig := range slices.Backward(contigs) {
			paths = append(paths, ownVariants(t, joint, sample, contig))
		}
	}
	return paths
}

// patchyMask leaves out a fifth of some contigs, in runs of its own.
func patchyMask(t *testing.T, sample string, contigs ...string) string {
	t.Helper()
	var text strings.Builder
	for _, contig := range contigs {
		random := rand.New(rand.NewPCG(uint64(slices.Index(sampleNames, sample)), uint64(contig[3])))
		for start := random.IntN(1000); start < contigLength; start += 1 + random.IntN(1000) {
			end := min(start+1+random.IntN(4000), contigLength)
			fmt.Fprintf(&text, "%s\t%d\t%d\n", contig, start, end)
			start = end
		}
	}
	return testenv.WriteFile(t, sample+".mask.bed", text.String())
}

func wantSame(t *testing.T, got, want *align.Dataset) {
	t.Helper()
	align.WantSameData(t, got, want)
	testenv.NoError(t, got.Plausible())
}

func TestSamplesInTheirOwnFilesEqualTheJointVCF(t *testing.T) {
	for name, change := range map[string]pipeline{
		"phased":   unchanged,
		"unphased": eachGenotype(func(_ site, genotype string, _ *rand.Rand) string { return strings.Replace(genotype, "|", "/", 1) }),
	} {
		t.Run(name, func(t *testing.T) {
			joint := through(t, change)
			whole, cut := eachSample(t, joint), eachSampleAndContig(t, joint)
			region, drawn := bothPopulations(), pairOf("a1:1,b2:0")
			region.Regions, drawn.DrawPhase = []string{"chr2:1001-2000000", "chr4"}, true
			for _, opts := range []align.Options{bothPopulations(), region, drawn, pairOf("a2,b1"), pairOf("b1")} {
				for _, paths := range [][]string{whole, cut, slices.Concat(whole[:1], cut[len(contigs):])} {
					data := load(t, opts, paths...)
					slices.SortFunc(data.LeftOut, func(a, b align.LeftOut) int { return cmp.Compare(a.Name, b.Name) })
					wantSame(t, data, load(t, opts, joint))
					for i, input := range data.Inputs {
						if sum := sha256.Sum256(testenv.Must(os.ReadFile(paths[i]))); input.SHA256 != fmt.Sprintf("%x", sum) {
							t.Errorf("input %d is %+v", i, input)
						}
					}
				}
			}
		})
	}
}

func TestPlainMasksAreIntersected(t *testing.T) {
	joint, opts := through(t, unchanged), bothPopulations()
	opts.AllCallable = false
	for _, sample := range sampleNames {
		for _, contig := range contigs {
			opts.Include = append(opts.Include, patchyMask(t, sample, contig))
		}
	}
	data := load(t, opts, eachSampleAndContig(t, joint)...)
	wantSame(t, data, load(t, opts, joint))
	if len(data.Warnings) > 0 {
		t.Errorf("got warnings %q", data.Warnings)
	}
}

func withOwnMasks(t *testing.T) align.Options {
	t.Helper()
	opts := bothPopulations()
	opts.AllCallable, opts.SampleMasks = false, map[string][]string{}
	for _, sample := range sampleNames {
		opts.SampleMasks[sample] = []string{patchyMask(t, sample, contigs...)}
	}
	return opts
}

func TestAnOwnMaskMasksItsSampleAlone(t *testing.T) {
	joint, opts := through(t, unchanged), withOwnMasks(t)
	opts.SampleMasks["b2"] = nil
	for _, contig := range contigs {
		opts.SampleMasks["b2"] = append(opts.SampleMasks["b2"], patchyMask(t, "b2", contig))
	}
	data := load(t, opts, eachSample(t, joint)...)
	wantSame(t, data, load(t, opts, joint))
	for _, track := range data.Tracks {
		alone := pairOf(track.Name)
		alone.Include = []string{patchyMask(t, track.Individuals[0], contigs...), patchyMask(t, track.Individuals[1], contigs...)}
		want := load(t, alone, joint).Tracks[0]
		if track.Counts() != want.Counts() || track.Audit() != want.Audit() {
			t.Errorf("%s has %+v, but alone under its two masks %+v", track.Name, track.Counts(), want.Counts())
		}
	}
	if len(data.Tracks) != 28 || len(data.Warnings) > 0 {
		t.Errorf("got %d tracks and warnings %q", len(data.Tracks), data.Warnings)
	}
}

func TestLossesInOwnFilesLeaveTheDivergenceAlone(t *testing.T) {
	opts := withOwnMasks(t)
	whole := load(t, opts, through(t, unchanged))
	opts.MinDepth = 10
	data := load(t, opts, eachSample(t, through(t, losing(0.15, func(genotype string) string { return genotype + ":7" })))...)
	for i, track := range data.Tracks {
		if ratio := track.Counts().Divergence() / whole.Tracks[i].Counts().Divergence(); math.Abs(ratio-1) > 0.04 {
			t.Errorf("%s has %.3f of its divergence", track.Name, ratio)
		}
	}
}

func TestOwnFilesThatMisleadAreRefused(t *testing.T) {
	joint := through(t, unchanged)
	whole, cut := eachSample(t, joint), eachSampleAndContig(t, joint)
	replacing := func(path string) []string { return slices.Concat(whole[:3], []string{path}) }
	edited := func(from, to string) []string {
		return replacing(rewrite(t, whole[3], func(line string) string { return strings.Replace(line, from, to, 1) }))
	}
	masked := func(masks ...string) align.Options {
		opts := bothPopulations()
		opts.AllCallable, opts.Include = false, masks
		return opts
	}
	unnamed := func() string { return testenv.WriteFile(t, "mask.bed", "chr1 0 3000000\nchr2 0 3000000\n") }
	oneLacks, besideShared, misspelt := withOwnMasks(t), withOwnMasks(t), withOwnMasks(t)
	delete(oneLacks.SampleMasks, "b1")
	delete(besideShared.SampleMasks, "b1")
	besideShared.Include = []string{unnamed()}
	misspelt.SampleMasks["b11"] = misspelt.SampleMasks["b1"]
	cutShort := through(t, func(s site, _ []string, _ *rand.Rand) bool { return s.contig != "chr4" || s.position < 500_000 })
	lines := slices.Collect(strings.Lines(string(testenv.Must(os.ReadFile(whole[3])))))
	second := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "chr2") })
	reordered := testenv.WriteFile(t, "b2.vcf", strings.Join(slices.Concat(lines[:6], lines[second:], lines[6:second]), ""))
	for _, c := range []struct {
		want  string
		opts  align.Options
		paths []string
	}{
		{"no mask says where a1, a2, b1, b2 could be called", masked(), whole},
		{"no mask says where b1 could be called", oneLacks, whole},
		{"none says where b1 could be called", besideShared, whole},
		{"gives a mask to b11", misspelt, whole},
		{"none after a2, b1, b2", masked(patchyMask(t, "a1", contigs...)), whole},
		{"4 files of variants have records on chr1, but --include has only 3", masked(unnamed(), unnamed(), unnamed()), whole},
		{"b2 has no record on chr1", bothPopulations(), cut[:len(cut)-1]},
		{"sample b2 has records on contig \"chr1\" in", bothPopulations(), slices.Concat(whole, cut[len(cut)-1:])},
		{"unknown haplotype \"b2\"", bothPopulations(), whole[:3]},
		{"rare variants", bothPopulations(), eachSample(t, through(t, noSingletons))},
		{"cut short", bothPopulations(), replacing(ownVariants(t, cutShort, "b2"))},
		{"comes later here than in the other files", bothPopulations(), replacing(reordered)},
		{"has 4000000 bases here and 3000000", bothPopulations(), edited("length=3", "length=4")},
		{"against one assembly", bothPopulations(), edited("\tA\tG", "\tC\tG")},
		{"line 7: the record has 9 columns", bothPopulations(), edited("\tPASS", "")},
		{"must be of one kind", bothPopulations(), edited("\tG\t50\tPASS\t.", "\t<*>\t50\tPASS\tEND=3000000")},
		{"need VCF or BCF: this is fasta", withOwnMasks(t), replacing(testenv.WriteFile(t, "b2.fa", ">a\nAC\n>b\nAG\n"))},
	} {
		testenv.WantError(t, refusal(t, c.opts, c.paths...), c.want)
	}
}

func TestContigsThatSomeFilesLack(t *testing.T) {
	sites, lengths := asLoci(t, 1500)
	joint := writeVCF(t, sites, unchanged, lengths...)
	wantSame(t, load(t, bothPopulations(), eachSample(t, joint)...), load(t, bothPopulations(), joint))
}

func TestOwnFilesOfAllSitesNeedNoMask(t *testing.T) {
	file := func(sample string, records ...string) string {
		text := "##contig=<ID=c,length=10>\n##contig=<ID=d,length=3>\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + sample + "\n"
		return testenv.WriteFile(t, sample+".g.vcf", text+strings.Join(records, "\n"))
	}
	a := file("a", "c 1 . A <NON_REF> . . END=3 GT 0/0", "c 4 . A C,<NON_REF> . . . GT 1|0", "c 5 . A <NON_REF> . . END=8 GT 0/0",
		"d 1 . A <NON_REF> . . END=3 GT 0/0")
	b := file("b", "c 2 . A <NON_REF> . . END=5 GT 0/0", "c 6 . A G,<NON_REF> . . . GT 1|1", "c 7 . A <NON_REF> . . END=7 GT:DP 0/0:0",
		"c 8 . A <NON_REF> . . END=10 GT 0/0")
	track := load(t, align.Options{Pair: "a:0,b:0"}, a, b).Tracks[0]
	if got := align.Spell(track.Blocks); got != "0:2001012022" || track.Counts().Missing != 7 {
		t.Errorf("got %s, with %+v", got, track.Counts())
	}
}

func TestShortContigsWithoutARecordKeepTheirOwnMasks(t *testing.T) {
	sites, lengths := asLoci(t, 1500)
	joint, opts := writeVCF(t, sites, unchanged, lengths...), pairOf("a1:0,b1:0")
	opts.AllCallable, opts.SampleMasks = false, map[string][]string{}
	for sample, start := range map[string]int{"a1": 100, "b1": 300} {
		var rows strings.Builder
		for pair := range slices.Chunk(lengths, 2) {
			fmt.Fprintf(&rows, "%s\t%d\t%d\n", pair[0], start, start+1000)
		}
		opts.SampleMasks[sample] = []string{testenv.WriteFile(t, "mask.bed", rows.String())}
	}
	data := load(t, opts, eachSample(t, joint)...)
	if got, want := data.Counts().Called(), int64(800*len(lengths)/2); got != want {
		t.Errorf("got %d called sites, want %d", got, want)
	}
}

func TestATableMayListMoreThanIsUsed(t *testing.T) {
	joint, opts := through(t, unchanged), pairOf("")
	opts.PopulationsFromTable, opts.PopulationNames = true, []string{"A", "B"}
	opts.Populations = []align.Population{
		{Name: "C", Members: []string{"c1"}}, {Name: "B", Members: []string{"b1", "b9", "b2"}}, {Name: "A", Members: []string{"a1", "a2", "a9"}},
	}
	data := load(t, opts, joint)
	wantSame(t, data, load(t, bothPopulations(), joint))
	want := []string{joint + ": 2 of the 6 samples that the table lists for B, A are not in the data (b9, a9); they are skipped"}
	if !reflect.DeepEqual(data.Warnings, want) {
		t.Errorf("got warnings %q", data.Warnings)
	}
	wantSame(t, load(t, opts, eachSample(t, joint)...), data)
	opts.PopulationNames = nil
	testenv.WantError(t, refusal(t, opts, joint), "samples of B, A, which --pop NAME can choose, but none of C")
}
