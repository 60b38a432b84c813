package audit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
)

// dataset has a block for each 100 kb of contig c, with differences at the rate that rate gives.
func dataset(blocks int, rate func(block int) float64) *align.Dataset {
	const size = 100_000
	rng := rand.New(rand.NewPCG(1, 2))
	track := align.Track{Name: "a,b", Contigs: []align.Contig{{Name: "c", End: int64(blocks) * size}}}
	for i := range blocks {
		block := align.Block{Contig: "c", Start: int64(i) * size}
		for left := int64(size); left > 0; left = size - block.Counts().Sites() {
			same := int64(min(rng.ExpFloat64()/rate(i), size))
			if block.Append(align.Same, min(same, left)); same < left {
				block.Append(align.Different, 1)
			}
		}
		track.Blocks, track.Contigs[0].Counts = append(track.Blocks, block), track.Contigs[0].Plus(block.Counts())
	}
	return &align.Dataset{Tracks: []align.Track{track}}
}

func TestPlantedFaultsAreFound(t *testing.T) {
	if clean := New(dataset(200, func(int) float64 { return 1e-3 })); len(clean.Pairs[0].Outliers)+len(clean.Warnings) > 0 {
		t.Errorf("even data have outliers %v and warnings %q", clean.Pairs[0].Outliers, clean.Warnings)
	}
	report := New(dataset(200, func(block int) float64 {
		switch {
		case block == 7:
			return 0.01
		case 100 <= block && block < 130:
			return 0
		}
		return 1e-3
	}))
	pair := report.Pairs[0]
	if len(pair.Outliers) != 31 || pair.Outliers[0].Start != 700_000 || pair.Outliers[0].Score < 0 {
		t.Errorf("%d outliers, want 31 led by the one at 700000: %+v", len(pair.Outliers), pair.Outliers)
	}
	if run := pair.LongestRun; run.Start > 10e6 || run.Start < 9.98e6 || run.Length < 3e6 || run.Length > 3.03e6 || len(report.Warnings) != 1 {
		t.Errorf("the longest run is %+v, with warnings %q", run, report.Warnings)
	}
}

func TestRunsEndAtMasksAndNamesStayText(t *testing.T) {
	var first, second align.Block
	first.Append(align.Same, 4)
	first.Append(align.Missing, 1)
	first.Append(align.Same, 5)
	second.Start = 20 // the block between is all missing
	second.Append(align.Same, 3)
	contig := align.Contig{Name: "c\x1b[2J", End: 23, Counts: align.Counts{Same: 12, Missing: 11}}
	contig.SetAudit(align.Audit{Masked: align.ByReason{align.Excluded: 11}})
	report := New(&align.Dataset{Tracks: []align.Track{{Contigs: []align.Contig{contig}, Blocks: []align.Block{first, second}}}})
	if run := report.Pairs[0].LongestRun; run.Start != 5 || run.Length != 5 {
		t.Errorf("the longest run is %+v", run)
	}
	var out strings.Builder
	if err := report.Summarise(&out); err != nil || strings.Contains(out.String(), "\x1b") || !strings.Contains(out.String(), "11 missing: inside --exclude") {
		t.Errorf("error %v, summary %q", err, out.String())
	}
}

func TestMasksDoNotHideAStretchWithoutDifferences(t *testing.T) {
	var block align.Block
	for range 10_000 {
		block.Append(align.Same, 99)
		block.Append(align.Different, 1)
	}
	for range 1000 {
		block.Append(align.Missing, 100)
		block.Append(align.Same, 900)
	}
	contig := align.Contig{Name: "c", End: 2e6, Counts: block.Counts()}
	report := New(&align.Dataset{Tracks: []align.Track{{Contigs: []align.Contig{contig}, Blocks: []align.Block{block}}}})
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "no difference in c:1000101-2000000") {
		t.Errorf("warnings %q", report.Warnings)
	}
}

func TestTheWarningOfABarrenStretchNamesTheOtherPairs(t *testing.T) {
	pair := func(name string, called int64) Pair {
		p := Pair{Name: name, barren: Window{Contig: "c", End: called, Called: called}}
		p.Divergence = 0.001
		return p
	}
	r := Report{Pairs: []Pair{pair("a,b", 1e5), pair("a,c", 3e6), pair("b,c", 4e6), pair("b,d", 5e6)}}
	got := r.RunWarning()
	if !strings.HasPrefix(got, `pair "a,c" has no difference in c:1-3000000, where 3000 are expected`) || !strings.HasSuffix(got, ". Likewise for (b,c), (b,d)") {
		t.Errorf("the warning is %q", got)
	}
}
