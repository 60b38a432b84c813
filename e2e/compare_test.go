package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// comparison is compare's result.json, as a user's script would read it.
type comparison struct {
	Format, Simulations, Reached int
	Verdict, Stop                string
	Rejected                     bool
	P                            float64 `json:"p_value"`
	Resolution                   float64
	Ratio                        float64            `json:"likelihood_ratio"`
	Simulated                    []float64          `json:"simulated_ratios"`
	Truth                        map[string]float64 `json:"simulated_at"`
	Null, Alternative            struct {
		Model string
		MLE   map[string]float64
	}
	Genome *struct {
		Without     float64                              `json:"likelihood_ratio_without"`
		PerThousand float64                              `json:"ratio_per_1000_differences"`
		Limit       float64                              `json:"limit_per_1000_differences"`
		Field       []struct{ Length, Variance float64 } `json:"mutation_field"`
	}
}

func readComparison(t *testing.T, folder string) (c comparison, text string) {
	t.Helper()
	text = readFile(t, filepath.Join(folder, "result.json"))
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		t.Fatal(err)
	}
	return c, text
}

func dataWithGeneFlow(t *testing.T) string {
	t.Helper()
	return filepath.Join(succeed(t, "simulate", "--model", "iim", "--length", "100kb", "--chromosomes", "16", "-o", "flow.csw",
		"--set", "isolation_period=0.001,migration_period=0.004,coal_rate=1000,recomb_rate=0.4,migration_rate=250").dir, "flow.csw")
}

func TestCompareFindsGeneFlowWithTheSameBitsEverywhere(t *testing.T) {
	args := []string{"compare", dataWithGeneFlow(t), "--simulations", "19", "--replicas", "8"}
	alone := succeed(t, append(args, "--null", "isolation", "--model", "iim", "--threads", "1")...)
	c, text := readComparison(t, alone.folder())
	if c.Format != 1 || !c.Rejected || c.P != 0.05 || c.Resolution != 0.05 || len(c.Simulated) != 19 || c.Ratio < 30 {
		t.Errorf("the result is %+v", c)
	}
	for _, phrase := range []string{"isolation, is rejected", "does not prove gene flow", "selection", "1/20", "cannot be told apart"} {
		if !strings.Contains(alone.stdout, phrase) {
			t.Errorf("the summary lacks %q:\n%s", phrase, alone.stdout)
		}
	}

	url := startTwoWorkers(t)
	if remote := succeed(t, append(args, "--nats", url, "--json")...); remote.stdout != text {
		t.Errorf("two workers give\n%s\nand one thread\n%s", remote.stdout, text)
	}

	journal, out := wholeJournal(t, alone, args...), t.TempDir()
	args = append(args, "--out", out, "--resume", "--threads", "3")
	const someRatios = 300 // bytes
	if err := os.WriteFile(filepath.Join(out, "checkpoint"), []byte(journal[:len(journal)-someRatios]), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, append(args, "--simulations", "39")...).expect(t, 1, "simulations was 19 and is now 39")
	run(t, args...).expect(t, 0, "resuming")
	if _, resumed := readComparison(t, out); resumed != text {
		t.Errorf("resuming gives\n%s\nand an unbroken run\n%s", resumed, text)
	}
}

func TestCompareTakesUnevenRatesForNoGeneFlow(t *testing.T) {
	data := dataWithUnevenRates(t, "0.0045", "--length", "500kb", "--chromosomes", "8")
	args := []string{"compare", data, "--simulations", "2", "--replicas", "4", "--states", "12"}
	alone := succeed(t, append(args, "--threads", "1")...)
	c, text := readComparison(t, alone.folder())
	if g := c.Genome; c.Rejected || g == nil || g.PerThousand >= g.Limit || g.Without < c.Ratio+10 || len(g.Field) < 2 || g.Field[0].Length != 1000 {
		t.Fatalf("the summary is\n%s", alone.stdout)
	}
	succeed(t, "report", alone.folder())
	for _, shown := range []string{alone.stdout, readFile(t, filepath.Join(alone.folder(), "report.html"))} {
		requirePhrases(t, "the output", shown, "cannot be told from variation in the mutation rate", "without the nuisances",
			"per 1,000 differences", "mutation field", "assumes no more mutation variation near 1 kb than at longer scales")
	}

	url := startTwoWorkers(t)
	if remote := succeed(t, append(args, "--nats", url, "--json")...); remote.stdout != text {
		t.Errorf("two workers give\n%s\nand one thread\n%s", remote.stdout, text)
	}

	journal := wholeJournal(t, alone, args...)
	for _, kept := range []int{len(journal) / 2, len(journal) * 9 / 10} {
		out := resumeFrom(t, journal[:kept], 0, args...)
		if _, resumed := readComparison(t, out); resumed != text {
			t.Errorf("resuming after %d of %d bytes gives another result", kept, len(journal))
		}
	}
}

func TestCompareStopsEarlyOnTrueIsolation(t *testing.T) {
	folder := succeed(t, "compare", exampleData).folder()
	run(t, "decode", folder).expect(t, 1, `not the result of a fit, but of "compare"`)
	c, _ := readComparison(t, folder)
	if c.Rejected || c.Stop != "stopped early" || c.Reached != 10 || c.P != 10/float64(c.Simulations) || !strings.Contains(c.Verdict, "not rejected") {
		t.Errorf("the result is %+v", c)
	}
	if c.Truth["recomb_rate"] < 1.1*c.Null.MLE["recomb_rate"] {
		t.Errorf("the simulations ran at %v, which is not corrected from %v", c.Truth, c.Null.MLE)
	}
}

func dataWithPairsWithin(t *testing.T) string {
	t.Helper()
	return filepath.Join(succeed(t, "simulate", "--model", "isolation", "--length", "200kb", "--chromosomes", "25", "--haplotypes", "2,2",
		"-o", "six.csw", "--set", "split_time=0.001,coal_rate=1000,recomb_rate=0.4").dir, "six.csw")
}

func TestCompareFreesTheSizesAndReportsInTheUsersUnits(t *testing.T) {
	o := succeed(t, "compare", dataWithPairsWithin(t), "--simulations", "1", "--replicas", "4", "--mu", "1e-8", "--generation-time", "10")
	c, _ := readComparison(t, o.folder())
	if c.Null.Model != "isolation with free sizes" || c.Alternative.Model != "iim with free sizes" || strings.Contains(c.Verdict, "told apart") {
		t.Errorf("the result is %+v", c)
	}
	found := regexp.MustCompile(`separation_time: .*, and ([\d,]+) years ago under isolation`).FindStringSubmatch(o.stdout)
	if found == nil || strings.Contains(o.stdout, "coal_rate") {
		t.Fatalf("the summary is\n%s", o.stdout)
	}
	near(t, "the split in years", testenv.Must(strconv.ParseFloat(strings.ReplaceAll(found[1], ",", ""), 64)), 1e6, 0.15)

	page := filepath.Join(o.folder(), "report.html")
	first := readFile(t, page)
	requirePhrases(t, "the report", first, "The test has no verdict", found[0], "1 simulation of the null", "migration_rate")
	succeed(t, "report", o.folder(), "--generation-time", "20")
	if strings.Contains(readFile(t, page), found[0]) {
		t.Error("another generation time leaves the years as they were")
	}
	succeed(t, "report", o.folder())
	if readFile(t, page) != first {
		t.Error("report without flags does not bring back the run's own page")
	}
}

// The first release kept the sizes constant, and had no setting for them.
func TestCompareResumesWithTheModelsThatItBeganWith(t *testing.T) {
	enterStored(t)
	resumeStored(t, "compare-pairs-killed", "--free-sizes").expect(t, 1, "free_sizes was unset and is now true")
	resumeStored(t, "compare-pairs-killed").expect(t, 0, "keeps its models")
	if c, _ := readComparison(t, "compare-pairs-killed"); c.Null.Model != "isolation" || c.Alternative.Model != "iim" || c.Simulations != 5 {
		t.Errorf("the result is %+v", c)
	}
	resumeStored(t, "compare-pairs-killed").expect(t, 0, "already finished")
}

func TestCompareGivesNoVerdictAfterAnInterrupt(t *testing.T) {
	out := t.TempDir()
	test := start(t, "compare", dataWithGeneFlow(t), "--simulations", "100000", "--replicas", "8", "--out", out)
	test.waitForLog("done=0")
	size := func() int { return len(readFile(t, filepath.Join(out, "checkpoint"))) }
	for before := size(); size() == before; {
		time.Sleep(10 * time.Millisecond)
	}
	test.signal(syscall.SIGINT)
	test.wait().expect(t, 3, "interrupted", "--resume")
	if c, _ := readComparison(t, out); c.Stop != "interrupted" || c.Rejected || c.Simulations == 0 || !strings.HasPrefix(c.Verdict, "No verdict") {
		t.Errorf("the result is %+v", c)
	}
}

func TestCompareReadsARunFileAndNoticesAChangedNull(t *testing.T) {
	model := readFile(t, filepath.Join(testenv.Root(), "configs", "models", "isolation.yaml"))
	settings := writeFile(t, "run.yaml", "null: simple.yaml\nsimulations: 2\nreplicas: 4\nfix: {recomb_rate: 0.4}\nout: out\n")
	data, dir := dataWithGeneFlow(t), filepath.Dir(settings)
	compare := func(null string) outcome {
		if err := os.WriteFile(filepath.Join(dir, "simple.yaml"), []byte(null), 0o666); err != nil {
			t.Fatal(err)
		}
		return run(t, "compare", settings, data, "--resume")
	}
	compare(model).expect(t, 0)
	c, _ := readComparison(t, filepath.Join(dir, "out"))
	if c.Null.Model != "simple.yaml" || c.Simulations != 2 || c.Null.MLE["recomb_rate"] != 0.4 || c.Alternative.MLE["recomb_rate"] != 0.4 {
		t.Errorf("the result is %+v", c)
	}
	compare(model+"\n# edited\n").expect(t, 1, "the setting null was")
}

func TestCompareRefusesModelsThatAreNotNested(t *testing.T) {
	run(t, "compare", exampleData, "--null", "iim", "--model", "isolation").expect(t, 1, "--null names the simpler one")
	run(t, "compare", exampleData, "--model", "size-history:10").expect(t, 1, "isolation has 2 populations")
	run(t, "compare", exampleData, "--simulations", "0").expect(t, 2, "whole number")
}
