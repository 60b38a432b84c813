package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// savedCheck is what result.json holds for the report.
type savedCheck struct {
	Check struct {
		Status string
		Curves []struct{ Statistic string }
	} `json:"model_check"`
	Bands [][]struct{ Recent struct{ Low, High float64 } } `json:"coal_rate_bands"`
}

func checkOf(t *testing.T, o outcome) (saved savedCheck) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.result(t).text), &saved); err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestIsolationFailsItsCheckOnYorubaAndFrench(t *testing.T) {
	args := []string{"fit", "--model", "isolation", "--pair", "0,4"}
	for _, chromosome := range []string{"20", "21", "22"} {
		args = append(args, testenv.Shared(t, "data/multihetsep/Yoruba_French.double.chr"+chromosome+".multihetsep.txt.gz"))
	}
	o := succeed(t, args...)
	if saved := checkOf(t, o); saved.Check.Status != "failed" || len(saved.Check.Curves) != 2 {
		t.Errorf("result.json has %+v", saved.Check)
	}
	requirePhrases(t, "the output", o.stdout, "model check FAILED", "Windowed divergence between")
	requirePhrases(t, "the report", filesIn(t, o.folder())["report.html"], "the model does not describe these data", "The intervals assume the model, which failed")
}

// The data have gene flow, which a lone pair can show only by a model that has some.
func TestAFailedCheckSuggestsACommandThatWorks(t *testing.T) {
	dir := succeed(t, "simulate", "--model", "iim", "--length", "200kb", "--chromosomes", "30", "-o", "it's; flow.csw",
		"--set", "isolation_period=0.001,migration_period=0.006,coal_rate=1000,recomb_rate=0.4,migration_rate=150").dir
	first := startIn(t, dir, "fit", "it's; flow.csw", "--model", "isolation", "--replicas", "4",
		"--fix", "recomb_rate=0.4", "--nuisances", "hotspot_share=0", "--set", "split_time=0.002", "--mu", "1e-8").wait().expect(t, 0)
	requirePhrases(t, "the output", first.stdout, "are misplaced", "times as common", "Likely cause: gene flow", "Try next: ")
	requirePhrases(t, "the report", filesIn(t, first.folder())["report.html"], "Likely cause: gene flow", "--model iim")

	_, rest, _ := strings.Cut(first.stdout, "Try next: coalswarm")
	arguments, _, _ := strings.Cut(rest, "\n")
	next := exec.CommandContext(t.Context(), "sh", "-c", binary+arguments)
	next.Dir = dir
	output, err := next.Output()
	if err != nil {
		t.Fatalf("coalswarm%s: %v", arguments, err)
	}
	requirePhrases(t, "the next fit", string(output), "Model iim", "generations", "model check passed")
}

func TestUncorrectedFitSaysThatItIsNotChecked(t *testing.T) {
	o := succeed(t, "fit", exampleRun, "--correct=false")
	if status := checkOf(t, o).Check.Status; status != "skipped" || !strings.Contains(o.stdout, "model check was skipped") {
		t.Errorf("the check is %q:\n%s", status, o.stdout)
	}
}

func TestBandOfASizeThatIsAFormula(t *testing.T) {
	model := writeFile(t, "half.yaml", `
populations: [A, B]
parameters: [split_time, rate, recomb_rate]
history:
  - {duration: split_time, coal_rate: rate}
  - merge: [A, B]
  - coal_rate: rate / 2
`)
	o := succeed(t, "fit", "--model", model, exampleData)
	rate, bands := o.result(t).Parameters["rate"], checkOf(t, o).Bands
	near(t, "the recent band's low end", bands[0][1].Recent.Low, rate.Low, 0)
	near(t, "the ancestral band's low end", bands[1][0].Recent.Low, rate.Low/2, 1e-6)
	near(t, "the ancestral band's high end", bands[1][0].Recent.High, rate.High/2, 1e-6)
}

func TestReportRedrawsWithoutTheData(t *testing.T) {
	data := writeFile(t, "data.txt.gz", readFile(t, exampleData))
	o := succeed(t, "fit", "--model", "isolation", "--mu", "1e-8", "--generation-time", "10", "--profile", "coal_rate", data)
	if err := os.Remove(data); err != nil {
		t.Fatal(err)
	}
	dir, before := o.folder(), filesIn(t, o.folder())
	requirePhrases(t, "the report", before["report.html"], "the data do not reject the model", "Profile of coal_rate", "Input audit", "progress")

	succeed(t, "report", dir, "--generation-time", "20")
	after := filesIn(t, dir)
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(name string) bool { return after[name] == before[name] })
	want := []string{
		"estimates.tsv", "figures/cross-coalescence.svg", "figures/demography.svg", "figures/history.svg",
		"figures/shared-ancestry.svg", "figures/sizes.svg", "history.tsv", "model.demes.yaml", "report.html",
	}
	if !slices.Equal(changed, want) {
		t.Errorf("other units changed %q, want %q", changed, want)
	}
	years := outcome{stdout: strings.Fields(strings.Split(after["estimates.tsv"], "\n")[1])[6]}.numbers(t)[0]
	near(t, "the split in years", years, o.result(t).Parameters["split_time"].Estimate/1e-8*20, 1e-12)
	requirePhrases(t, "the report", after["report.html"], "20 years per generation", "redrawn in other units")

	if succeed(t, "report", filepath.Join(dir, "result.json")); !maps.Equal(before, filesIn(t, dir)) {
		t.Error("report without flags does not bring back the run's own files")
	}

	run(t, "report", dir, "--mu", "29").expect(t, 2, "--mu is per site")
	run(t, "report", t.TempDir()).expect(t, 1, "there is no", "result.json")
	trace := strings.Replace(before["trace.tsv"], "\t2\t", "\ttwo\t", 1)
	if err := os.WriteFile(filepath.Join(dir, "trace.tsv"), []byte(trace), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, "report", dir, "--mu", "2e-8").expect(t, 1, `trace.tsv:3: "two" is not a number`)
	if before["trace.tsv"] = trace; !maps.Equal(before, filesIn(t, dir)) {
		t.Error("a refused report changed the folder")
	}
}

func TestParametersCannotBeNamedLikeFormulas(t *testing.T) {
	for _, name := range []string{"=1+1", "@SUM(A1)", "-x", "+x", "<b>", `a\tb`} {
		model := writeFile(t, "model.yaml", "populations: [A]\nparameters: [\""+name+"\"]\nhistory:\n  - coal_rate: 1000\n")
		run(t, "fit", "--model", model, exampleData).expect(t, 1, "is not a parameter's name")
	}
}

// The first run was saved by the first release, without curves or units.
func TestReportOverlaysRuns(t *testing.T) {
	enterStored(t)
	runHere(t, "fit", exampleRun, "--correct=false", "--out", "new").expect(t, 0)
	before := filesIn(t, "new")
	overlay := func(flags ...string) outcome {
		return runHere(t, append([]string{"report", "fit-finished", "new"}, flags...)...)
	}
	overlay().expect(t, 1, "fit-finished is in substitutions per site ago", "give --mu")
	flags := strings.Fields("--mu 1e-8 --generation-time 20 --label new=today --time-range 100k:10M --width 5in --format pdf,png")
	overlay(flags...).expect(t, 0)
	files := filesIn(t, "coalswarm-report")
	requirePhrases(t, "the figure", files["figures/sizes.svg"],
		`width="360pt"`, "fit-finished: population 1", "today: population 2", ">100 kya<", ">10 Mya<")
	requirePhrases(t, "the PDF", files["figures/sizes.pdf"], "%PDF-")
	requirePhrases(t, "the PNG", files["figures/history.png"], "\x89PNG")
	requirePhrases(t, "the table", files["history.tsv"], "run\tcurve\t", "\nfit-finished\tsize\t", "\nnew\tshared_ancestry\t")

	overlay(append(flags, "--out", "coalswarm-report")...).expect(t, 1, "exists", "--overwrite")
	overlay(append(flags, "--out", "coalswarm-report", "--overwrite")...).expect(t, 0)
	overlay(append(flags, "--out", "new", "--overwrite")...).expect(t, 1, "holds a run")
	overlay(append(flags, "--label", "old=x")...).expect(t, 1, `no run or population is called "old"`)
	overlay("--format", "gif").expect(t, 2, "--format takes")
	overlay("--time-range", "0:1M").expect(t, 2, "start above 0")
	runHere(t, "report", "new", "aml-finished").expect(t, 1, "not the result of a fit")
	if !maps.Equal(before, filesIn(t, "new")) {
		t.Error("an overlay changed a run's folder")
	}
}
