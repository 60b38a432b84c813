package e2e

import (
	"math"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// exampleDemes is the example's true history, at a mutation rate of 1.25e-8.
const exampleDemes = `time_units: generations
defaults: {epoch: {start_size: 40000}}
demes:
  - {name: X, epochs: [{end_time: 80000}]}
  - {name: A, ancestors: [X]}
  - {name: B, ancestors: [X]}
`

// demesRun writes a run file for the example data and exampleDemes.
func demesRun(t *testing.T) string {
	t.Helper()
	// Both files are in folders of their own, side by side.
	path := filepath.Join("..", filepath.Base(filepath.Dir(writeFile(t, "model.yaml", exampleDemes))), "model.yaml")
	return writeFile(t, "run.yaml", "data: "+strconv.Quote(exampleData)+"\nmodel: "+path+"\nmu: 1.25e-8\n")
}

func TestEveryWayToStateIsolationAgrees(t *testing.T) {
	want := succeed(t, "loglik", exampleData, "--model", "isolation", "--set", exampleTruth).numbers(t)[0]
	for name, args := range map[string][]string{
		"a model file": {exampleData, "--model", filepath.Join(testenv.Root(), "configs", "models", "isolation.yaml"), "--set", exampleTruth},
		"a shipped model": {
			exampleData, "--model", "Separate_Sizes", "--set", "split_time=0.001,coal_rate_a=1000,coal_rate_b=1000,coal_rate_ancestor=1000,recomb_rate=0.4",
		},
		"Demes": {demesRun(t), "--set", "recomb_rate=0.4"},
	} {
		near(t, name, succeed(t, append([]string{"loglik"}, args...)...).numbers(t)[0], want, 1e-12)
	}
}

func TestFitFreesChosenFieldsOfDemes(t *testing.T) {
	r := succeed(t, "fit", demesRun(t), "--correct=false", "--free", "times,coal_rate_X",
		"--set", "start_time_A=0.0003,coal_rate_x=3000").result(t)
	near(t, "the split", r.Parameters["start_time_A"].MLE, 0.001, 0.1)
	near(t, "the ancestral rate", r.Parameters["coal_rate_X"].MLE, 1000, 0.1)
	if p := r.Parameters["coal_rate_A"]; !p.Fixed || math.Abs(p.MLE-1000) > 1e-9 {
		t.Errorf("coal_rate_A is %+v, want it fixed at 1000", p)
	}
}

func TestModelMistakesAreNamed(t *testing.T) {
	misspelt := writeFile(t, "m.yaml", "populations: [A]\nhistory:\n  - coalrate: 1000\n")
	demes := writeFile(t, "d.yaml", exampleDemes)
	for phrase, args := range map[string][]string{
		"did you mean secondary-contact?": {exampleData, "--model", "secondary-contract"},
		"as in epochs:2":                  {exampleData, "--model", "epochs"},
		"m.yaml, line 3: unknown key \"coalrate\"; did you mean coal_": {exampleData, "--model", misspelt},
		"needs --mu":                 {exampleData, "--model", demes},
		"did you mean coal_rate_X?":  {demesRun(t), "--free", "coal_rat_X"},
		"add --free coal_rate_X":     {demesRun(t), "--bounds", "coal_rate_X=1:2"},
		"there is no deme \"C\" to":  {demesRun(t), "--demes", "A,C"},
		"outside the model's bounds": {exampleData, "--model", "ghost-pulse", "--set", "ghost_share=0.9"},
		"nothing to smooth":          {exampleData, "--model", "iim", "--smoothing", "5"},
	} {
		run(t, append([]string{"fit"}, args...)...).expect(t, 1, phrase)
	}
}
