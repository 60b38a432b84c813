package region

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func bed(tb testing.TB, text string) (*Set, error) {
	tb.Helper()
	return parseBED(textio.NewCursor(tb.Context(), strings.NewReader(text)), &maskKind{flag: "--include", includes: true, mostUncovered: 0.1})
}

func mustBED(t *testing.T, text string) *Set {
	t.Helper()
	set, err := bed(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

var bedVariants = []string{
	"chrom start end\nchr1 0 1500 CALLABLE\nchr1 2000 2100 CALLABLE\n",
	"chr1\t0.0\t1.5e+03\nchr1\t2e+03\t2100.0\n",
	"chr1\t0E+00\t1500\nchr1\t2E+03\t2100\n",
	"chr1\t0\t1500\nchr1\t2000\t2100\n",
	"browser position chr1:1-9\ntrack name=x\n# note\nchr1\t2000\t2100\tgene 1\t0\t+\nchr1\t700\t1500\nchr1\t0\t700\nchr1\t5\t9\nchr1\t1800\t1800",
	"Callable sites\r\n\r\nchrom start end\r\n  CHR1   0  1500 \r\nchr1 2000 2100\r\n",
	"\"chrom\",\"start\",\"end\"\n\"chr1\",0,1500\n,,\nchr1;2000;2100;\n",
}

func TestBEDVariantsReadAlike(t *testing.T) {
	for _, text := range bedVariants {
		if got, want := mustBED(t, text).Intervals("chr1"), []Interval{{0, 1500}, {2000, 2100}}; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestBadBEDNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                                    "no rows",
		"chr1 0 5\nchr1 9\n":                             "line 2: \"chr1 9\" has too few columns",
		"chr1:1-500\nchr1 0 5\n":                         "line 1: \"chr1:1-500\" has too few columns",
		"1 5 5\n1 9 9\n1 20 22\n":                        "2 of the 3 rows end where they start",
		"1\tsource\trepeat\t1\t900\t12.1\t+\t.\tx=y\n":   "line 1: this is GFF",
		"chr1 9 5\n":                                     "before its start",
		"chr1 -1 5\n":                                    "the start is",
		"chr1 0 1.23E+08\n":                              "the end is",
		"chr1\t1,000\t2,000\n":                           "the start is",
		"chr1 0 2,000\n":                                 "within its numbers",
		"chr1;1,000;2,000\n":                             "within its numbers",
		"chr1,\"0\",\"2,000\"\n":                         "within its numbers",
		"chr1\t0\t2 000\n":                               "within its numbers",
		"chr1 0 5\rchr1 7 9\r":                           "bare carriage return",
		"1 0 5 REF_N\n1 5 9 CALLABLE\n":                  "tile the genome",
		"@HD\tVN:1.6\n@SQ\tSN:1\tLN:9\n1\t1\t5\t+\tx\n":  "Picard",
		"\"chr\" \"start\" \"end\"\n\"1\" 1 10 20\n":     "row numbers",
		",chrom,start,end\n0,1,10,20\n":                  "row numbers",
		"bin chrom chromStart chromEnd\n585 1 700 900\n": "contig, start and end first",
		"chr1 0 5\nchrom start end":                      "line 2: the start is",
	} {
		if _, err := bed(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives error %v, want %q", text, err, want)
		}
	}
}

func TestRegions(t *testing.T) {
	set, err := Parse([]string{"1,2:1,001-2,000,100", "HLA:A:5-", "3:7-7"})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string][]Interval{"1": {{0, Unbounded}}, "2": {{1000, 2_000_100}}, "hla:a": {{4, Unbounded}}, "3": {{6, 7}}}
	if !reflect.DeepEqual(set.intervals, want) {
		t.Errorf("got %v", set.intervals)
	}
	for _, text := range []string{"", "1:0-5", "1:9-5", "1,,2"} {
		if _, err := Parse([]string{text}); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestMasksCutIntoFiles(t *testing.T) {
	s := Selection{Include: []*Set{mustBED(t, "1 0 9\n2 0 9\n3 0 9\n"), mustBED(t, "1 2 20\n"), mustBED(t, "2 4 20\n"), mustBED(t, "9 0 1\n")}}
	var got []string
	for _, contig := range []string{"1", "2"} {
		plan := s.Plan(contig)
		_, start := plan.At(0)
		zone, end := plan.At(start)
		got = append(got, fmt.Sprint(zone == Kept, start, end))
	}
	if want := []string{"true 2 9", "true 4 9"}; !reflect.DeepEqual(got, want) || s.LeftOut("3") == "" || s.LeftOut("9") == "" {
		t.Errorf("got %q, want %q, with 3 and 9 left out", got, want)
	}
	if err := s.CheckNames([]string{"1", "2"}); err != nil {
		t.Error(err)
	}
	if err := s.CheckNames([]string{"chr1", "chr2"}); err == nil || !strings.Contains(err.Error(), "it has 1, 2, 3, and the data have chr1, chr2") {
		t.Errorf("got error %v", err)
	}
}

func FuzzBED(f *testing.F) {
	for _, text := range bedVariants {
		f.Add(text, "chr1:5-1,000")
	}
	f.Fuzz(func(t *testing.T, text, regions string) {
		set, err := bed(t, text)
		chosen, regionErr := Parse([]string{regions})
		if err != nil || regionErr != nil {
			return
		}
		s := Selection{Include: []*Set{set}, Regions: chosen}
		for _, contig := range set.Contigs {
			if s.LeftOut(contig) != "" {
				continue
			}
			plan := s.Plan(contig)
			for position := int64(0); position < Unbounded; {
				_, end := plan.At(position)
				if end <= position {
					t.Fatalf("the walk stalls at %d", position)
				}
				position = end
			}
		}
	})
}
