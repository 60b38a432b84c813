package region

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func parseRates(tb testing.TB, texts ...string) (*Rates, error) {
	tb.Helper()
	r := newRateReader(true)
	for _, text := range texts {
		if err := r.parse(textio.NewCursor(tb.Context(), strings.NewReader(text))); err != nil {
			return nil, err
		}
	}
	return r.rates, nil
}

// sameMaps each have no rate up to 100, and then 0.02, 0 and 0.005 per base.
var sameMaps = map[string]string{
	"bedGraph":           "chr1\t100\t200\t0.02\nchr1\t200\t300\t0\nchr1\t300\t500\t5e-3\n",
	"with a track line":  "browser position chr1:1-9\r\ntrack type=bedGraph name=\"a b\"\r\nchr1 100 200 .02\r\n\r\nchr1  200 300 0\r\nCHR1 300 500 0.005",
	"from R":             "\"chrom\",\"start\",\"end\",\"rate\"\n\"chr1\",1e+02,200,0.02\n\"chr1\",200,300,0\n\"chr1\",300,500,0.005\n",
	"among others":       "chr1 100 200 0.02\nchr2 0 9 1\nchr1 200 300 0\nchr1 300 500 0.005\n",
	"HapMap":             "Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)\nchr1\t100\t20000\t0\nchr1\t200\t0\t2\nchr1\t300\t5000\t2\nchr1\t500\t0\t3\n",
	"Eagle":              "chr position COMBINED_rate(cM/Mb) Genetic_Map(cM)\nchr1 100 0 1\nchr1 200 20000 3\nchr1 300 0 3\nchr1 500 5000 4\n",
	"HapMap, no header":  "chr1 100 20000.5 0.0\nchr1 200 0 2.0\nchr1 300 5000 2.0\nchr1 500 0 3.0\n",
	"PLINK":              "chr1 . 0 100\nchr1 . 2 200\nchr1 . 2 200\nchr1 . 9 -250\nchr1 . 2 300\nchr1 . 3 500\n0 rs9 0 0\n",
	"PLINK, by number":   "chr1 1 0 100\nchr1 2 2 200\nchr1 3 2 300\nchr1 4 3 500\n",
	"PLINK with alleles": "chr1\trs1\t0\t100\tA\tC\nchr1\trs2\t2\t200\tA\tC\nchr1\trs3\t2\t300\tA\tC\nchr1\trs4\t3\t500\tA\tC\n",
}

func TestEveryFormatGivesTheSameRates(t *testing.T) {
	for name, text := range sameMaps {
		rates, err := parseRates(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprint(rates.Steps("Chr1")); got != "[{100 NaN} {200 0.02} {300 0} {500 0.005}]" {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

// faultyMaps has the files of each, parted by a bar.
var faultyMaps = map[string]string{
	"c 0 10 1\nc 10 20 -1":                  `line 2: the rate "-1" is negative`,
	"c 0 10 1\nc 10 20 NaN":                 `line 2: the rate is "NaN", not a finite number`,
	"c 0 10 inf":                            `line 1: the rate is "inf"`,
	"c\t0\t10\t1,5":                         `line 1: the rate is "1,5"`,
	"c;0;10;1,5":                            "line 1: the row has 5 columns",
	"c 10 20 1\nc 0 10 1":                   "line 2: the interval starts at 0, but earlier rows of c reach 20",
	"c 0 10 1\nc 9 20 1":                    "must not overlap",
	"c 0 10 1|c 0 10 1":                     "must not overlap",
	"c 0 10 1\nc 10 10 1":                   "line 2: the interval ends at 10",
	"c 0 10 1|d . 0 5":                      "give all in one format",
	"c . 0 50\nc . 1 40":                    "line 2: position 40 follows 50",
	"c . 2 50\nc . 1 60":                    "line 2: the genetic position falls from 2 to 1",
	"chr pos rate cM\nc 1 1 0\nc 9 -1 1":    `line 3: the rate "-1" is negative; the file is read as HapMap`,
	"position rate cM\n100 1.5 0\n200 1 .1": "too few columns",
	"# nothing":                             "no rows",
}

func TestFaultyMapsAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range faultyMaps {
		if _, err := parseRates(t, strings.Split(text, "|")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzRates(f *testing.F) {
	for _, text := range sameMaps {
		f.Add(text)
	}
	for text := range faultyMaps {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rates, err := parseRates(t, strings.Split(text, "|")...)
		if err != nil {
			return
		}
		for _, contig := range rates.Contigs {
			end := int64(0)
			for _, step := range rates.Steps(contig) {
				if step.End <= end || step.Rate < 0 || math.IsInf(step.Rate, 0) {
					t.Fatalf("%+v follows %d", step, end)
				}
				end = step.End
			}
		}
	})
}
