package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// swarmRun is 24 rounds of a swarm, which is too few to converge. Its short
// blocks cut the example into several chunks, of over 200 kB in all.
const swarmRun = `
model: isolation
block_size: 2kb
correct: false
replicas: 4
optimizer: pso
pso: {particle_count: 40, max_iterations: 24}
`

// swarmFit is that fit in the background.
type swarmFit struct {
	*process
	out string
}

func startSwarmFit(t *testing.T, out string, args ...string) swarmFit {
	t.Helper()
	return swarmFit{start(t, append([]string{"fit", writeFile(t, "run.yaml", swarmRun), exampleData, "--out", out}, args...)...), out}
}

// advance returns once a few more rounds are in the checkpoint, and the fit is still going.
func (f swarmFit) advance() {
	f.t.Helper()
	waitForGrowth(f.t, filepath.Join(f.out, "checkpoint"), 4000, f.exited, f.stderr.String)
}

func waitForGrowth(t *testing.T, path string, bytes int64, ended <-chan struct{}, log func() string) {
	t.Helper()
	for first, deadline := int64(-1), time.After(patience); ; {
		if info, err := os.Stat(path); err == nil && first < 0 {
			first = info.Size()
		} else if err == nil && info.Size() >= first+bytes {
			return
		}
		select {
		case <-time.After(time.Millisecond):
		case <-ended:
			t.Fatalf("the fit ended too soon:\n%s", log())
		case <-deadline:
			t.Fatalf("the fit makes no progress:\n%s", log())
		}
	}
}

// savedBits is every number that a fit saved, the best point of each round included.
func savedBits(t *testing.T, folder string) string {
	t.Helper()
	return readResult(t, folder).text + readFile(t, filepath.Join(folder, "trace.tsv"))
}

var oneWorker struct {
	sync.Once
	bits string
}

// finish requires the result of one undisturbed worker, and some phrases in the log.
func (f swarmFit) finish(phrases ...string) {
	t := f.t
	t.Helper()
	f.wait().expect(t, 3, phrases...)
	oneWorker.Do(func() {
		alone := startSwarmFit(t, t.TempDir(), "--threads", "1")
		alone.wait().expect(t, 3)
		oneWorker.bits = savedBits(t, alone.out)
	})
	if got := savedBits(t, f.out); got != oneWorker.bits {
		t.Errorf("the result differs from that of one worker:\n%s\nwant:\n%s", got, oneWorker.bits)
	}
}

// fitUnderWay returns a fit that has done some rounds on two workers.
func fitUnderWay(t *testing.T, url string) (fit swarmFit, first, second *process) {
	t.Helper()
	first, second = startWorker(t, url), startWorker(t, url)
	fit = startSwarmFit(t, t.TempDir(), "--nats", url)
	fit.advance()
	return fit, first, second
}

func TestFaultWorkerKilled(t *testing.T) {
	t.Parallel()
	fit, victim, _ := fitUnderWay(t, startServer(t))
	victim.signal(syscall.SIGKILL)
	fit.advance()
	fit.finish()
}

func TestFaultWorkerDrainsAndAnotherJoins(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	fit, leaver, _ := fitUnderWay(t, url)
	leaver.signal(syscall.SIGTERM)
	startWorker(t, url)
	leaver.wait().expect(t, 0)
	fit.finish("a worker left")
	if strings.Contains(fit.stderr.String(), "lost contact") {
		t.Errorf("a worker that left in good order counts as lost:\n%s", fit.stderr.String())
	}
}

func TestFaultWorkerFrozenAndLateReplies(t *testing.T) {
	t.Parallel()
	fit, first, second := fitUnderWay(t, startServer(t))
	first.signal(syscall.SIGSTOP)
	fit.advance()
	second.signal(syscall.SIGSTOP)
	fit.waitForLog("waiting for workers") // both have been written off
	first.signal(syscall.SIGCONT)
	second.signal(syscall.SIGCONT)
	fit.finish("a worker is back")
}

func TestFaultWorkerTenTimesSlower(t *testing.T) {
	t.Parallel()
	fit, slow, _ := fitUnderWay(t, startServer(t))
	for running := true; running; {
		slow.signal(syscall.SIGSTOP)
		time.Sleep(90 * time.Millisecond)
		slow.signal(syscall.SIGCONT)
		select {
		case <-fit.exited:
			running = false
		case <-time.After(10 * time.Millisecond):
		}
	}
	fit.finish()
}

func TestFaultAllWorkersGoneAndOneBack(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	fit, first, second := fitUnderWay(t, url)
	first.signal(syscall.SIGKILL)
	second.signal(syscall.SIGKILL)
	fit.waitForLog("waiting for workers")
	startWorker(t, url)
	fit.finish()
}

func TestFaultServerRestarts(t *testing.T) {
	t.Parallel()
	listen := func(address string) *bus.Server {
		server, err := bus.Listen(address, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(server.Close)
		return server
	}
	server := listen("127.0.0.1:0")
	address := server.Address()
	fit, _, _ := fitUnderWay(t, "nats://"+address)
	server.Close()
	fit.waitForLog("lost the NATS server")
	listen(address)
	fit.finish("reconnected")
}

// With --listen the server dies with the coordinator, and the workers must return to the next.
func TestFaultCoordinatorKilledAndResumed(t *testing.T) {
	t.Parallel()
	out, join := t.TempDir(), filepath.Join(t.TempDir(), "join")
	worker := start(t, "worker", "--join", join, "--threads", "1", "--wait", patience.String())
	worker.waitForLog("waiting for the join file")
	address := "127.0.0.1:0"
	resume := func() swarmFit {
		fit := startSwarmFit(t, out, "--listen", address, "--join", join, "--local-worker=false", "--resume")
		address = fit.loggedURL("tls://")
		return fit
	}
	for _, torn := range []int64{0, 100} {
		fit := resume()
		fit.advance()
		fit.signal(syscall.SIGKILL)
		fit.wait()
		// Cutting the last record short is what a kill in the midst of writing does.
		checkpoint := filepath.Join(out, "checkpoint")
		if err := os.Truncate(checkpoint, int64(len(readFile(t, checkpoint)))-torn); err != nil {
			t.Fatal(err)
		}
	}
	resume().finish("resuming")
}

func TestFaultTwoFitsAtOnce(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	fits := []swarmFit{startSwarmFit(t, t.TempDir(), "--nats", url), startSwarmFit(t, t.TempDir(), "--nats", url)}
	for _, fit := range fits {
		fit.waitForLog("waiting for workers")
	}
	startWorker(t, url)
	startWorker(t, url)
	for _, i := range []int{0, 1, 0} { // neither waits for the other to end
		fits[i].advance()
	}
	for _, fit := range fits {
		fit.finish()
	}
}

func TestFaultCorruptChunk(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	var once sync.Once
	startWorker(t, startRelay(t, url, func(subject string, payload []byte) bool {
		if strings.HasPrefix(subject, "_INBOX.") && len(payload) > 0 {
			once.Do(func() { payload[len(payload)/2] ^= 1 })
		}
		return true
	}))
	startSwarmFit(t, t.TempDir(), "--nats", url).finish("corrupt")
}

func TestFaultWorkersOnDifferentKernels(t *testing.T) {
	url := startServer(t)
	for _, kernel := range hmm.Kernels() {
		t.Setenv("COALSWARM_KERNEL", kernel.Name)
		startWorker(t, url).waitForLog("kernel=" + kernel.Name)
	}
	t.Setenv("COALSWARM_KERNEL", "")
	startSwarmFit(t, t.TempDir(), "--nats", url).finish()
	workers := askStatus(t, "--nats", url).Workers
	if len(workers) != len(hmm.Kernels()) {
		t.Errorf("status lists %+v", workers)
	}
	for _, worker := range workers {
		if worker.Cells == 0 {
			t.Errorf("the worker on the kernel %s did nothing", worker.Kernel)
		}
	}
}

func TestFaultDataLargerThanTheCache(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	startWorker(t, url, "--cache-size", "100kB")
	startSwarmFit(t, t.TempDir(), "--nats", url).finish()
	if held := askStatus(t, "--nats", url).Workers[0]; held.ChunkBytes > 100_000 || held.Chunks == 0 {
		t.Errorf("the worker holds %d chunks in %d bytes", held.Chunks, held.ChunkBytes)
	}
}

func TestFaultTaskKillsEveryWorker(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	// A worker dies in place of giving any answer.
	var current atomic.Pointer[process]
	deadly := startRelay(t, url, func(subject string, payload []byte) bool {
		if result, err := wire.DecodeResult(payload); strings.HasSuffix(subject, ".result") && err == nil && result.Outcome == wire.Done {
			_ = current.Load().command.Process.Kill() // it may be dead already
			return false
		}
		return true
	})
	fit := startSwarmFit(t, t.TempDir(), "--nats", url)
	for supervising, deadline := true, time.Now().Add(patience); supervising && time.Now().Before(deadline); {
		current.Store(start(t, "worker", "--nats", deadly, "--threads", "1"))
		select {
		case <-current.Load().exited:
		case <-fit.exited:
			supervising = false
		}
		time.Sleep(500 * time.Millisecond)
	}
	fit.wait().expect(t, 1, "gave up on a task", "died with it")
	if _, err := os.Stat(filepath.Join(fit.out, "result.json")); err == nil {
		t.Error("a fit that failed left a result")
	}
}
