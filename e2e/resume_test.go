package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// wholeJournal gives all that a finished run had recorded before it shrank its checkpoint. It repeats the run from
// that small record, to which a second name keeps what is added, and the result must come out the same.
func wholeJournal(t *testing.T, finished outcome, args ...string) string {
	t.Helper()
	record := readFile(t, filepath.Join(finished.folder(), ".checkpoint.finished"))
	path, kept := writeFile(t, ".checkpoint.finished", record), filepath.Join(t.TempDir(), "journal")
	if err := os.Link(path, kept); err != nil {
		t.Fatal(err)
	}
	run(t, append(args, "--resume", "--out", filepath.Dir(path))...).expect(t, finished.status, "resuming")
	if readResult(t, filepath.Dir(path)).text != readResult(t, finished.folder()).text {
		t.Error("a lost result is not computed again as it was")
	}
	journal := readFile(t, kept)
	if len(record) > 10_000 || len(journal) <= len(record) || readFile(t, path) != record {
		t.Errorf("a finished run keeps %d bytes of a journal of %d, or other bytes when repeated", len(record), len(journal))
	}
	return journal
}

// resumeFrom finishes a run that was killed when it had written a first part of its journal, and returns its folder.
func resumeFrom(t *testing.T, part string, status int, args ...string) string {
	t.Helper()
	out := filepath.Dir(writeFile(t, "checkpoint", part))
	run(t, append(args, "--resume", "--out", out)...).expect(t, status, "resuming")
	return out
}

func TestResumeEveryOptimiserFromAnyByte(t *testing.T) {
	settings := writeFile(t, "run.yaml", "model: isolation\ncorrect: false\nreplicas: 4\npso: {max_iterations: 5}\nga: {max_iterations: 5}\n")
	random := rand.New(rand.NewPCG(1, 1))
	for _, optimiser := range config.OptimizerNames() {
		t.Run(optimiser, func(t *testing.T) {
			args := []string{"fit", settings, exampleData, "--optimizer", optimiser}
			unbroken := run(t, args...)
			journal := wholeJournal(t, unbroken, args...)
			for _, kept := range []int{len(journal)/2 + random.IntN(len(journal)/2), len(journal)} {
				out := resumeFrom(t, journal[:kept], unbroken.status, args...)
				if savedBits(t, out) != savedBits(t, unbroken.folder()) {
					t.Errorf("resuming after %d of %d bytes gives another result", kept, len(journal))
				}
			}
		})
	}
}

func TestResumeThroughEveryStage(t *testing.T) {
	data := filepath.Join(t.TempDir(), "data.csw")
	succeed(t, "simulate", "--model", "isolation", "--set", "split_time=0.0002,coal_rate=4000,recomb_rate=0.4", "--length", "1Mb", "--chromosomes", "21", "-o", data)
	// These wrong values make the first grid too coarse, unless nuisances make up for them.
	args := []string{"fit", data, "--model", "size-history:3", "--genome", "ideal", "--fix", "recomb_rate=0.02,coal_rate_1=1000,coal_rate_2=3000",
		"--smoothing", "1.5", "--replicas", "4", "--bootstrap", "40", "--profile", "coal_rate_3"}
	unbroken := run(t, args...).expect(t, 0, "replicas:", "bootstrap:", "model check:", "profile:")
	if peaks := strings.Count(unbroken.stderr, "curvature:"); peaks < 2 {
		t.Errorf("the grid was not refined:\n%s", unbroken.stderr)
	}
	journal := wholeJournal(t, unbroken, args...)
	// The header is written whole or not at all.
	header := regexp.MustCompile(`"blocks":"\w+"}`).FindStringIndex(journal)[1]
	const parts = 10
	for part := range parts + 1 {
		out := filepath.Dir(writeFile(t, "checkpoint", journal[:header+(len(journal)-header)*part/parts]))
		if part < parts {
			run(t, append(args, "--resume", "--out", out, "--threads=3")...).expect(t, 0, "resuming")
		} else {
			// With no worker, anything that was not recorded would wait for ever. Only the model check is computed again.
			server := startServer(t)
			resumed := start(t, append(args, "--resume", "--out", out, "--nats="+server)...)
			resumed.waitForLog("model check:")
			startWorker(t, server)
			resumed.wait().expect(t, 0, "resuming")
		}
		for _, name := range []string{"result.json", "trace.tsv", "bootstrap.tsv", "profile.tsv", "report.html", ".checkpoint.finished"} {
			if readFile(t, filepath.Join(out, name)) != readFile(t, filepath.Join(unbroken.folder(), name)) {
				t.Errorf("resuming after %d/%d of the checkpoint gives another %s", part, parts, name)
			}
		}
	}
}

// Its search lays out the epochs again, and weighs its penalty by what it has scored.
func TestResumeASmoothFit(t *testing.T) {
	args := []string{"fit", dataWithPairsWithin(t), "--model", "separation:10", "--replicas", "4"}
	unbroken := succeed(t, args...)
	journal := wholeJournal(t, unbroken, args...)
	out := resumeFrom(t, journal[:len(journal)/2], 0, args...)
	if readResult(t, out).text != readResult(t, unbroken.folder()).text {
		t.Error("resuming half way gives another result")
	}
}

func TestResumeAfterInterruptAndTimeLimit(t *testing.T) {
	out := t.TempDir()
	startSwarmFit(t, out, "--time-limit", "1ms").wait().expect(t, 3, "time limit", "--resume")
	fit := startSwarmFit(t, out, "--resume", "--threads", "1")
	fit.advance()
	fit.signal(syscall.SIGINT)
	fit.wait().expect(t, 3, "interrupted")
	if stop := readResult(t, out).Stop; stop != "interrupted" {
		t.Errorf("the saved result says %q", stop)
	}
	startSwarmFit(t, out).wait().expect(t, 1, "unfinished run", "--resume")
	startSwarmFit(t, out, "--resume").finish("resuming")
}

func TestResumeAfterWorkersFailTheReplicas(t *testing.T) {
	url, out := startServer(t), t.TempDir()
	startWorker(t, startRelay(t, url, func(subject string, payload []byte) bool {
		if task, err := wire.DecodeTask(payload); strings.HasSuffix(subject, ".task") && err == nil && task.Kind == "replica" {
			clear(task.Settings)
		}
		return true
	}))
	startSwarmFit(t, out, "--nats", url).wait().expect(t, 3, "--resume")
	startSwarmFit(t, out, "--resume").finish("resuming")
}

func TestResumeNamesWhatChanged(t *testing.T) {
	data, out := writeFile(t, "data.multihetsep.txt.gz", readFile(t, exampleData)), t.TempDir()
	fit := func(args ...string) outcome {
		return run(t, append([]string{"fit", data, "--model", "isolation", "--correct=false", "--replicas=4", "--out", out, "--resume"}, args...)...)
	}
	fit("--time-limit", "1ns").expect(t, 3)
	before := readFile(t, filepath.Join(out, "checkpoint"))
	fit("--seed", "2").expect(t, 1, "seed was 1 and is now 2")
	fit("--model", "iim", "--states", "12").expect(t, 1, `model was "isolation" and is now "iim"`, "states")
	fit("--fix", "recomb_rate=0.4").expect(t, 1, "fix")
	if err := os.WriteFile(data, []byte("1\t1000\t1000\tAC\n1\t3000\t2000\tGT\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	fit().expect(t, 1, "the input "+data+" has changed")
	if readFile(t, filepath.Join(out, "checkpoint")) != before {
		t.Error("a refused run changed the checkpoint")
	}
}

func TestResumeLeavesAFinishedRunAlone(t *testing.T) {
	args := []string{"fit", exampleRun, "--correct=false", "--replicas=4", "--out", t.TempDir()}
	first := succeed(t, args...)
	table := filepath.Join(args[len(args)-1], "estimates.tsv")
	if err := os.WriteFile(table, []byte("edited"), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, args...).expect(t, 1, "already holds a result")
	again := run(t, append(args, "--resume")...).expect(t, 0, "already finished")
	if again.stdout != first.stdout || readFile(t, table) != "edited" {
		t.Errorf("resuming printed\n%s\nand left the table as\n%s", again.stdout, readFile(t, table))
	}
}

func TestResumeCannotShareAFolder(t *testing.T) {
	out := t.TempDir()
	startSwarmFit(t, out, "--nats", startServer(t)).waitForLog("waiting for workers")
	startSwarmFit(t, out, "--resume").wait().expect(t, 1, "another run is using")
}
