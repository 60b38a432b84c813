package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// posteriorFit gives the arguments of a quick fit of 1 Mbp with draws.
func posteriorFit(t *testing.T) []string {
	t.Helper()
	data := simulated(t, "data.csw", "--length", "1Mb")
	return []string{"fit", data, "--model", "isolation", "--genome", "ideal", "--states", "12", "--replicas", "8", "--posterior", "400"}
}

type savedPosterior struct {
	Draws, Evaluations int
	EffectiveSize      float64 `json:"effective_size"`
	Parameters         map[string]struct {
		Prior             *struct{ Family string }
		Median, Low, High float64
	}
}

func posteriorOf(t *testing.T, folder string) savedPosterior {
	t.Helper()
	var saved struct{ Posterior savedPosterior }
	if err := json.Unmarshal([]byte(readResult(t, folder).text), &saved); err != nil {
		t.Fatal(err)
	}
	return saved.Posterior
}

func drawsIn(t *testing.T, folder string) map[string][]float64 {
	t.Helper()
	draws := map[string][]float64{}
	for name, cells := range readColumns(t, filepath.Join(folder, "posterior.tsv")) {
		for _, cell := range cells {
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil || math.IsNaN(value) {
				t.Fatalf("a draw of %s is %q", name, cell)
			}
			draws[name] = append(draws[name], value)
		}
	}
	return draws
}

func TestPosteriorDrawsAreSavedAndRedrawn(t *testing.T) {
	o := succeed(t, append(posteriorFit(t), "--mu", "1e-8:4e-8", "--generation-time", "25")...)
	o.prints(t, "Posterior: 400 draws", "Default priors were used for split_time, coal_rate and recomb_rate")
	if strings.Contains(o.stdout, "runs into") {
		t.Errorf("the data set every range, but it prints\n%s", o.stdout)
	}
	saved, draws := posteriorOf(t, o.folder()), drawsIn(t, o.folder())
	if saved.Draws != 400 || len(draws["separation_time"]) != 400 || saved.EffectiveSize < 200 || saved.Evaluations == 0 {
		t.Fatalf("there are %d draws, and the summary is %+v", len(draws["separation_time"]), saved)
	}
	split, estimate := saved.Parameters["split_time"], o.result(t).Parameters["split_time"]
	near(t, "the median", split.Median, estimate.Estimate, 0.03)
	near(t, "the range", split.High-split.Low, estimate.High-estimate.Low, 0.4)
	if split.Prior.Family != "log-uniform" || saved.Parameters["separation_time"].Prior != nil {
		t.Errorf("the priors are wrong in %+v", saved)
	}
	var logMus []float64
	for i, mu := range draws["mu"] {
		near(t, "years", draws["split_time_years"][i], 25*draws["split_time"][i]/mu, 1e-12)
		near(t, "Ne", draws["coal_rate_ne"][i], 1/(2*mu*draws["coal_rate"][i]), 1e-12)
		logMus = append(logMus, math.Log(mu))
	}
	near(t, "the spread of mu", stat.StdDev(logMus, nil), math.Ln2/1.96, 0.15)

	own := filesIn(t, o.folder())
	succeed(t, "report", o.folder(), "--mu", "1e-8", "--format", "png,pdf")
	other := drawsIn(t, o.folder())
	if !slices.Equal(other["split_time"], draws["split_time"]) || other["mu"] != nil {
		t.Error("report changed the draws, or kept the range of mu")
	}
	near(t, "years under another mu", other["split_time_years"][0], 25e8*draws["split_time"][0], 1e-12)
	requirePhrases(t, "the histogram", readFile(t, filepath.Join(o.folder(), "figures", "posterior-1.svg")), "split_time (years)", "its 95% interval")
	requirePhrases(t, "the pairs", readFile(t, filepath.Join(o.folder(), "figures", "posterior-pairs.png")), "PNG")
	succeed(t, "report", o.folder())
	redrawn := filesIn(t, o.folder())
	for name, content := range own {
		if redrawn[name] != content {
			t.Errorf("report without flags does not bring back %s", name)
		}
	}

	table := filepath.Join(o.folder(), "posterior.tsv")
	putFile(t, table, strings.Join(strings.SplitAfter(readFile(t, table), "\n")[:10], ""))
	run(t, "report", o.folder()).expect(t, 1, "has 9 draws, but the run made 400")
	if err := os.Remove(table); err != nil {
		t.Fatal(err)
	}
	succeed(t, "report", o.folder())
	requirePhrases(t, "the report", readFile(t, filepath.Join(o.folder(), "report.html")), "That file is missing")
}

func TestPosteriorRepeatsOnAnyThreadsAndAfterAnInterrupt(t *testing.T) {
	args := append(posteriorFit(t), "--posterior", "1000", "--mu", "1e-8:2e-8")
	bits := func(folder string) string {
		return savedBits(t, folder) + readFile(t, filepath.Join(folder, "posterior.tsv"))
	}
	unbroken := bits(succeed(t, append(args, "--threads", "2")...).folder())

	out := t.TempDir()
	args = append(args, "--threads", "1", "--out", out)
	stopped := start(t, args...)
	stopped.waitForLog("posterior:")
	waitForGrowth(t, filepath.Join(out, "checkpoint"), 10_000, nil, func() string { return "" })
	stopped.signal(os.Interrupt)
	stopped.wait().expect(t, 3, "interrupted", "--resume").prints(t, `stopped in the stage "posterior"`)
	run(t, append(args, "--resume")...).expect(t, 0, "resuming")
	if bits(out) != unbroken {
		t.Error("resuming on one thread gives other draws than an unbroken run on two")
	}
}

func TestPosteriorFollowsItsPriors(t *testing.T) {
	args := posteriorFit(t)
	plain := succeed(t, args...)
	usual := posteriorOf(t, plain.folder()).Parameters

	// The flag wins over the file for recomb_rate, with a prior far tighter than the data.
	model := writeFile(t, "model.yaml", fmt.Sprintf(`
parameters:
  - split_time: {prior: [uniform, 0, %g]}
  - coal_rate
  - recomb_rate: {prior: [5, 6]}
populations: [A, B]
history:
  - duration: split_time
    coal_rate: coal_rate
  - merge: [A, B]
  - coal_rate: coal_rate
`, usual["split_time"].Median))
	moved := succeed(t, append(args, "--model", model, "--prior", "recomb_rate=Log_Normal:0.3:0.303")...)
	moved.prints(t, "split_time runs into the upper end of its prior", "Default priors were used for coal_rate;")
	draws := drawsIn(t, moved.folder())
	if latest := slices.Max(draws["split_time"]); latest > usual["split_time"].Median {
		t.Errorf("a draw of split_time is %g, beyond its prior", latest)
	}
	rate := posteriorOf(t, moved.folder()).Parameters["recomb_rate"]
	near(t, "the low end of recomb_rate", rate.Low, 0.3, 0.003)
	near(t, "the high end of recomb_rate", rate.High, 0.303, 0.003)
	near(t, "the estimate", moved.result(t).Parameters["recomb_rate"].Estimate, plain.result(t).Parameters["recomb_rate"].Estimate, 1e-3)
}

func TestPosteriorSaysWhenAPriorContradictsTheData(t *testing.T) {
	o := succeed(t, append(posteriorFit(t), "--prior", "recomb_rate=3:3.1")...)
	o.prints(t, "The prior of recomb_rate CONTRADICTS the data")
}

func TestPosteriorWithTooFewEffectiveDrawsSaysSo(t *testing.T) {
	args := append(posteriorFit(t), "--out", t.TempDir())
	succeed(t, args...)
	// No quick fit is sure to mix badly, so a saved one is made to have done so.
	path := filepath.Join(args[len(args)-1], "result.json")
	text := regexp.MustCompile(`"effective_size": [\d.]+`).ReplaceAllString(readFile(t, path), `"effective_size": 12`)
	putFile(t, path, strings.Replace(text, `"converged": true`, `"converged": false`, 1))
	o := run(t, append(args, "--resume")...).expect(t, 3, "effective sample size is 12", "need 200", "--prior", "--fix")
	o.prints(t, "Do NOT rely on these draws", "; converged after")
	succeed(t, "report", filepath.Dir(path))
	requirePhrases(t, "the report", readFile(t, filepath.Join(filepath.Dir(path), "report.html")), "The estimates are complete, but do not rely on the posterior draws")
}

func TestPosteriorOfEachSample(t *testing.T) {
	vcf := fourDiploids(t, "1Mb", "split_time=2e-4,migration_a_to_b=10,migration_b_to_a=10", func([]string) {})
	o := succeed(t, "fit", vcf, "--all-callable", "--per-sample", "--pop", "A=A_1,A_2", "--model", "size-history:2",
		"--states", "8", "--genome", "ideal", "--replicas", "8", "--posterior", "200", "--prior", "recomb_rate=0.7:0.9")
	for _, sample := range []string{"A_1", "A_2"} {
		rates := drawsIn(t, filepath.Join(o.folder(), "per-sample", sample))["recomb_rate"]
		if len(rates) != 200 || slices.Min(rates) < 0.7 || slices.Max(rates) > 0.9 {
			t.Errorf("the draws of %s are %v", sample, rates)
		}
	}
}

func TestPosteriorRefusesBadPriors(t *testing.T) {
	fit := []string{"fit", exampleData, "--model", "iim"}
	for prior, phrase := range map[string]string{
		"coal_rate=gamma:1:2":            "uniform:LOW:HIGH",
		"coal_rate=0:100":                "cannot start at 0",
		"coal_rate=log-normal:9:1":       "low < high",
		"coal_rate=100":                  "needs two numbers",
		"coal_rate=exponential:1:2":      "needs one number",
		"coal_rate=1:NaN":                "needs a number",
		"coal_rat=1:2":                   "coal_rate",
		"isolation_period=uniform:0:5e5": "generations times mu",
		"split_time=1e-4:1e-2":           "split_time is derived",
		"recomb_rate=0.1:1":              "recomb_rate is fixed",
		"migration_rate=uniform:1e3:1e4": "outside its bounds",
	} {
		run(t, append(fit, "--posterior", "100", "--fix", "recomb_rate=0.4", "--bounds", "migration_rate=1:100", "--prior", prior)...).expect(t, 1, "--prior: ", phrase)
	}
	run(t, append(fit, "--prior", "coal_rate=1:2")...).expect(t, 2, "add --posterior")
	run(t, append(fit, "--posterior", "10")...).expect(t, 2, "--posterior must be from 40")
	settings := writeFile(t, "run.yaml", "model: iim\nposterior: 100\nprior:\n  coal_rate: [LogUniform, 10, 1e5]\n  recomb_rate: [uniform, 2, 1]\n")
	run(t, "fit", settings, exampleData).expect(t, 1, "run.yaml, line 5", "recomb_rate", "low < high")
}
