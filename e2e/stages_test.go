package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheTimeLimitEndsALongSimulation(t *testing.T) {
	t.Parallel()
	// At this split, the replicas take many minutes.
	slow := []string{exampleData, "--fix", "split_time=0.9", "--replicas", "10000", "--threads", "1", "--time-limit", "3s"}
	compare := start(t, append([]string{"compare"}, slow...)...)
	run(t, append([]string{"fit", "--model", "isolation"}, slow...)...).expect(t, 3, "unfinished (time limit)").prints(t, "split_time")
	compare.wait().expect(t, 1, "the time limit came before")
}

func TestALongStepShowsProgress(t *testing.T) {
	t.Parallel()
	// Without workers, the first step never ends.
	start(t, "fit", exampleRun, "--nats", startServer(t)).waitForLog("search: step_running=")
}

func TestEstimatesRepeatWithoutFusedArithmetic(t *testing.T) {
	args := []string{"fit", exampleRun, "--replicas", "8"}
	here := succeed(t, args...).result(t)
	t.Setenv("GODEBUG", "cpu.fma=off")
	there := succeed(t, args...).result(t)
	for name, e := range here.Parameters {
		near(t, name, there.Parameters[name].Estimate, e.Estimate, 1e-6)
	}
}

func TestTablesShowAFailedCheckAndOpenEnds(t *testing.T) {
	o := succeed(t, "fit", exampleRun, "--replicas", "4", "--bounds", "split_time=0.0001:0.0005")
	o.prints(t, "FAILED its check", "to 0.0005 (ends at the search's limit)", "to 1,160,000, ends at the search's limit)")
	columns := readColumns(t, filepath.Join(o.folder(), "estimates.tsv"))
	for name, want := range map[string][]string{
		"status":      {"at bound", "fitted", "fitted", "derived", "derived", "derived"},
		"open_below":  slices.Repeat([]string{"false"}, 6),
		"open_above":  {"true", "false", "false", "true", "true", "true"},
		"model_check": slices.Repeat([]string{"failed"}, 6),
	} {
		if !slices.Equal(columns[name], want) {
			t.Errorf("the column %s holds %q, want %q", name, columns[name], want)
		}
	}
}

func TestTooFewResamplesAreRefused(t *testing.T) {
	run(t, "fit", exampleRun, "--bootstrap", "39").expect(t, 2, "too few refits", "needs 40")
}

func TestMorePopulationsThanTheModelHasAreRefused(t *testing.T) {
	data := simulated(t, "data.vcf", "--length", "100kb", "--haplotypes", "4,2")
	three := writeFile(t, "three.txt", "pop1_1 north\npop1_2 south\npop2_1 east\n")
	for _, c := range []struct{ args, want string }{
		{"fit --model isolation", "3 populations (north, south, east), but model isolation has 2"},
		{"loglik --model isolation --set " + exampleTruth, "3 populations (north, south, east), but model isolation has 2"},
		{"compare", "3 populations (north, south, east), but model iim has 2"},
		{"fit --model size-history:4", "3 populations are given (north, south, east), but the model has 1"},
	} {
		run(t, append(strings.Fields(c.args), "--all-callable", "--pop-table", three, data)...).expect(t, 1, c.want, "--pop-table")
	}
}

func TestAFitStatesItsBinSize(t *testing.T) {
	const line = "TTTTTTTTTTTTKTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTKTKTTTTTTTT\n"
	data := writeFile(t, "genome.psmcfa", ">1\n"+strings.Repeat(line, 100))
	args := []string{"fit", data, "--model", "size-history:1", "--fix", "recomb_rate=0.4", "--replicas", "4"}
	assumed := succeed(t, args...)
	if !strings.Contains(assumed.stdout, "100 bases is ASSUMED") || !strings.Contains(assumed.result(t).text, `"assumed": true`) {
		t.Errorf("without --bin-size it printed\n%s", assumed.stdout)
	}
	given := succeed(t, append(args, "--bin-size", "20")...)
	if !strings.Contains(given.stdout, "bins of 20 bases") || strings.Contains(given.stdout, "ASSUMED") {
		t.Errorf("with --bin-size it printed\n%s", given.stdout)
	}
	if text := given.result(t).text; !strings.Contains(text, `"size": 20`) || !strings.Contains(text, `"assumed": false`) {
		t.Errorf("with --bin-size it saved\n%s", text)
	}
}
