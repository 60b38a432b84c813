package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func loadPoints(t *testing.T, args ...string) ([][]float64, error) {
	t.Helper()
	r := mustParse(t, append(args, "--model=isolation")...)
	model, parameters, err := r.LoadModel()
	if err != nil {
		t.Fatal(err)
	}
	return r.LoadPoints(model, parameters)
}

func TestPointsHoweverTheyAreSaved(t *testing.T) {
	const plain = "coal_rate\tsplit_time\n1000\t0.001\n1500.5\t2e-3\n"
	want := [][]float64{{0.001, 1000, 0.4}, {0.002, 1500.5, 0.4}}
	for name, text := range map[string]string{
		"plain":            plain,
		"no final newline": strings.TrimSpace(plain),
		"Windows":          "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"Excel for Mac":    strings.ReplaceAll(plain, "\n", "\r"),
		"spaces":           strings.ReplaceAll(plain, "\t", "   "),
		"commas":           strings.ReplaceAll(plain, "\t", ", "),
		"spreadsheet":      "My grid;;\n;;\n\"Coal-Rate\";\"SPLIT_TIME\";\n1000;1.00E-03;\n;;\n1500.5;0.002;\n",
		"comments":         "# varies split_time\n" + plain + "#2000\t0.003\n",
		"notes":            "coal_rate\tmy note\tsplit_time\tmore\n1000\tbest, of 3\t0.001\n1500.5\t\t2e-3\t2nd try\n",
		"notes first":      "note\tcoal_rate\tsplit_time\n\t1000\t0.001\nrun 2\t1500.5\t2e-3\n",
		"typed notes":      "coal_rate split_time note\n1000 0.001 best of 3\n1500.5 2e-3\n",
		"R":                `"","note","coal_rate","split_time"` + "\n" + `"1","a, b",1000,0.001` + "\n" + `"2",NA,1500.5,0.002`,
		"words":            "Coal rate\tSplit time\n1000\t0.001\n1500.5\t2e-3\n",
		"NumPy":            "# " + plain,
	} {
		got, err := loadPoints(t, "--set=recomb_rate=0.4,coal_rate=7", "--points", testenv.WriteFile(t, "points.tsv", text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v (error: %v)", name, got, err)
		}
	}
}

func TestPointFromFlagsAlone(t *testing.T) {
	got, err := loadPoints(t, "--set=Split-Time=0.001, coal_rate=1000", "--fix=recomb_rate=0.4")
	if err != nil || !reflect.DeepEqual(got, [][]float64{{0.001, 1000, 0.4}}) {
		t.Errorf("got %v (error: %v)", got, err)
	}
	_, err = loadPoints(t, "--set=coal_rate=1000")
	testenv.WantError(t, err, "no value for split_time, recomb_rate")
}

func TestBadTablesOfPoints(t *testing.T) {
	const header = "split_time\tcoal_rate\n"
	for text, want := range map[string]string{
		"":                    ": the file is empty",
		header:                ": no points",
		"0.001\t1000\n":       ": no points; expected a header with names among split_time",
		"split_time\n0.001\n": ", line 1: no value for coal_rate",
		"split_time\tcoal_rate\trecomb\n0.001\t1000\t0.8\n": `, line 2: model isolation has no parameter "recomb"`,
		"split_time;coal_rate;recomb\n0.001;1000;0,8\n":     `, line 2: model isolation has no parameter "recomb"`,
		"split_time,coal_rate,note\n0,001,1000,best\n":      `, line 2: model isolation has no parameter "note"`,
		"split_time\tcoal_rat\n":                            `, line 1: no value for coal_rate`,
		"split_time\tcoal_rate\tCoal_Rate\n":                ", line 1: Coal_Rate has two columns",
		header + "\r\n0.001\n":                              ", line 3: 1 values under a header of 2 names",
		header + "0,001\t1000\n":                            `, line 2: split_time needs a number such as 0.001`,
		header + "0.001\tNaN\n":                             ", line 2: coal_rate needs a number",
		header + "#DIV/0!\t1000\n":                          ", line 2: split_time needs a number",
		header + "#N/A\t1000\n":                             ", line 2: split_time needs a number",
		header + "-0.001\t1000\n":                           ", line 2: split_time is -0.001",
		strings.Repeat("1", maxLineBytes+1):                 ": a line is longer than 1 MiB",
	} {
		_, err := loadPoints(t, "--set=recomb_rate=0.4", "--points", testenv.WriteFile(t, "points.tsv", text))
		testenv.WantError(t, err, "points.tsv"+want)
	}
}
