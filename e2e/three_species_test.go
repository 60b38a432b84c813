package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var threeSpecies = strings.Fields("--pop A=human --pop B=chimp --pop C=gorilla --outgroup orang")

// apeAlignment writes simulated site patterns as FASTA.
func apeAlignment(t *testing.T, pulse float64, megabases int) string {
	t.Helper()
	data := testdataset.Spec{History: testdataset.Apes(pulse), Outgroup: testdataset.ApeOutgroup, Blocks: megabases, Seed: 3}.Simulate(t)
	var rows [4][]byte
	for _, block := range data.Blocks() {
		for gap := range block.Gaps() {
			column := strings.NewReplacer("B", "C", "C", "G", "D", "T", ".", "A").Replace(gap.Pattern.String())
			for i := range rows {
				rows[i] = append(append(rows[i], bytes.Repeat([]byte{'A'}, int(gap.Same))...), column[i])
			}
		}
	}
	// The outgroup's own changes, where the three agree.
	for site := 0; site < len(rows[3]); site += 43 {
		if align.PatternOf(rows[0][site], rows[1][site], rows[2][site], 'A') == align.Alike {
			rows[3][site] = 'T'
		}
	}
	path := filepath.Join(t.TempDir(), "apes.fa")
	testenv.NoError(t, os.WriteFile(path, fmt.Appendf(nil, ">human\n%s\n>chimp\n%s\n>gorilla\n%s\n>orang\n%s\n", rows[0], rows[1], rows[2], rows[3]), 0o666))
	return path
}

func meanOf(t *testing.T, cells []string) (mean float64) {
	t.Helper()
	for _, cell := range cells {
		mean += testenv.Must(strconv.ParseFloat(cell, 64)) / float64(len(cells))
	}
	return mean
}

func TestThreeSpeciesAreFittedReportedAndDecoded(t *testing.T) {
	t.Parallel()
	fit := slices.Concat([]string{"fit", apeAlignment(t, 0, 4)}, threeSpecies)
	o := succeed(t, fit...).prints(t, "in 1 triple, with the outgroup orang", "Patterson's D", "discordant_share: ")
	r := o.result(t)
	for name, truth := range map[string]float64{"split_time": 0.004, "between_splits": 0.0016, "coal_rate_root": 400, "discordant_share": 0.2996} {
		if e := r.Parameters[name]; truth < e.Low || truth > e.High || e.High > 2*e.Low {
			t.Errorf("%s is %g to %g, and the truth %g", name, e.Low, e.High, truth)
		}
	}
	if page := readFile(t, filepath.Join(o.folder(), "report.html")); !strings.Contains(page, "with a mutation shared by B and C") || !strings.Contains(page, "Expected") {
		t.Error("the report lacks the expected site patterns")
	}

	url := startTwoWorkers(t)
	remote := succeed(t, append(fit, "--nats", url)...).result(t)
	if remote.LogLikelihood != r.LogLikelihood || !reflect.DeepEqual(remote.Parameters, r.Parameters) {
		t.Errorf("workers give %v, and one process %v", remote.Parameters, r.Parameters)
	}

	succeed(t, "decode", o.folder())
	succeed(t, "decode", o.folder(), "--nats", url)
	table := filepath.Join(o.folder(), "decode", "triple_human_chimp_gorilla.tsv")
	if readFile(t, table) != readFile(t, strings.Replace(table, "/decode/", "/decode-2/", 1)) {
		t.Error("workers decode other bytes")
	}
	columns := readColumns(t, table)
	for name, want := range map[string]float64{"p_ab": 0.7, "p_ac": 0.15, "p_bc": 0.15} {
		near(t, name, meanOf(t, columns[name]), want, 0.1)
	}

	succeed(t, "decode", o.folder(), "--pair", "human,chimp")
	times := readColumns(t, filepath.Join(o.folder(), "decode-3", "pair_human_chimp.tsv"))
	near(t, "the mean time of human and chimp", meanOf(t, times["mean"]), 0.00622, 0.05)
}

func TestATreeThatThePatternsContradictIsRefused(t *testing.T) {
	t.Parallel()
	// The names say which population is which, in whatever order they come.
	fit := append(strings.Fields("fit --pop C=chimp --pop A=human --pop B=gorilla --outgroup orang"), apeAlignment(t, 0, 1))
	run(t, fit...).expect(t, 1, "support ((human,chimp),gorilla)", "Exchange the samples of --pop B and --pop C")
	const held = "between_splits=0.0016,pulse_age=0.5,pulse_share=0.05,coal_rate_ab=500,coal_rate_root=400,recomb_rate=0.8"
	succeed(t, append(fit, "--model", "introgression", "--genome", "ideal", "--fix", held)...).
		prints(t, "ANOTHER TREE: the most mutations are shared between A and C")
}

func TestAPulseIsFoundAndItsTractsDecoded(t *testing.T) {
	t.Parallel()
	data := slices.Concat([]string{apeAlignment(t, 0.15, 2), "--genome", "ideal"}, threeSpecies)
	succeed(t, slices.Concat([]string{"compare", "--simulations", "1"}, data)...).
		prints(t, "0 of 1 reach it", "under introgression", "shows gene flow between two that are not sisters")

	o := succeed(t, slices.Concat([]string{"fit", "--model", "introgression", "--correct=false"}, data)...)
	near(t, "pulse_share", o.result(t).Parameters["pulse_share"].Estimate, 0.15, 0.3)
	succeed(t, "decode", o.folder())
	stem := filepath.Join(o.folder(), "decode", "triple_human_chimp_gorilla")
	// Five in six of the lineages that the pulse moves meet C's before the root.
	near(t, "the introgressed share", meanOf(t, readColumns(t, stem+".tsv")["p_after_split"]), 0.125, 0.3)
	if tracts := strings.Count(readFile(t, stem+".tracts.bed"), "\n"); tracts < 20 {
		t.Errorf("there are only %d tracts", tracts)
	}
}

func TestPairsOfRealApesDoNotCollapseSilently(t *testing.T) {
	t.Parallel()
	files := testenv.Must(filepath.Glob(filepath.Join(testenv.Shared(t, "data/maf/apes-chr1"), "*.xz")))
	fit := strings.Fields("fit --model three-populations --genome ideal --correct=false --pop A=hg38 --pop B=panTro5 --pop C=gorGor5")
	o := succeed(t, append(fit, files...)...).prints(t, "COLLAPSED", "Give --outgroup")
	if e := o.result(t).Parameters["between_splits"]; e.High < 0.001 {
		t.Errorf("between_splits is at most %g", e.High)
	}
}
