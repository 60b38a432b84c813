package decode

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// alignmentFiles has, in each file, blocks of 250 bases at some starts. The differences depend on the position alone.
func alignmentFiles(t *testing.T, files ...[]int) (paths []string) {
	const length = 250
	for i, starts := range files {
		text := "##maf version=1\n"
		for _, start := range starts {
			other := []byte(strings.Repeat("A", length))
			for k := range other {
				if position := start + k; position*position%97 == 1 {
					other[k] = 'C'
				}
			}
			text += fmt.Sprintf("a\ns man.chr1 %d %d + 9000 %s\ns ape.c %[1]d %[2]d + 9000 %[4]s\n\n", start, length, strings.Repeat("A", length), other)
		}
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".maf")))
		testenv.NoError(t, os.WriteFile(paths[i], []byte(text), 0o666))
	}
	return paths
}

func decodeFiles(t *testing.T, paths []string, window int64) map[string]string {
	job := newJob(testenv.Must(align.Load(t.Context(), paths, align.Options{Pair: "man,ape", BlockSize: 1000})))
	job.Window = window
	return saved(t, job)
}

func rowsOf(table string) []string { return slices.Collect(strings.Lines(table))[1:] }

func TestTheFilesOfOneAlignmentGiveOneTrack(t *testing.T) {
	// The second repeats a block of the first, and has another among those of the third.
	paths := alignmentFiles(t, []int{0, 250, 600}, []int{600, 850, 1100, 2300}, []int{1400, 2000, 2600})
	whole := alignmentFiles(t, []int{0, 250, 600, 850, 1100, 1400, 2000, 2300, 2600})
	totals := func(table string) (called, different int) {
		reach := 0
		for _, row := range rowsOf(table) {
			cell := func(i int) int { return testenv.Must(strconv.Atoi(strings.Fields(row)[i])) }
			if cell(1) < reach || cell(3) > cell(2)-cell(1) {
				t.Errorf("after position %d comes the row %q", reach, row)
			}
			reach, called, different = cell(2), called+cell(3), different+cell(4)
		}
		return called, different
	}
	for _, window := range []int64{1, 100, 5000} {
		texts := decodeFiles(t, paths, window)
		if _, joined := texts["pair_man_ape.tsv"]; !joined {
			t.Fatalf("the files are %v", slices.Sorted(maps.Keys(texts)))
		}
		called, different := totals(texts["pair_man_ape.tsv"])
		if wantCalled, wantDifferent := totals(decodeFiles(t, whole, window)["pair_man_ape.tsv"]); called != wantCalled || different != wantDifferent {
			t.Errorf("windows of %d hold %d sites and %d differences, want %d and %d", window, called, different, wantCalled, wantDifferent)
		}
	}

	var alone []string
	for _, path := range paths {
		alone = append(alone, rowsOf(decodeFiles(t, []string{path}, 1)["pair_man_ape.tsv"])...)
	}
	for _, row := range rowsOf(decodeFiles(t, paths, 1)["pair_man_ape.tsv"]) {
		if !slices.Contains(alone, row) {
			t.Fatalf("no file by itself gives the row %q", row)
		}
	}
}

func TestAlignmentsOfTheSamePositionsAreWrittenApart(t *testing.T) {
	texts := decodeFiles(t, alignmentFiles(t, []int{0, 250, 500}, []int{100, 350, 600}), 100)
	if texts["pair_man_ape_0_maf.tsv"] == "" || texts["pair_man_ape_1_maf.tsv"] == "" {
		t.Errorf("the files are %v", slices.Sorted(maps.Keys(texts)))
	}
}
