package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func readPopulations(tb testing.TB, text string) (Populations, error) {
	tb.Helper()
	var table populationTable
	err := table.read(textio.NewCursor(tb.Context(), strings.NewReader(text)))
	return table.populations, err
}

var populationTables = []string{
	"a\tWest\nb\tEast\nc\tWest\n",
	"# samples\r\n\r\n a   West \r\nb East\r\nc WEST.",
	"sample\tpop\tsuper_pop\na\t\tWest\tAFR\nb\tEast\tEUR\nc\tWest\tAFR\n",
	"Samples of the study, 2024\n\nPopulation;Sample ID\n\"West\";\"a\"\n;\nEast;b\nWest;c\n",
	"Samples of the study\na,West\nb,East\nc,West,\n",
	"a,West\nb\t,East\nc,\tWest\u200b\n",
	"FID IID CLUSTER\na a West\nb b East\nc c West\n",
}

func TestPopulationTablesReadAlike(t *testing.T) {
	want := Populations{{Name: "West", Members: []string{"a", "c"}}, {Name: "East", Members: []string{"b"}}}
	for _, text := range populationTables {
		if got, err := readPopulations(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, error %v", text, got, err)
		}
	}
	if got, _ := readPopulations(t, "a\tWest Africa\nb\tWest Asia\n"); len(got) != 2 {
		t.Errorf("names with spaces give %v", got)
	}
	if got, _ := readPopulations(t, "human\thuman\nchimp\tchimp\n"); len(got) != 2 {
		t.Errorf("samples that are their own populations give %v", got)
	}
	for text, want := range map[string]string{
		"a x\nb\n": "line 2: \"b\" does not give", "a\nb x\n": "line 1", "a x\na y\n": "listed twice", "sample pop\n": "no rows",
		"a West Africa\nb East\n": "tabs or commas", "sample\tpop\tregion\na\t\tAFR\n": "line 2",
		"a\ta\tN\nb\tb\tS\n":           "column 2 repeats column 1",
		"a\tN\nb\tN\x00\n":             "line 2: the population \"N\\x00\" has a control character",
		"a a N\nb b S\n":               "column 2 repeats column 1",
		"a a 0 0 1 -9\nb b 0 0 2 -9\n": "column 2 repeats column 1",
		"0\ta\tN\n0\tb\tS\n":           "if the samples are in another column",
		"ID\tSex\tLocation\na\tM\tN\n": "names no column of populations: a header must call",
	} {
		if _, err := readPopulations(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives error %v, want %q", text, err, want)
		}
	}
}

func FuzzPopulationTable(f *testing.F) {
	for _, text := range populationTables {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		populations, err := readPopulations(t, text)
		for _, p := range populations {
			if err == nil && (p.Name == "" || len(p.Members) == 0) {
				t.Errorf("population %+v is incomplete", p)
			}
		}
	})
}
