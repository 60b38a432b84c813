package e2e

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// uncorrected is the command line of a plain maximum-likelihood fit.
func uncorrected(args ...string) []string {
	return append([]string{"fit", "--correct=false"}, args...)
}

// sameFit requires two fits to agree in every bit.
func sameFit(t *testing.T, got, want result) {
	t.Helper()
	if got.LogLikelihood != want.LogLikelihood || got.Evaluations != want.Evaluations || !reflect.DeepEqual(got.Parameters, want.Parameters) {
		t.Errorf("one fit gave\n%s\nand the other\n%s", got.text, want.text)
	}
}

// checkScoreOfBestPoint has loglik repeat the log-likelihood of a fit of the example.
func checkScoreOfBestPoint(t *testing.T, r result) {
	t.Helper()
	args := append([]string{"loglik", exampleRun, "--states", strconv.Itoa(r.States)}, fittedGenome(t, r)...)
	for name, p := range r.Parameters {
		if !p.Derived {
			args = append(args, "--set", name+"="+strconv.FormatFloat(p.MLE, 'g', -1, 64))
		}
	}
	near(t, "the log-likelihood", r.LogLikelihood, succeed(t, args...).numbers(t)[0], 1e-11)
}

func TestYorubaAndFrench(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data/multihetsep"), "*.txt.gz"))
	if err != nil || len(files) != 9 {
		t.Fatalf("found %v (error: %v)", files, err)
	}
	// The expected values are those of the ideal likelihood.
	args := append(uncorrected("--model", "isolation", "--genome", "ideal", "--pair", "0,4", "--mu", "1.25e-8", "--generation-time", "29"), files...)
	alone := succeed(t, args...).result(t)
	near(t, "split_time", alone.Parameters["split_time"].MLE, 1.8e-5, 0.2/1.8)
	near(t, "coal_rate", alone.Parameters["coal_rate"].MLE, 1975, 0.01)
	near(t, "recomb_rate", alone.Parameters["recomb_rate"].MLE, 0.18, 0.03)

	url := startTwoWorkers(t)
	sameFit(t, succeed(t, append(args, "--nats", url)...).result(t), alone)
}

func TestHumanAndChimpanzee(t *testing.T) {
	r := succeed(t, uncorrected("--model", "isolation", "--pair", "hg18,pantro2", testenv.Shared(t, "data/fasta/example_data.fa"))...).result(t)
	// Twice the mean coalescence time is the divergence: 642 of 62,779 sites.
	split, rate := r.Parameters["split_time"], r.Parameters["coal_rate"]
	near(t, "the implied divergence", 2*(split.MLE+1/rate.MLE), 642.0/62779, 0.03)
	if split.AtBound || rate.AtBound {
		t.Errorf("an estimate is on a bound:\n%s", r.text)
	}
}

func TestReadmeCommands(t *testing.T) {
	var commands []string
	for _, block := range strings.Split(readFile(t, filepath.Join(testenv.Root(), "README.md")), "```sh\n")[1:] {
		command, _, _ := strings.Cut(block, "\n```")
		commands = append(commands, command)
	}
	starting := func(prefix string) string {
		i := slices.IndexFunc(commands, func(command string) bool { return strings.HasPrefix(command, prefix) })
		if i < 0 {
			t.Fatalf("the README has no command %q", prefix)
		}
		return commands[i]
	}
	if tests := starting("go test"); !strings.Contains(readFile(t, filepath.Join(testenv.Root(), ".ci", "run")), "\n"+tests+"\n") {
		t.Errorf(".ci/run does not run %q", tests)
	}

	const prefix = "go run ./cmd/coalswarm fit "
	args := strings.Fields(strings.TrimPrefix(starting(prefix), prefix))
	args[0] = filepath.Join(testenv.Root(), args[0])
	o := succeed(t, uncorrected(args...)...)
	r := o.result(t)
	near(t, "the split in years", r.Parameters["split_time"].Scaled["years"], 2.32e6, 0.05)
	near(t, "Ne", r.Parameters["coal_rate"].Scaled["ne"], 40_000, 0.05)
	if !strings.Contains(o.stdout, " years") || !strings.Contains(o.stdout, "Ne") || strings.ContainsAny(o.stderr, "\x1b\r") {
		t.Errorf("want a table in years and Ne, and plain log lines:\n%s%s", o.stdout, o.stderr)
	}
}

func TestOptimisersAgreeOnTheExample(t *testing.T) {
	best := succeed(t, uncorrected(exampleRun)...).result(t)
	if truth := succeed(t, "loglik", exampleRun, "--genome", "realistic", "--set", exampleTruth).numbers(t)[0]; best.LogLikelihood < truth {
		t.Fatalf("the optimum, %v, is below the truth, %v", best.LogLikelihood, truth)
	}
	for _, name := range config.OptimizerNames() {
		t.Run(name, func(t *testing.T) {
			// The run files of the paper's optimisers ask for its likelihood.
			r := succeed(t, uncorrected(filepath.Join(testenv.Root(), "configs", name+".yaml"), "--genome", "realistic", "--seed", "2")...).result(t)
			if !(math.Abs(r.LogLikelihood-best.LogLikelihood) <= 1) {
				t.Errorf("reached %v, where auto reaches %v", r.LogLikelihood, best.LogLikelihood)
			}
		})
	}
}

func TestThreadsAndWorkersChangeNoBit(t *testing.T) {
	url := startTwoWorkers(t)
	for _, name := range []string{"auto", "nelder-mead", "spsa", "cma-es"} {
		args := uncorrected(exampleRun, "--optimizer", name)
		want := succeed(t, append(args, "--threads", "3")...).result(t)
		sameFit(t, succeed(t, append(args, "--nats", url)...).result(t), want)
	}
}

// readColumns reads a table, by the names in its header.
func readColumns(t *testing.T, path string) map[string][]string {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(readFile(t, path)))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%s has %d rows (error: %v)", path, len(rows), err)
	}
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, name := range rows[0] {
			columns[name] = append(columns[name], row[i])
		}
	}
	return columns
}

var isolationEstimates = []string{"split_time", "coal_rate", "recomb_rate", "separation_time", "separation_time_25", "separation_time_75"}

func TestResultFiles(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new", "folder")
	args := uncorrected(exampleRun, "--out", out, "--json", "--quiet", "--fix", "recomb_rate=0.4", "--bounds", "split_time=1e-4:9e-4")
	o, r := succeed(t, args...), readResult(t, out)
	var printed, saved any
	if json.Unmarshal([]byte(o.stdout), &printed) != nil || json.Unmarshal([]byte(r.text), &saved) != nil || !reflect.DeepEqual(printed, saved) {
		t.Errorf("--json printed\n%s\nbut result.json holds\n%s", o.stdout, r.text)
	}
	split, rate, recombination := r.Parameters["split_time"], r.Parameters["coal_rate"], r.Parameters["recomb_rate"]
	if r.Format != 1 || !r.Converged || r.Evaluations == 0 || !split.AtBound || rate.AtBound ||
		!recombination.Fixed || recombination.MLE != 0.4 || rate.Estimate != rate.MLE {
		t.Errorf("result.json holds\n%s", r.text)
	}
	near(t, "split_time", split.MLE, 9e-4, 1e-3)
	near(t, "years", split.Scaled["years"], split.MLE/1.25e-8*29, 1e-12)
	near(t, "Ne", rate.Scaled["ne"], 1/(2*rate.MLE*1.25e-8), 1e-12)
	checkScoreOfBestPoint(t, r)

	estimates := readColumns(t, filepath.Join(out, "estimates.tsv"))
	if !slices.Equal(estimates["parameter"], isolationEstimates) {
		t.Fatalf("estimates.tsv holds %v", estimates)
	}
	for i, name := range estimates["parameter"] {
		if value, err := strconv.ParseFloat(estimates["mle"][i], 64); err != nil || value != r.Parameters[name].MLE {
			t.Errorf("estimates.tsv gives %s as %s", name, estimates["mle"][i])
		}
	}
	trace := readColumns(t, filepath.Join(out, "trace.tsv"))
	if !slices.Contains(trace["log_likelihood"], strconv.FormatFloat(r.LogLikelihood, 'f', -1, 64)) {
		t.Errorf("trace.tsv never reaches %v: %v", r.LogLikelihood, trace["log_likelihood"])
	}

	run(t, append(args, "--seed", "2")...).expect(t, 1, "already holds a result")
	if readResult(t, out).text != r.text {
		t.Error("a second run changed the first one's result")
	}
}

// endlessRun is a fit of the example that no stop rule ends.
func endlessRun(t *testing.T, maxIterations string) []string {
	t.Helper()
	return uncorrected(writeFile(t, "run.yaml", "model: isolation\noptimizer: ga\nga: {population_size: 10, mutation_rate: 1, "+
		"min_spread: 0, stall_iterations: 0, max_iterations: "+maxIterations+"}"), exampleData)
}

func checkStoppedEarly(t *testing.T, o outcome, stop string) {
	t.Helper()
	r := o.expect(t, 3, "("+stop+")").result(t)
	if r.Converged || r.Stop != stop || !strings.Contains(o.stdout, "split_time") {
		t.Errorf("printed\n%s\nand saved\n%s", o.stdout, r.text)
	}
	checkScoreOfBestPoint(t, r)
}

func TestSignalsReportTheBestPointSoFar(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		p := start(t, endlessRun(t, "0")...)
		p.waitForLog("log_likelihood=")
		p.signal(signal)
		checkStoppedEarly(t, p.wait(), "interrupted")
	}
}

func TestLimitsReportTheBestPointSoFar(t *testing.T) {
	checkStoppedEarly(t, run(t, endlessRun(t, "3")...), "iteration limit")
	checkStoppedEarly(t, run(t, append(endlessRun(t, "0"), "--time-limit", "50ms")...), "time limit")
	// The default search is then still on a sample of the data.
	checkStoppedEarly(t, run(t, uncorrected(exampleRun, "--time-limit", "1ns")...), "time limit")
}

func TestLoglikScoresRowsInOrder(t *testing.T) {
	points := writeFile(t, "points.tsv", "coal_rate\tsplit_time\n500\t0.002\n1000\t0.001\n500\t0.002\n")
	rows := succeed(t, "loglik", exampleRun, "--set", "recomb_rate=0.4", "--points", points).numbers(t)
	truth := succeed(t, "loglik", exampleRun, "--set", exampleTruth).numbers(t)
	if len(rows) != 3 || len(truth) != 1 || rows[1] != truth[0] || rows[0] != rows[2] || rows[0] >= rows[1] {
		t.Errorf("the rows score %v, and the second alone %v", rows, truth)
	}
}

func TestInspectCountsSites(t *testing.T) {
	o := succeed(t, "inspect", "--json", writeFile(t, "pair.fa", ">a\nACGTACGTNA\n>b\nACGAACCT-A\n"))
	type counts struct{ Same, Different, Missing int }
	var report struct{ Pairs []counts }
	if err := json.Unmarshal([]byte(o.stdout), &report); err != nil || !slices.Equal(report.Pairs, []counts{{7, 2, 1}}) {
		t.Errorf("printed %s (error: %v)", o.stdout, err)
	}
}
