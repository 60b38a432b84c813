package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// snakemake runs the example workflow in a folder, and requires it to exit with a status.
func snakemake(t *testing.T, dir string, status int, args ...string) (output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	snakefile := filepath.Join(testenv.Root(), "configs", "snakemake", "Snakefile")
	command := exec.CommandContext(ctx, testenv.Program(t, "snakemake"), append([]string{"--snakefile", snakefile, "--cores", "2"}, args...)...)
	command.Dir = dir
	command.Env = append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir(),
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	text, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("snakemake %v: %v, want exit status %d\n%s", args, err, status, text)
	}
	return string(text)
}

func TestSnakemakeRunsOutOfTheBox(t *testing.T) {
	dir := t.TempDir()
	snakemake(t, dir, 0)
	// The Snakefile simulates these splits.
	for pair, truth := range map[string]float64{"north-south": 0.0005, "north-island": 0.001} {
		folder := filepath.Join(dir, "results", pair)
		near(t, "the split of "+pair, readResult(t, filepath.Join(folder, "isolation")).Parameters["split_time"].Estimate, truth, 0.3)
		for file, phrase := range map[string]string{"compare.txt": "The null, isolation", "overlay/history.tsv": "\niim\t"} {
			if text := readFile(t, filepath.Join(folder, file)); !strings.Contains(text, phrase) {
				t.Errorf("%s of %s lacks %q:\n%s", file, pair, phrase, text)
			}
		}
	}
}

func TestSnakemakeContinuesAStoppedFitAndRepeatsAChangedOne(t *testing.T) {
	dir := t.TempDir()
	const awkward = `a user's $HOME (files); "here"`
	vcf := filepath.Join(t.TempDir(), awkward+".vcf")
	succeed(t, "simulate", "--model", "isolation", "--set", exampleTruth, "--length", "500kb", "--haplotypes", "2,2", "-o", vcf)
	config := writeFile(t, "config.json", string(testenv.Must(json.Marshal(map[string]any{
		"vcf":       vcf,
		"samples":   writeFile(t, awkward+".tsv", "pop1_1\teast\npop2_1\twest\n"),
		"callable":  writeFile(t, awkward+".bed", "chr1\t0\t400000\n"),
		"pairs":     [][]string{{"east", "west"}},
		"fit_flags": "--correct=false",
	}))))
	const target = "results/east-west/isolation"
	folder := filepath.Join(dir, target)
	fit := func(status int, setting string) string {
		t.Helper()
		return snakemake(t, dir, status, target+".txt", "--configfile", config, "--config", setting)
	}

	if output := fit(1, "time_limit=1ms"); !strings.Contains(output, "\n"+target+" stopped early") {
		t.Errorf("exit status 3 is not explained:\n%s", output)
	}
	checkpoint := readFile(t, filepath.Join(folder, "checkpoint"))
	kept := filepath.Join(folder, "kept")
	testenv.NoError(t, os.WriteFile(kept, nil, 0o666))

	fit(0, "time_limit=1h")
	first := readResult(t, folder)
	if _, err := os.Stat(kept); err != nil || checkpoint == "" || !first.Converged {
		t.Errorf("the fit must end in the folder where it stopped: converged %v, %v", first.Converged, err)
	}
	if summary := readFile(t, folder+".txt"); !strings.Contains(summary, "400,000 called sites") {
		t.Errorf("the mask was not used:\n%s", summary)
	}
	if output := fit(0, "time_limit=2h"); !strings.Contains(output, "Nothing to be done") {
		t.Errorf("a finished fit was repeated:\n%s", output)
	}

	fit(0, "generation_time=50")
	years := func(r result) float64 { return r.Parameters["split_time"].Scaled["years"] }
	near(t, "the split with generations of 50 years over that with 25", years(readResult(t, folder))/years(first), 2, 1e-6)
}
