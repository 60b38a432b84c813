package align

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// mafOf has a block of ten bases, one of them different, at each start.
func mafOf(starts ...int) string {
	text := "##maf version=1\n"
	for _, start := range starts {
		text += fmt.Sprintf("a\ns ape.c %d 10 + 900 ACGTACGTAC\ns man.chr1 %d 10 + 900 ACGTTCGTAC\n\n", start, start+100)
	}
	return text
}

func TestTilingHoldsEachCalledPositionOnce(t *testing.T) {
	// The second file repeats a block, has one between two of the first's, and overlaps the last by half.
	data := mustLoad(t, Options{Pair: "ape,man"}, save(t, mafOf(0, 20, 60)), save(t, mafOf(20, 40, 65, 80)))
	track := &data.Tracks[0]
	stretches, repeated := track.Tiling()
	var got []string
	for _, s := range stretches {
		file := slices.IndexFunc(data.Inputs, func(in Input) bool { return in.Path == s.Contig.Path })
		got = append(got, fmt.Sprintf("%d:%d-%d", file, s.Start, s.End))
	}
	if want := "0:0-30 1:40-50 0:60-70 1:70-90"; strings.Join(got, " ") != want || repeated != 15 || !track.Overlaps() {
		t.Errorf("the stretches are %v with %d repeated sites, want %s with 15", got, repeated, want)
	}
}

func TestTheReferenceIsRecordedAndAnnouncedIfUnexpected(t *testing.T) {
	path := save(t, mafOf(0))
	for _, c := range []struct {
		opts      Options
		reference string
		announced bool
	}{
		{Options{Pair: "ape,man"}, "ape", false},
		{Options{Pair: "man,ape"}, "ape", true},
		{Options{Pair: "ape,man", Reference: "man"}, "man", false},
	} {
		data := mustLoad(t, c.opts, path)
		for _, data := range []*Dataset{data, mustLoad(t, Options{}, save(t, pack(t, data)))} {
			announced := strings.Contains(strings.Join(data.Warnings, " "), `positions are those of "ape"`)
			if got := References(data.Inputs); !slices.Equal(got, []string{c.reference}) || announced != c.announced {
				t.Errorf("for %s the references are %q, with the warnings %q", c.opts.Pair, got, data.Warnings)
			}
		}
	}
}

func TestAnAlignmentOfSeveralGenomesAsksForAPairOrPopulations(t *testing.T) {
	_, err := Load(t.Context(), []string{save(t, "##maf version=1\na\ns a.c 0 2 + 9 AC\ns b.c 0 2 + 9 AC\ns c.c 0 2 + 9 AG\n")}, Options{})
	wantError(t, err, "--pair a,b, or name populations, as with --pop A=a --pop B=b")
}
