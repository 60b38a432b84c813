package region

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// table has 50 rows of 70 bases with one value, each followed by 30 bases with
// another, or by a gap if that is empty. A value's %d is the row's number.
func table(good, bad string) string {
	var text strings.Builder
	row := func(start, end int, value string) {
		number := strings.Count(text.String(), "\n") + 1
		fmt.Fprintf(&text, "c\t%d\t%d\t%s\n", start, end, strings.ReplaceAll(value, "%d", fmt.Sprint(number)))
	}
	for start := 0; start < 5000; start += 100 {
		row(start, start+70, good)
		if bad != "" {
			row(start+70, start+100, bad)
		}
	}
	return text.String()
}

func covered(set *Set) int64 { return set.Covers("c", Interval{End: Unbounded}) }

func TestTablesThatTileTheGenomeNeedTheirRowsChosen(t *testing.T) {
	for _, c := range []struct{ good, bad, condition string }{
		{"10:60", "0:1", "4=10:60,60:inf"},
		{"fine", "poor", "4=FINE"},
		{"fine", "poor", "4!=poor"},
		{"25", "0", "4>=25"},
		{"1.0", "0.25", "4=1"},
		{"3%d.5", "0.%d", "4 > 1"},
		{"win_%d\t2", "win_%d\t80", "5<80"},
		{"w\t0\t+\t31", "w\t0\t+\t2", "mask.bed:7>9"},
		{"3\ta1,a2,b1", "1\ta2", "5~b1,a1"},
	} {
		files := []string{testenv.WriteFile(t, "mask.bed", table(c.good, c.bad))}
		for _, request := range []Request{{Include: files}, {Exclude: files}} {
			_, err := Select(t.Context(), request)
			testenv.WantError(t, err, "tile the genome")
		}
		chosen, err := Select(t.Context(), Request{Include: files, IncludeRows: []string{c.condition}})
		if err != nil || covered(chosen.Include[0]) != 3500 {
			t.Errorf("%s does not choose the 3,500 good bases: %v", c.condition, err)
		}
		trusted, err := Select(t.Context(), Request{Include: files, Trust: []string{"masks"}})
		if err != nil || covered(trusted.Include[0]) != 5000 {
			t.Errorf("a trusted table is not taken whole: %v", err)
		}
	}
}

func TestListsOfRegionsMayHaveFurtherColumns(t *testing.T) {
	for name, text := range map[string]string{
		"one label":        table("CALLABLE", "CALLABLE"),
		"scores with gaps": table("%d.5", ""),
		"named windows":    table("win_%d", "win_%d"),
		"numbered windows": table("%d", "%d"),
		"two good classes": strings.ReplaceAll(table("medium", ""), "\t70\tmedium\n", "\t60\tmedium\nc\t60\t70\thigh\n"),
	} {
		if _, err := bed(t, text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadConditions(t *testing.T) {
	labelled, plain := testenv.WriteFile(t, "a.bed", table("fine", "poor")), testenv.WriteFile(t, "b.bed", "c 0 9\n")
	for _, c := range []struct{ file, condition, want string }{
		{labelled, "fine", "a column's number"},
		{labelled, "3>0", "column 4 or a later"},
		{labelled, "4>x", "with a number"},
		{labelled, "4>1", `line 1: column 4 is "fine"`},
		{labelled, "6=1", "no column 6"},
		{labelled, "4=good", "no row meets"},
		{plain, "4=good", "suits no --include file"},
	} {
		_, err := Select(t.Context(), Request{Include: []string{c.file}, IncludeRows: []string{c.condition}})
		testenv.WantError(t, err, c.want)
	}
}

func TestMasksThatMissSomeContigs(t *testing.T) {
	dense := func(contigs ...string) (text string) {
		for _, contig := range contigs {
			for i := range 100 {
				text += fmt.Sprintln(contig, 10*i, 10*i+5)
			}
		}
		return text
	}
	sets := func(texts ...string) (all []*Set) {
		for _, text := range texts {
			all = append(all, mustBED(t, text))
		}
		return all
	}
	one, two, three := "chr1 0 9\n", "chr2 0 9\n", "chr3 0 9\n"
	for name, c := range map[string]struct {
		selection Selection
		want      string
	}{
		"no prefix":          {Selection{Exclude: sets(one + "2 0 9\n")}, `rows for "2", which the data lack, and none for their "chr2"`},
		"a padded number":    {Selection{Include: sets(one + "Chr03 0 9\n")}, `none for their "chr3"`},
		"accessions":         {Selection{Exclude: sets(dense("chr1", "NC_2.1", "NC_3.1"))}, "many rows for NC_2.1, NC_3.1"},
		"a sample's part":    {Selection{Include: sets(one, one, two, two, three)}, "but 1 for chr3"},
		"an excluded part":   {Selection{Exclude: sets(one, three)}, "but 0 for chr2"},
		"a sparse mask":      {Selection{Exclude: sets(one + "chr9 0 9\nscaffold_2 0 9\n")}, ""},
		"a larger genome":    {Selection{Exclude: sets(dense("chr1", "chr2", "chr3", "chr4", "chrX"))}, ""},
		"one further region": {Selection{Exclude: sets(two)}, ""},
		"fewer chromosomes":  {Selection{Include: sets(one, two)}, ""},
		"trusted":            {Selection{Exclude: sets(one, three), Trust: []string{"masks"}}, ""},
	} {
		err := c.selection.CheckNames([]string{"chr1", "chr2", "chr3"})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestPartsAndSpellingsAmongOtherContigs(t *testing.T) {
	parts := Selection{Exclude: []*Set{mustBED(t, "chr1 0 9\n"), mustBED(t, "chr2 0 9\n")}}
	testenv.WantError(t, parts.CheckNames([]string{"chr1", "chr2", "chr3", "un1", "un2", "un3", "un4"}), "but 0 for chr3")
	roman := Selection{Exclude: []*Set{mustBED(t, "chrI 0 9\nIV 0 9\n")}}
	testenv.WantError(t, roman.CheckNames([]string{"chrI", "chrIV"}), `none for their "chrIV"`)
}

func TestLongUnsortedAndOverlappingTables(t *testing.T) {
	var long, byLabel, sliding strings.Builder
	labels := []string{"good", "low", "good", "none", "good", "high"}
	for i := range 2 * earlyRows {
		fmt.Fprintln(&long, "c", 100*i, 100*i+100, labels[i%len(labels)])
		half := i / earlyRows
		fmt.Fprintln(&byLabel, "c", 200*(i%earlyRows)+100*half, 200*(i%earlyRows)+100*half+100, labels[half])
	}
	for i := range 100 {
		fmt.Fprintln(&sliding, "c", 50*i, 50*i+100, i*i%17)
	}
	for _, text := range []string{long.String(), byLabel.String(), sliding.String()} {
		_, err := bed(t, text)
		testenv.WantError(t, err, "tile the genome")
	}
}

func TestEachFileMayHaveItsOwnCondition(t *testing.T) {
	files := []string{testenv.WriteFile(t, "a.bed", table("fine", "poor")), testenv.WriteFile(t, "b.bed", table("9", "1"))}
	s, err := Select(t.Context(), Request{Include: files, IncludeRows: []string{"a.bed:4=poor", "b*:4>5"}})
	if err != nil || covered(s.Include[0]) != 1500 || covered(s.Include[1]) != 3500 {
		t.Errorf("the wrong rows are chosen: %v", err)
	}
}
