package audit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// addContig gives a track 1,000 called sites, of which 10 differ.
func addContig(track *align.Track, name string, start int64) {
	block := align.Block{Contig: name, Start: start}
	block.Append(align.Same, 990)
	block.Append(align.Different, 10)
	track.Blocks = append(track.Blocks, block)
	track.Contigs = append(track.Contigs, align.Contig{Name: name, Start: start, End: start + 1000, Counts: block.Counts()})
}

// requireSummary looks for phrases whatever their spacing, and returns the summary.
func requireSummary(t *testing.T, data *align.Dataset, phrases ...string) string {
	t.Helper()
	var text strings.Builder
	testenv.NoError(t, New(data).Summarise(&text))
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), phrase) {
			t.Errorf("the summary lacks %q:\n%s", phrase, &text)
		}
	}
	return text.String()
}

func TestThePartsOfAnAlignmentHaveRangesAndAReference(t *testing.T) {
	track := align.Track{Name: "man,ape", Haplotypes: [2]string{"man", "ape"}}
	addContig(&track, "chr1", 0)
	addContig(&track, "chr1", 900)
	addContig(&track, "chr2", 0)
	requireSummary(t, &align.Dataset{Tracks: []align.Track{track}, Inputs: []align.Input{{Format: "maf", Reference: "man"}}},
		"positions are those of man", " chr1:1-1000 990 ", " chr1:901-1900 990 ", " chr2 990 ", " 100 called sites that another file has too")
}

func TestSeveralPairsHaveAnOverviewAndNoEndlessContigs(t *testing.T) {
	pairs := func(count, contigs int) *align.Dataset {
		data := &align.Dataset{Tracks: make([]align.Track, count)}
		for i := range data.Tracks {
			data.Tracks[i].Name = fmt.Sprint("diploid", i)
			for k := range contigs {
				addContig(&data.Tracks[i], fmt.Sprint("scaffold", k), 0)
			}
		}
		return data
	}
	requireSummary(t, pairs(2, 3), "longest run diploid0 2,970 30 0 0.01 0 990 diploid1 2,970 ", " scaffold2 990 ")
	long := requireSummary(t, pairs(8, 200), " diploid7 198,000 2,000 ", "Pair diploid7 990 bases in the longest", "--json lists the contigs")
	if lines := strings.Count(long, "\n"); lines > 50 {
		t.Errorf("the summary has %d lines:\n%s", lines, long)
	}
}
