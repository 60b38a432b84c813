package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// savedGenome is what a result.json says of the genome.
type savedGenome struct {
	Settings struct{ Genome string }
	MLE      struct{ Genome map[string]float64 } `json:"mle_demography"`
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

// fittedGenome gives the flags with which loglik scores a fit's genome.
func fittedGenome(t *testing.T, r result) []string {
	t.Helper()
	g := genomeOf(t, r)
	flags := []string{"--genome", g.Settings.Genome}
	for name, value := range g.MLE.Genome {
		flags = append(flags, "--nuisances", fmt.Sprint(name, "=", value))
	}
	return flags
}

// dataWithUnevenRates simulates a clean split, with classes of the mutation rate.
func dataWithUnevenRates(t *testing.T, splitTime string, size ...string) string {
	t.Helper()
	data := filepath.Join(t.TempDir(), "uneven.csw")
	succeed(t, append([]string{
		"simulate", "--model", "isolation", "--set", "split_time=" + splitTime + ",coal_rate=600,recomb_rate=0.4",
		"--genome", "realistic", "--nuisances", "mutation_spread=0.3,class_length=5e4", "-o", data,
	}, size...)...)
	return data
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
	run(t, "loglik", exampleRun, "--set", exampleTruth, "--nuisances", "size_spread=0.2").expect(t, 2, "need a class_length")
}

func TestLoglikScoresTheStatedGenome(t *testing.T) {
	score := func(flags string) float64 {
		return succeed(t, append([]string{"loglik", exampleRun, "--set", exampleTruth}, strings.Fields(flags)...)...).numbers(t)[0]
	}
	ideal, thinned := score(""), score("--genome realistic")
	if score("--genome ideal") != ideal || thinned <= ideal {
		t.Errorf("the default gives %v, and with a dead time, which leaves fewer sites, %v", ideal, thinned)
	}
	// The example has none of these.
	if miscalled := score("--false-hets 1e-3"); miscalled >= ideal {
		t.Errorf("false heterozygotes give %v, against %v", miscalled, ideal)
	}
	for _, nuisances := range []string{"mutation_spread=0.5,class_length=1e5", "outlier_share=0.05,outlier_length=1000,outlier_excess=0.1"} {
		if got := score("--nuisances " + nuisances); got >= thinned {
			t.Errorf("%s gives %v, against %v", nuisances, got, thinned)
		}
	}
}

func TestAFitWithClassesRepeatsOnWorkersAndOnResuming(t *testing.T) {
	data := dataWithUnevenRates(t, "0.004", "--length", "1Mb", "--chromosomes", "5")
	args := []string{"fit", data, "--model", "isolation", "--states", "12", "--replicas", "4"}
	alone := succeed(t, append(args, "--threads", "1")...)
	if g := genomeOf(t, alone.result(t)); g.Settings.Genome != "realistic" || g.Genome == nil || g.Genome.Window == 0 {
		t.Fatalf("the fit has no classes:\n%s", alone.stdout)
	}
	phrases := []string{"mutation_spread", "moved the MLE: split_time", "below 10 kb", "effective rate"}
	alone.prints(t, phrases...)
	requirePhrases(t, "the report", readFile(t, filepath.Join(alone.folder(), "report.html")), phrases...)

	url := startTwoWorkers(t)
	if spread := succeed(t, append(args, "--nats", url)...); savedBits(t, spread.folder()) != savedBits(t, alone.folder()) {
		t.Errorf("two workers give\n%s\nand one process\n%s", spread.stdout, alone.stdout)
	}

	journal := wholeJournal(t, alone, args...)
	for _, kept := range []int{len(journal) / 2, len(journal) * 9 / 10} {
		out := resumeFrom(t, journal[:kept], 0, args...)
		if savedBits(t, out) != savedBits(t, alone.folder()) {
			t.Errorf("resuming after %d of %d bytes gives another result", kept, len(journal))
		}
	}
}
