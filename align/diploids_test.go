package align_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// wantDiploids requires some names, each with its population, and data that are those of Load.
func wantDiploids(t *testing.T, opts align.Options, paths []string, want ...string) {
	t.Helper()
	cohort, err := align.LoadDiploids(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, who := range cohort.Diploids {
		names = append(names, strings.TrimSpace(who.Name+" "+who.Population))
		opts.Pair, opts.Populations, opts.PopulationsFromTable = who.Pair, nil, false
		if who.Err != nil {
			t.Fatal(who.Err)
		}
		if alone := load(t, opts, who.Paths...); !reflect.DeepEqual(who.Data.Tracks, alone.Tracks) || who.Data.Phasing != nil || who.Data.Genotypes != nil {
			t.Errorf("%s has %v, but alone %v", who.Name, who.Data.Counts(), alone.Counts())
		}
	}
	if !slices.Equal(names, want) {
		t.Errorf("the diploids are %q, want %q", names, want)
	}
}

func TestEachDiploidOfVCFsIsAsIfReadAlone(t *testing.T) {
	joint := through(t, unchanged)
	wantDiploids(t, pairOf(""), []string{joint}, sampleNames...)
	wantDiploids(t, pairOf(""), inFiles(t, unchanged), sampleNames...)
	wantDiploids(t, pairOf(""), eachSampleAndContig(t, joint), sampleNames...)
	wantDiploids(t, pairOf("b1"), eachSample(t, joint), "b1")
	wantDiploids(t, bothPopulations(), eachSample(t, joint), "a1 A", "a2 A", "b1 B", "b2 B")

	opts := pairOf("")
	opts.Populations = []align.Population{{Name: "A", Members: []string{"a2", "absent"}}}
	for _, paths := range [][]string{{joint}, eachSample(t, joint)} {
		opts.PopulationsFromTable = false
		if _, err := align.LoadDiploids(t.Context(), paths, opts); err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("a misspelt name gives %v", err)
		}
		opts.PopulationsFromTable = true
		wantDiploids(t, opts, paths, "a2 A")
	}
}

func TestFilesWithoutNamesAreIndividualsIfTheyShareContigs(t *testing.T) {
	file := func(name, text string) string { return testenv.WriteFile(t, name, text) }
	ann, bob, other := file("ann.psmcfa", ">1\nTTKTT\n"), file("bob.psmcfa", ">1\nKTTKT\n"), file("chr2.psmcfa", ">2\nTKTTT\n")
	wantDiploids(t, align.Options{}, []string{ann, bob}, "ann", "bob")
	if _, err := align.LoadDiploids(t.Context(), []string{ann, other}, align.Options{}); err == nil {
		t.Error("two chromosomes are taken for two individuals")
	}
	named := align.Options{Populations: []align.Population{{Name: "P", Members: []string{"ann.psmcfa", other}}}}
	wantDiploids(t, named, []string{ann, bob, other}, "ann P", "chr2 P")

	first, second := file("1.txt", "1\t50\t50\tAC\n"), file("2.txt", "2\t70\t70\tAC\n")
	wantDiploids(t, align.Options{}, []string{first, second}, "0,1")
	wantDiploids(t, align.Options{}, []string{first, file("3.txt", "1\t70\t70\tAC\n")}, "1", "3")
	wantDiploids(t, align.Options{}, []string{file("four.txt", "1\t50\t50\tACAA\n1\t90\t30\tAAAC,AACA\n")}, "0,1", "2,3")
}
