package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// savedGenome is what a result.json says of the genome.
type savedGenome struct {
	Settings struct{ Genome string }
	Genome   *struct {
		Window    int
		Nuisances []struct{ Name string }
	}
}

func genomeOf(t *testing.T, r result) (g savedGenome) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.text), &g); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestRunsOfEarlierReleasesStayIdeal(t *testing.T) {
	enterStored(t)
	for _, folder := range []string{"fit-killed", "compare-stopped"} {
		resumeStored(t, folder, "--genome", "realistic").expect(t, 1, `genome was "ideal" and is now "realistic"`)
		resumeStored(t, folder, "--false-hets", "1e-5").expect(t, 1, "false_hets was unset")
		resumeStored(t, folder).expect(t, 0)
		// The checkpoint is now this release's, and the command is still the same.
		if err := os.Remove(filepath.Join(folder, "result.json")); err != nil {
			t.Fatal(err)
		}
		resumeStored(t, folder).expect(t, 0)
		if g := genomeOf(t, readResult(t, folder)); g.Settings.Genome != "ideal" || g.Genome != nil {
			t.Errorf("%s went on with the genome %+v", folder, g)
		}
	}
	resumeStored(t, "fit-finished", "--genome", "ideal").expect(t, 0, "already finished")
}

func TestContradictoryGenomesAreWrongUsage(t *testing.T) {
	fit := []string{"fit", exampleRun}
	run(t, append(fit, "--grid", "paper", "--genome", "realistic")...).expect(t, 2, "drop --genome realistic")
	run(t, append(fit, "--genome", "ideal", "--nuisances", "size_spread=0.2")...).expect(t, 2, "no size_spread")
	run(t, append(fit, "--nuisances", "outlier_share=0")...).expect(t, 2, "cannot be held at 0")
	run(t, "loglik", exampleRun, "--set", exampleTruth, "--nuisances", "size_spread=0.2").expect(t, 2, "need a class_length")
}
