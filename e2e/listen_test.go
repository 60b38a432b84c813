package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/cluster/keys"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// loggedURL waits for a URL of some scheme in the log, and returns its HOST:PORT.
func (p *process) loggedURL(scheme string) string {
	p.t.Helper()
	p.waitForLog(scheme)
	return regexp.MustCompile(scheme + `([0-9.]+:[0-9]+)`).FindStringSubmatch(p.stderr.String())[1]
}

func askStatus(t *testing.T, args ...string) (status coordinator.PoolStatus) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, append([]string{"status", "--json"}, args...)...).stdout), &status); err != nil {
		t.Fatal(err)
	}
	return status
}

func TestListenAdmitsOnlyTheJoinFile(t *testing.T) {
	join := filepath.Join(t.TempDir(), "join")
	fit := startSwarmFit(t, t.TempDir(), "--listen", "127.0.0.1:0", "--join", join, "--local-worker=false")
	url := "nats://" + fit.loggedURL("tls://")
	var secrets struct{ Token, Certificate string }
	if err := json.Unmarshal([]byte(readFile(t, join)), &secrets); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{join, join + ".key"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}

	wrongToken := writeFile(t, "join", strings.Replace(readFile(t, join), secrets.Token, "wrong", 1))
	var logs string
	for _, refusal := range []struct {
		why  string
		args []string
	}{
		{"Authorization", []string{"--join", wrongToken}},
		{"cannot trust", []string{"--nats", url}},
		{"offers no TLS", []string{"--join", join, "--nats", startServer(t)}},
		{"not a join file", []string{"--join", join + ".key"}},
	} {
		logs += run(t, append([]string{"worker"}, refusal.args...)...).expect(t, 1, refusal.why).stderr
	}
	if status := askStatus(t, "--join", join); len(status.Workers) != 0 || len(status.Fits) != 1 {
		t.Errorf("status gives %+v", status)
	}

	worker := start(t, "worker", "--join", join)
	fit.finish()
	logs += worker.stderr.String() + fit.stderr.String() + fit.stdout.String()
	saved, _ := filepath.Glob(filepath.Join(fit.out, "*"))
	for _, path := range saved {
		content, _ := os.ReadFile(path) // some may be folders
		logs += string(content)
	}
	if strings.Contains(logs, secrets.Token) || strings.Contains(logs+readFile(t, join), "PRIVATE KEY") {
		t.Error("a secret got out")
	}
}

func TestListenOnLoopbackWorksAlone(t *testing.T) {
	startSwarmFit(t, t.TempDir(), "--listen", "localhost:0").finish("tls://127.0.0.1:", "coalswarm.join")
}

func TestListenOnLoopbackNeedsItsToken(t *testing.T) {
	fit := startSwarmFit(t, t.TempDir(), "--listen", "127.0.0.1:0", "--local-worker=false")
	url := "tls://" + fit.loggedURL("tls://")
	var invitation struct{ Certificate string }
	if err := json.Unmarshal([]byte(readFile(t, filepath.Join(fit.command.Dir, "coalswarm.join"))), &invitation); err != nil {
		t.Fatal(err)
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(invitation.Certificate))
	_, err := nats.Connect(url, nats.Secure(&tls.Config{RootCAs: trusted, ServerName: keys.ServerName}))
	testenv.WantError(t, err, "Authorization")
	startIn(t, fit.command.Dir, "worker") // it finds the join file
	fit.finish()
}

func TestWaitingForWorkersEndsOnCtrlC(t *testing.T) {
	fit := startSwarmFit(t, t.TempDir(), "--listen", "127.0.0.1:0", "--local-worker=false")
	fit.waitForLog("waiting for workers")
	fit.signal(os.Interrupt)
	fit.wait().expect(t, 1, "interrupted")
}

func TestWorkerStoppedWhileWaitingEndsWell(t *testing.T) {
	worker := start(t, "worker", "--join", "absent", "--wait", patience.String())
	worker.waitForLog("waiting for the join file")
	worker.signal(os.Interrupt)
	worker.wait().expect(t, 0)
}

func TestStatusAndMetrics(t *testing.T) {
	url := startServer(t)
	if text := succeed(t, "status", "--nats", url).stdout; text != "No workers.\n\nNo running fits.\n" {
		t.Errorf("an empty pool gives %q", text)
	}
	get := func(p *process, path string) string {
		response, err := http.Get("http://" + p.loggedURL("http://") + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body) // the content is checked
		return string(body)
	}
	require := func(text string, patterns ...string) {
		t.Helper()
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("nothing matches %s in\n%s", pattern, text)
			}
		}
	}
	fit := startSwarmFit(t, t.TempDir(), "--nats", url, "--metrics", "127.0.0.1:0")
	require(get(fit.process, "/metrics"), "\ncoalswarm_workers 0\n")
	require(succeed(t, "status", "--nats", url).stdout, `fit isolation +\d+s +0 +0`)
	worker := startWorker(t, url, "--metrics", "127.0.0.1:0")
	fit.advance()
	require(get(fit.process, "/metrics"), "\ncoalswarm_workers 1\n", "\ncoalswarm_evaluations_total [1-9]")
	fit.finish()
	require(succeed(t, "status", "--nats", url).stdout, `serving +1 +\w+ +[1-9]\d* \(`)
	require(get(worker, "/metrics"), "\ncoalswarm_worker_chunks [1-9]", "\ncoalswarm_worker_fetches_total [1-9]")
	require(get(worker, "/healthz"), "^ok\n$")
}

// The stand-in for srun runs its command once, on this machine.
func TestSlurmScript(t *testing.T) {
	srun := writeFile(t, "srun", "#!/bin/sh\nwhile [ \"${1#--}\" != \"$1\" ]; do shift; done\nexec \"$@\"\n")
	if err := os.Chmod(srun, 0o755); err != nil {
		t.Fatal(err)
	}
	script := filepath.Join(testenv.Root(), "scripts", "slurm-fit.sbatch")
	// Slurm reads no directive after the first command.
	if directives, _, _ := strings.Cut(readFile(t, script), "\nset "); !strings.Contains(directives, "\n#SBATCH --no-kill\n") {
		t.Error("the job would end when a node fails")
	}
	job := exec.CommandContext(t.Context(), script, exampleRun, "--correct=false", "--replicas=4", "--out", "results")
	job.Dir = t.TempDir()
	job.Env = append(os.Environ(), "SLURM_CPUS_PER_TASK=1", "COALSWARM_HOST=127.0.0.1",
		fmt.Sprintf("PATH=%s:%s:%s", filepath.Dir(srun), filepath.Dir(binary), os.Getenv("PATH")))
	if output, err := job.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if savedBits(t, filepath.Join(job.Dir, "results")) != savedBits(t, succeed(t, "fit", exampleRun, "--correct=false", "--replicas=4").folder()) {
		t.Error("the job's result differs from that of one process")
	}
	if left, _ := os.ReadDir(job.Dir); len(left) != 1 {
		t.Errorf("the job left %v", left)
	}
}
