package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExamplesRunOutsideTheCheckout(t *testing.T) {
	folder := filepath.Join(succeed(t, "examples").dir, "configs")
	r := succeed(t, uncorrected(filepath.Join(folder, "example.yaml"))...).result(t)
	near(t, "the split in years", r.Parameters["split_time"].Scaled["years"], 2.32e6, 0.05)
	succeed(t, "loglik", filepath.Join(folder, "pso.yaml"), "--model", filepath.Join(folder, "models", "isolation.yaml"), "--set", exampleTruth)
	succeed(t, "aml", filepath.Join(folder, "aml", "theta.yaml"), "--bootstrap", "0")
	requirePhrases(t, "the workflow", readFile(t, filepath.Join(folder, "snakemake", "Snakefile")), "rule all:")
	requirePhrases(t, "its settings", readFile(t, filepath.Join(folder, "snakemake", "config.yaml")), "pairs:")
}

func TestExamplesOverwriteNothing(t *testing.T) {
	const edited = "model: iim\n"
	file := writeFile(t, "example.yaml", edited)
	run(t, "examples", filepath.Dir(file)).expect(t, 1, "is not empty")
	run(t, "examples", file).expect(t, 1, "not a directory")
	if text := readFile(t, file); text != edited {
		t.Errorf("the file now holds %q", text)
	}
}

func TestValuesComplete(t *testing.T) {
	// The last line is cobra's directive: 0 allows files, 2 adds no space and 4 forbids files.
	for typed, want := range map[string][]string{
		"fit --model i":       {"isolation", "iim", ":0"},
		"simulate --model ep": {"epochs:", ":2"},
		"fit --model ./m":     {":0"},
		"compare --null gh":   {"ghost-pulse", ":0"},
		"aml --model the":     {"theta", ":0"},
		"fit --optimizer n":   {"nelder-mead", ":4"},
		"loglik --grid p":     {"paper", ":4"},
		"inspect --format m":  {"maf", "multihetsep", ":4"},
	} {
		got := strings.Fields(succeed(t, append([]string{"__complete"}, strings.Fields(typed)...)...).stdout)
		for _, word := range want {
			if !slices.Contains(got, word) {
				t.Errorf("%q completes to %q, which lacks %q", typed, got, word)
			}
		}
	}
}
