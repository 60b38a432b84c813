package align

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/biogo/hts/bgzf"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func save(tb testing.TB, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func gzipped(tb testing.TB, text string) string {
	tb.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func mustLoad(tb testing.TB, opts Options, paths ...string) *Dataset {
	tb.Helper()
	data, err := Load(tb.Context(), paths, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// spell writes blocks as "start:digits", a digit per site.
func spell(blocks []Block) string {
	var words []string
	for _, b := range blocks {
		word := fmt.Appendf(nil, "%d:", b.Start)
		for gap := range b.Gaps() {
			word = append(word, strings.Repeat("0", int(gap.Same))+strings.Repeat("2", int(gap.Missing))...)
			if gap.Missing == 0 {
				word = append(word, '1')
			}
		}
		words = append(words, string(word)+strings.Repeat("0", int(b.Tail())))
	}
	return strings.Join(words, " ")
}

// One track in each format.
const (
	sampleSites       = "0:0012200001"
	sampleSymbols     = "0 0 1 2 2\n0 0 0 0 1\n"
	sampleFASTA       = ">A FIRST\nACGN-\nTTACG\n>B\nACTAC\nTTACA\n"
	sampleMultihetsep = "CHR1\t3\t3\tGT\nCHR1\t6\t1\tTT\nCHR1\t10\t4\tGA,AG\n"
)

var samples = map[string]string{
	"symbols": sampleSymbols, "fasta": sampleFASTA, "multihetsep": sampleMultihetsep,
	"phylip": "2\t10\nA\tACGN-\nB\tACTAC\nTTACG\nTTACA\n",
	"maf":    "##maf\na\tscore=1\ns\tA.C\t0\t10\t+\t10\tACGNATTACG\ns\tB.C\t0\t9\t+\t9\tACTA-TTACA\n",
	"axt":    "0\tC\t1\t10\tQ\t1\t9\t+\t5\nACGNATTACG\nACTA-TTACA\n",
	"vcf-all-sites": "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n" +
		"C\t1\t.\tA\t<NON_REF>\t.\tPASS\tEND=2\tGT\t0/0\nC\t3\t.\tG\tT\t.\tPASS\t.\tGT:DP\t0/1:9\n" +
		"C\t6\t.\tT\t.\t.\t.\tEND=9\tGT\t0/0\nC\t10\t.\tG\tA\t.\t.\t.\tGT\t0|1\n",
}

func TestSavedVariantsReadAlike(t *testing.T) {
	replace := func(from, to string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, from, to) }
	}
	prefix := func(p string) func(string) string { return func(s string) string { return p + s } }
	for variant, change := range map[string]func(string) string{
		"clean":            prefix(""),
		"byte-order mark":  prefix("\ufeff"),
		"title":            prefix("Two genomes, aligned\n\n"),
		"column names":     prefix("chrom\tpos\tcalled\talleles\n"),
		"long comment":     prefix("# " + strings.Repeat("1 ", textio.BufferSize) + "\n"),
		"CRLF":             replace("\n", "\r\n"),
		"bare CR":          replace("\n", "\r"),
		"blank lines":      replace("\n", "\n\n"),
		"padded lines":     replace("\n", " \t\n  "),
		"spaces for tabs":  replace("\t", "   "),
		"lower case":       strings.ToLower,
		"no final newline": strings.TrimSpace,
		"gzip":             func(s string) string { return gzipped(t, s) },
	} {
		for format, text := range samples {
			t.Run(variant+"/"+format, func(t *testing.T) {
				path := save(t, change(text))
				data := mustLoad(t, Options{}, path)
				if got := spell(data.Blocks()); got != sampleSites {
					t.Errorf("got %s, want %s", got, sampleSites)
				}
				hash := fmt.Sprintf("%x", sha256.Sum256([]byte(change(text))))
				if got := data.Inputs[0]; got.Path != path || got.Format != format || got.SHA256 != hash {
					t.Errorf("got %v, want %s, %s and %s", got, path, format, hash)
				}
			})
		}
	}
}

func TestPipesReadLikeFiles(t *testing.T) {
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	for format, text := range samples {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_, err = io.WriteString(w, gzipped(t, "# piped\n"+text))
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		os.Stdin = r
		if got := spell(mustLoad(t, Options{}, "-").Blocks()); got != sampleSites {
			t.Errorf("%s: got %s, want %s", format, got, sampleSites)
		}
		r.Close()
	}
}

var badFiles = []struct{ content, pair, want string }{
	{"", "", "empty"},
	{"\n \n# nothing\n", "", "empty"},
	{"hello\n", "", `line 1: "hello" does not begin`},
	{"ACGTACGT\n>a\nAC\n>b\nAC\n", "", `line 1: "ACGTACGT" does not begin`},
	{">a\rAC\r>b\rAC\n", "", "line 1: some lines end in a bare carriage return"},
	{"0 1 0\n0 21 0\n", "", `line 2: site 5 is "21"`},
	{"0 1 3", "", `line 1: site 3 is "3"`},
	{"000100", "", "white space between"},
	{"0 1 0", "a,b", "leave out --pair"},
	{">a\nACGT\n", "", "the only record is a"},
	{">a\nACGT\n>b\nACG", "", "line 3: unequal lengths: record b has 3 columns and a has 4"},
	{">a\nACG\n>b\nACGT", "", "record b has 4 columns and a has 3"},
	{">a\nAC\n>b\nAC\n>c\nA", "a,b", "line 5: unequal lengths"},
	{">a\n>b\n", "", "line 1: record a is empty"},
	{">a\nAC\n>\nAC\n", "", "line 3: the FASTA record has no name"},
	{">a\nAC\n>a\nAC\n", "", `line 3: the record name "a" is also on line 1`},
	{">a\nAC\n>b\nAC\n>c\nAC\n", "", "3 records (a, b, c)"},
	{">a\nAC\n>b\nAC\n", "a,z", `unknown haplotype "z": the records are a, b`},
	{">a\nAC\nGT\n>b\nAC\n\nGE\n", "", `line 7: record b has "E" in column 4`},
	{">a\nMK\nLV\n>b\nMK\nLV\n", "", `line 3: record a has "L" in column 3`},
	{"1 5 2 ACGT\n", "", "4 haplotypes, numbered 0 to 3: choose two, as with --pair 0,1, or name populations, as with --pop A=0,1 --pop B=2,3"},
	{"1 5 2 ACGT\n", "0,4", `unknown haplotype "4"`},
	{"1 5 2 ACGT\n", "0,00", `unknown haplotype "00"`},
	{"chr1 5 2 A\n", "", "a pair needs two haplotypes"},
	{"1 5 2 AC\n1 9 2", "", "line 2: \"1 9 2\" has 3 fields"},
	{"1 5 2 AC\n1 9 2 A", "", `line 2: "A" has 1 haplotypes`},
	{"1 5 2 AC\n1 9 2 AC,", "", `line 2: "" has 0 haplotypes`},
	{"1 5 2 \"ACG\"\n", "0,1", "is not an allele"},
	{"1 5 2 AC\n1 5 1 AC\n", "", "line 2: position 5 follows 5"},
	{"1 5 2 AC\n\n1 7 3 AC\n", "", "line 3: 3 called sites do not fit in the 2 positions"},
	{"1 5 6 AC\n", "", "line 1: 6 called sites do not fit"},
	{"1 5 0 AC\n", "", `called sites is "0"`},
	{"1 1,500 2 AC\n", "", `line 1: the position is "1,500"`},
	{"1 99999999999999999999 2 AC\n", "", "from 1 to 2^40"},
	{"@chr1\nACGT\n+\n~~~~\n", "", "it holds reads"},
	{"@HD\tVN:1.6\n", "", "this is SAM"},
	{"# SMC++ {\"version\": \"1.15.4\"}\n95 0 0 2\n", "", "SMC++'s own format"},
	{"##gff-version 3\n", "", "this is GFF"},
	{"chr2\t0\t2000000\n", "", "put a pattern in quotes"},
	{"1 5 2 AC\n2 5 2 AC\n1 9 2 AC\n", "", `line 3: contig "1" appears again`},
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for _, bad := range badFiles {
		path := save(t, bad.content)
		_, err := Load(t.Context(), []string{path}, Options{Pair: bad.pair})
		wantError(t, err, path, bad.want)
	}
}

func TestTruncatedGzipIsAnError(t *testing.T) {
	for _, text := range samples {
		// Large enough for reading to be under way when the end is met.
		whole := gzipped(t, text+strings.Repeat(strings.Repeat(" ", 1000)+"\n", 3000))
		_, err := Load(t.Context(), []string{save(t, whole[:len(whole)-20])}, Options{})
		wantError(t, err, "truncated")
	}
}

func TestBGZFCutBetweenBlocksIsAnError(t *testing.T) {
	var out bytes.Buffer
	w := bgzf.NewWriter(&out, 1)
	_, err := io.WriteString(w, sampleMultihetsep)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if got := spell(mustLoad(t, Options{}, save(t, out.String())).Blocks()); got != sampleSites {
		t.Errorf("got %s, want %s", got, sampleSites)
	}
	const endMarker = 28
	_, err = Load(t.Context(), []string{save(t, out.String()[:out.Len()-endMarker])}, Options{})
	wantError(t, err, "truncated")
}

func TestBadArguments(t *testing.T) {
	path := save(t, sampleFASTA)
	link := path + ".link"
	if err := os.Link(path, link); err != nil {
		t.Fatal(err)
	}
	for want, call := range map[string]struct {
		paths []string
		opts  Options
	}{
		"no data files":            {nil, Options{}},
		"same file is given twice": {[]string{path, link}, Options{}},
		"(-) is given twice":       {[]string{"-", "-"}, Options{}},
		"no such file":             {[]string{path + ".absent"}, Options{}},
		"folder":                   {[]string{t.TempDir()}, Options{}},
		"must name two":            {[]string{path}, Options{Pair: "A"}},
		"same haplotype twice":     {[]string{path}, Options{Pair: "A, A"}},
		"negative":                 {[]string{path}, Options{BlockSize: -1}},
	} {
		_, err := Load(t.Context(), call.paths, call.opts)
		wantError(t, err, want)
	}
}

func TestLoadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, []string{"testdata/three.fa"}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestInformative(t *testing.T) {
	wantError(t, mustLoad(t, Options{}, save(t, "2 2 2")).Informative(), "no called sites")
	wantError(t, mustLoad(t, Options{}, save(t, "0 2 0")).Informative(), "no differences")
	if err := mustLoad(t, Options{}, save(t, "0 1 2")).Informative(); err != nil {
		t.Error(err)
	}
}

func TestChromosomesAreCutInReferenceCoordinates(t *testing.T) {
	path := save(t, "a 12 4 AC\na 1000000000003 2 A?\nb 2 1 AC\n")
	track := mustLoad(t, Options{BlockSize: 10}, path).Tracks[0]
	if got, want := spell(track.Blocks), "8:00 10:0122222222 1000000000000:202 1:1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	want := []Contig{
		{Name: "a", Path: path, Start: 8, End: 1e12 + 3, Counts: Counts{4, 1, 1e12 - 10}},
		{Name: "b", Path: path, Start: 1, End: 2, Counts: Counts{0, 1, 0}},
	}
	want[0].SetAudit(Audit{Masked: ByReason{MissingInInput: 1e12 - 10}})
	if !reflect.DeepEqual(track.Contigs, want) {
		t.Errorf("got %+v, want %+v", track.Contigs, want)
	}
}

func TestOneReadingServesManyPairs(t *testing.T) {
	for _, text := range []string{">0\nACGT\n>1\nACGA\n>2\nNCTA\n", "c 1 1 AA?\nc 3 2 GGT\nc 4 1 TAA\n"} {
		tracks := mustLoad(t, Options{Populations: []Population{{"all", []string{"2", "1", "0"}}}}, save(t, text)).Tracks
		for i, want := range []string{"0:2010", "0:2011", "0:0001"} {
			if got := spell(tracks[i].Blocks); got != want {
				t.Errorf("%q, pair %s: got %s, want %s", text, tracks[i].Name, got, want)
			}
		}
	}
}
