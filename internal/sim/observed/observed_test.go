package observed

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func read(t *testing.T, options Options, texts ...string) (*Data, error) {
	t.Helper()
	var paths []string
	for i, text := range texts {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint("file", i)))
		if err := os.WriteFile(paths[i], []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Read(t.Context(), paths, options)
}

func mustRead(t *testing.T, options Options, texts ...string) *Data {
	t.Helper()
	data, err := read(t, options, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// vcfOf has the samples A, B and O on contigs of 100 bases. A record is
// CHROM POS REF ALT INFO and three genotypes.
func vcfOf(records ...string) string {
	text := "##fileformat=VCFv4.2\n##contig=<ID=1,length=100>\n##contig=<ID=2,length=100>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\tO\n"
	lines := []string{text}
	for _, record := range records {
		f := strings.Fields(record)
		lines = append(lines, strings.Join([]string{f[0], f[1], ".", f[2], f[3], ".", "PASS", f[4], "GT", f[5], f[6], f[7]}, "\t")+"\n")
	}
	return strings.Join(lines, "")
}

var (
	twoPopulations = []align.Population{{Members: []string{"A"}}, {Members: []string{"B"}}}
	allCallable    = vcf.Options{AllCallable: true, Kind: vcf.VariantsOnly}
)

const msText = "ms 4 3 -t 1 -I 2 2 2 -r 0 100\n1 2 3\n\n//\nsegsites: 0\n\n//\nsegsites: 3\npositions: 0.1 0.2 0.3\n101\n001\n011\n010\n\n" +
	"//\nsegsites: 1\npositions: 0.5\n1\n0\n0\n0\n"

func TestVCFAndMSAgree(t *testing.T) {
	names := []string{"S", "F_ST", "joint_sfs"}
	want := []float64{4, 1 - 3/(2*2.5), 0, 1, 2, 0, 0, 0, 1}
	ms := mustRead(t, Options{Statistics: names}, msText)
	if !slices.Equal(ms.Values, want) || !reflect.DeepEqual(ms.Design.Loci, []summary.Locus{{Copies: 3, Callable: []int64{0, 100}}}) {
		t.Errorf("ms output gives %v on %v", ms.Values, ms.Design.Loci)
	}
	// REF is the derived allele at the second site, and the last is fixed in the sample.
	text := vcfOf("1 10 A C AA=A 1/0 0/0 0/0", "1 20 A C AA=c 1/1 0/0 1/1", "1 30 G T AA=G 1/1 0/1 0/0",
		"2 50 A C AA=A 0/1 0/0 0/0", "2 60 A C AA=A 1/1 1/1 0/0")
	for _, outgroup := range []string{"", "O"} {
		for _, variant := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "My calls\n\n" + text} {
			data := mustRead(t, Options{Statistics: names, Populations: twoPopulations, Outgroup: outgroup, VCF: allCallable}, variant)
			if !slices.Equal(data.Values, want) || data.Design.Missing != nil || data.Design.Unpolarised != 0 {
				t.Errorf("with outgroup %q the VCF gives %v and %+v", outgroup, data.Values, data.Design)
			}
		}
	}
}

func TestLociGapsAndAwkwardSites(t *testing.T) {
	text := vcfOf("1 10 A C,G AA=A 0/1 2/2 0/0", "1 21 A C . ./. ./. 0/1", "1 30 A C AA=T 0/1 0/0 0/0", "1 40 A C . 1/1 0/1 0/0")
	data := mustRead(t, Options{Statistics: []string{"S", "sfs"}, Populations: twoPopulations, LocusLength: 40, VCF: allCallable}, text)
	loci := []summary.Locus{{Copies: 1, Callable: []int64{0, 20, 21, 40}}, {Copies: 1, Callable: []int64{0, 40}}, {Copies: 1, Callable: []int64{0, 20}},
		{Copies: 2, Callable: []int64{0, 40}}, {Copies: 1, Callable: []int64{0, 20}}}
	if !slices.Equal(data.Values, []float64{4, 1, 1, 0}) || !reflect.DeepEqual(data.Design.Loci, loci) || data.Design.Unpolarised != 0.5 {
		t.Errorf("got %v and %+v", data.Values, data.Design)
	}
	if !strings.Contains(strings.Join(data.Warnings, ""), "simulated as unlinked") {
		t.Errorf("warnings: %q", data.Warnings)
	}
}

func TestContigsWithoutRecords(t *testing.T) {
	text := vcfOf("1 10 A C . 0/1 0/0 0/0")
	masked := func(bed string) vcf.Options {
		path := filepath.Join(t.TempDir(), "callable.bed")
		if err := os.WriteFile(path, []byte(bed), 0o666); err != nil {
			t.Fatal(err)
		}
		selection, err := region.Select(t.Context(), region.Request{Include: []string{path}})
		if err != nil {
			t.Fatal(err)
		}
		return vcf.Options{Selection: selection}
	}
	for name, c := range map[string]struct {
		options     vcf.Options
		loci, bases int
	}{
		"in the header":      {allCallable, 2, 200},
		"in the mask":        {masked("1 0 100\n2 0 10\n2 90 500\nRad7 5 35\nX 0 50\n"), 3, 150},
		"outside the mask":   {masked("1 0 100\n"), 1, 100},
		"beside a long one":  {masked("1 0 100\n2 0 100\n3 0 1000000\n"), 2, 200},
		"among listed sites": {vcf.Options{Kind: vcf.AllSites}, 1, 1},
	} {
		data := mustRead(t, Options{Statistics: []string{"pi"}, VCF: c.options}, text)
		if loci, bases := data.Design.Size(); loci != c.loci || bases != int64(c.bases) || math.Abs(data.Values[0]-1/float64(3*loci)) > 1e-12 {
			t.Errorf("%s: pi is %v on %d loci with %d bases", name, data.Values, loci, bases)
		}
	}
}

func TestMissingCallsAreSampledPerBase(t *testing.T) {
	records := []string{"1 1 A C . 0/1 ./. 0/0", "1 2 A C . 0/1 0/0 0/0", "1 3 A . . 0/0 0/0 0/0", "1 4 A . . 0/0 0/0 0/0"}
	// Among variants alone, a site with 2 calls stands for a(4)/a(2) times as many bases as one with 4.
	for kind, want := range map[vcf.Kind]float64{vcf.AllSites: 1.0 / 4, vcf.VariantsOnly: 11.0 / 17} {
		data := mustRead(t, Options{Statistics: []string{"S"}, Populations: twoPopulations, VCF: vcf.Options{AllCallable: true, Kind: kind}}, vcfOf(records...))
		incomplete := 0.0
		for _, set := range data.Design.Missing {
			if set != nil && set[0] == 0b1100 {
				incomplete++
			}
		}
		if share := incomplete / float64(len(data.Design.Missing)); !(math.Abs(share-want) < 0.02) {
			t.Errorf("%v: B is missing from %.3f of the sample, want %.3f", kind, share, want)
		}
	}
}

func TestVCFThatIsCutShort(t *testing.T) {
	var records []string
	for position := 10; position <= 200_000; position += 10 {
		records = append(records, fmt.Sprint("1 ", position, " A C . 0/1 0/0 0/0"))
	}
	text := strings.Replace(vcfOf(records...), "ID=1,length=100", "ID=1,length=400000", 1)
	options := Options{Statistics: []string{"S"}, VCF: vcf.Options{AllCallable: true}}
	if _, err := read(t, options, text); err == nil || !strings.Contains(err.Error(), "200000 of the 400000 called sites") {
		t.Errorf("half a file gives the error %v", err)
	}
	options.VCF = allCallable
	if _, bases := mustRead(t, options, text).Design.Size(); bases != 400_100 {
		t.Errorf("a file that is said to be whole has %d bases", bases)
	}
}

func TestRefusals(t *testing.T) {
	plain, sites := vcfOf("1 10 A C . 0/1 0/0 0/0"), []string{"S"}
	for _, c := range []struct {
		want    string
		options Options
		texts   []string
	}{
		{"REF is not one", Options{Statistics: []string{"sfs"}, VCF: allCallable}, []string{plain}},
		{"in the sample twice", Options{Statistics: sites, Populations: twoPopulations, Outgroup: "B", VCF: allCallable}, []string{plain}},
		{"earlier file", Options{Statistics: sites, VCF: allCallable}, []string{plain, vcfOf("1 20 A C . 0/1 0/0 0/0")}},
		{"cannot be mixed", Options{Statistics: sites, VCF: allCallable}, []string{plain, msText}},
		{"count twice", Options{Statistics: sites}, []string{msText, msText}},
		{"does not begin a VCF or ms output", Options{Statistics: sites}, []string{">a\nACGT\n"}},
		{`line 1: "segsites: 1" does not begin`, Options{Statistics: sites, DefaultLength: 100}, []string{"segsites: 1\npositions: 0.5\n1\n0\n\n//\nsegsites: 1\npositions: 0.5\n1\n0\n"}},
		{"--locus-length is needed", Options{Statistics: sites}, []string{strings.Replace(msText, " -r 0 100", "", 1)}},
		{"cannot be split", Options{Statistics: sites, Haplotypes: []int{3, 3}}, []string{strings.Replace(msText, " -I 2 2 2", "", 1)}},
		{`no "A"`, Options{Statistics: sites, Populations: twoPopulations}, []string{msText}},
	} {
		if _, err := read(t, c.options, c.texts...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestOneHaplotypeIsNotCountedAsTwo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	genome := func(homozygous func(contig int) bool) string {
		var records []string
		for contig := 3; contig <= 6; contig++ {
			for position := 1; position < 600_000; position += 1 + int(200*random.ExpFloat64()) {
				genotypes := "0/1 0/0"
				if homozygous(contig) {
					genotypes = "1/1 0/0"
				}
				records = append(records, fmt.Sprint(contig, " ", position, " A C . ", genotypes, " 0/0"))
			}
		}
		return vcfOf(records...)
	}
	options := Options{Statistics: []string{"S"}, Populations: twoPopulations[:1], VCF: allCallable}
	_, err := read(t, options, genome(func(int) bool { return true }))
	testenv.WantError(t, err, "A is hardly ever heterozygous")
	_, err = read(t, options, genome(func(contig int) bool { return contig == 5 }))
	testenv.WantError(t, err, "5 lack(s) heterozygosity")
	mustRead(t, options, genome(func(int) bool { return false }))
}
