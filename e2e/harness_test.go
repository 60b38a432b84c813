package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// patience only turns a hang into a failure.
const patience = 3 * time.Minute

// binary is the command under test.
var binary string

// The example in the repository: 10 Mbp of isolation data, and its true values.
var (
	exampleRun  = filepath.Join(testenv.Root(), "configs", "example.yaml")
	exampleData = filepath.Join(testenv.Root(), "configs", "example.multihetsep.txt.gz")
)

const exampleTruth = "split_time=0.001,coal_rate=1000,recomb_rate=0.4"

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "coalswarm-e2e")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "coalswarm")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/coalswarm").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building coalswarm: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// outcome is what a finished command left.
type outcome struct {
	stdout, stderr string
	status         int
	// dir is the working folder, which was empty at the start.
	dir string
}

// run runs coalswarm to its end, in a new working folder.
func run(t *testing.T, args ...string) outcome {
	t.Helper()
	return start(t, args...).wait()
}

// runHere is run in the test's own working folder.
func runHere(t *testing.T, args ...string) outcome {
	t.Helper()
	return startIn(t, ".", args...).wait()
}

// succeed is run for a command that must exit with status 0.
func succeed(t *testing.T, args ...string) outcome {
	t.Helper()
	return run(t, args...).expect(t, 0)
}

// expect requires an exit status, and some phrases on standard error.
func (o outcome) expect(t *testing.T, status int, phrases ...string) outcome {
	t.Helper()
	if o.status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.stderr, phrase) {
			t.Errorf("standard error lacks %q:\n%s", phrase, o.stderr)
		}
	}
	return o
}

// prints requires some phrases on standard output.
func (o outcome) prints(t *testing.T, phrases ...string) outcome {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(o.stdout, phrase) {
			t.Errorf("standard output lacks %q:\n%s", phrase, o.stdout)
		}
	}
	return o
}

// numbers reads standard output as loglik writes it.
func (o outcome) numbers(t *testing.T) (values []float64) {
	t.Helper()
	for line := range strings.Lines(o.stdout) {
		value, err := strconv.ParseFloat(strings.TrimSuffix(line, "\n"), 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

// folder is where a fit without --out saves its results.
func (o outcome) folder() string { return filepath.Join(o.dir, "coalswarm-run") }

// result reads the result.json of a fit without --out.
func (o outcome) result(t *testing.T) result {
	t.Helper()
	return readResult(t, o.folder())
}

// result is result.json, as a user's script would read it.
type result struct {
	Format        int
	LogLikelihood float64 `json:"log_likelihood"`
	Converged     bool
	Stop          string
	Evaluations   int
	States        int
	Parameters    map[string]struct {
		MLE, Estimate, Low, High float64
		AtBound                  bool `json:"at_bound"`
		Fixed, Derived           bool
		Scaled                   map[string]float64
	}
	// text is the whole file, for comparing bits.
	text string
}

func readResult(t *testing.T, folder string) result {
	t.Helper()
	r := result{text: readFile(t, filepath.Join(folder, "result.json"))}
	if err := json.Unmarshal([]byte(r.text), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// process is coalswarm running in the background.
type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr sharedBuffer
	exited         chan struct{}
}

// start runs coalswarm in a new working folder, and kills it when the test ends.
func start(t *testing.T, args ...string) *process {
	t.Helper()
	return startIn(t, t.TempDir(), args...)
}

func startIn(t *testing.T, dir string, args ...string) *process {
	t.Helper()
	p := &process{t: t, command: exec.Command(binary, args...), exited: make(chan struct{})}
	p.command.Dir, p.command.Stdout, p.command.Stderr = dir, &p.stdout, &p.stderr
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		_ = p.command.Wait() // wait reports the status
	}()
	t.Cleanup(func() {
		_ = p.command.Process.Kill() // it has usually exited
		<-p.exited
	})
	return p
}

// waitForLog returns once standard error holds a phrase.
func (p *process) waitForLog(phrase string) {
	p.t.Helper()
	deadline := time.After(patience)
	for over := false; !strings.Contains(p.stderr.String(), phrase); {
		if over {
			p.t.Fatalf("%v never logged %q:\n%s", p.command.Args[1:], phrase, p.stderr.String())
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-p.exited:
			over = true
		case <-deadline:
			over = true
		}
	}
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.command.Process.Signal(signal); err != nil {
		p.t.Fatalf("%v: %v\n%s", signal, err, p.stderr.String())
	}
}

func (p *process) wait() outcome {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%v did not end:\n%s", p.command.Args[1:], p.stderr.String())
	}
	return outcome{p.stdout.String(), p.stderr.String(), p.command.ProcessState.ExitCode(), p.command.Dir}
}

type sharedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *sharedBuffer) Write(text []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(text)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// startServer runs a NATS server on a free loopback port and returns its URL.
func startServer(t *testing.T) string {
	t.Helper()
	server, err := bus.Listen("127.0.0.1:0", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return "nats://" + server.Address()
}

// startWorker returns once a worker with one thread is serving.
func startWorker(t *testing.T, url string, args ...string) *process {
	t.Helper()
	p := start(t, append([]string{"worker", "--nats", url, "--threads", "1"}, args...)...)
	p.waitForLog("worker ready")
	return p
}

// startTwoWorkers returns the URL of a new server on which they serve.
func startTwoWorkers(t *testing.T) string {
	t.Helper()
	url := startServer(t)
	startWorker(t, url)
	startWorker(t, url)
	return url
}

var writeFile = testenv.WriteFile

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func putFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// filesIn reads a whole folder.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, filepath.Join(dir, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func requirePhrases(t *testing.T, name, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s lacks %q", name, phrase)
		}
	}
}

// near requires a value to be within a relative tolerance of another.
func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s is %.12g, want %.12g within %g relative", name, got, want, tolerance)
	}
}
