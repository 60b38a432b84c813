//go:build linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// composeProject is a copy of the repository, under a project name of its own.
type composeProject struct {
	dir, name string
	compose   []string
}

func (p composeProject) run(t *testing.T, args ...string) string {
	t.Helper()
	return tool(t, p.dir, slices.Concat(p.compose, []string{"--project-name", p.name}, args)...)
}

// list gives the project's objects of one kind, such as "container".
func (p composeProject) list(t *testing.T, kind string, filters ...string) []string {
	t.Helper()
	return strings.Fields(tool(t, "", append([]string{"docker", kind, "ls", "--quiet", "--filter=label=com.docker.compose.project=" + p.name}, filters...)...))
}

func TestCompose(t *testing.T) {
	if testing.Short() {
		t.Skip("builds images")
	}
	p := composeProject{t.TempDir(), "coalswarm-test-" + strings.ToLower(rand.Text()[:8]), composeCommand(t)}
	t.Parallel() // it mostly waits for Docker
	archive := filepath.Join(t.TempDir(), "project.tar")
	tool(t, testenv.Root(), "tar", "--create", "--exclude=./.git", "--exclude=./results", "--file", archive, ".")
	tool(t, p.dir, "tar", "--extract", "--file", archive)
	provideImages(t, p.dir)
	t.Cleanup(func() { p.run(t, "--profile", "own-data", "down", "--remove-orphans", "--rmi", "local") })

	if t.Run("example", p.testExample) {
		t.Run("listener on all addresses", p.testListener)
		p.run(t, "down")
		t.Run("own data, with faults", p.testScript)
	}
}

// sameTables leaves out result.json, which names the build and the input's path.
func sameTables(t *testing.T, folder, reference string) {
	t.Helper()
	for _, name := range []string{"estimates.tsv", "trace.tsv"} {
		if got, want := readFile(t, filepath.Join(folder, name)), readFile(t, filepath.Join(reference, name)); got != want {
			t.Errorf("%s differs from that of one worker:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

func (p composeProject) testExample(t *testing.T) {
	owner := os.Getuid()
	if owner == 0 {
		owner = 4321
		tool(t, "", "chown", "-R", fmt.Sprint(owner), p.dir)
	}
	p.run(t, "up", "--detach", "--scale", "worker=4")
	coordinator := p.list(t, "container", "--all", "--filter=label=com.docker.compose.service=coordinator")[0]
	if status := tool(t, "", "docker", "wait", coordinator); status != "0" {
		t.Fatalf("exit status %s\n%s", status, p.run(t, "logs"))
	}
	results := filepath.Join(p.dir, "results")
	sameTables(t, results, succeed(t, "fit", exampleRun, "--threads", "1").folder())
	if info, err := os.Stat(results); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Errorf("the results do not belong to user %d (%v)", owner, err)
	}

	running := p.list(t, "container")
	got := tool(t, "", append([]string{"docker", "inspect", "--format", "{{.Config.User}} {{len .HostConfig.PortBindings}}"}, running...)...)
	if want := strings.Repeat("65532:65532 0\n", 5); got+"\n" != want {
		t.Errorf("the users and published ports of the server and workers are\n%s\nwant\n%s", got, want)
	}
	bridge, err := net.InterfaceByName("br-" + p.list(t, "network")[0])
	if err != nil {
		return // the daemon runs in a namespace or machine of its own
	}
	addresses, _ := bridge.Addrs() // none is what we hope for
	for _, address := range addresses {
		if address.(*net.IPNet).IP.To4() != nil {
			t.Errorf("the host is on the cluster's network, as %s", address)
		}
	}
}

// testListener stays on the project's private network.
func (p composeProject) testListener(t *testing.T) {
	shared, fit := t.TempDir(), p.name+"-listener"
	container := func(name string, args ...string) {
		p.run(t, append([]string{"run", "--detach", "--no-deps", "--name", name, "--user", fmt.Sprint(os.Getuid()), "--workdir", "/shared",
			"--volume", shared + ":/shared", "--volume", filepath.Dir(exampleRun) + ":/configs:ro", "worker"}, args...)...)
		t.Cleanup(func() { tool(t, "", "docker", "rm", "--force", name) })
	}
	container(fit, "fit", "/configs/example.yaml", "--correct=false", "--replicas=4", "--listen", ":4222", "--local-worker=false", "--metrics", ":9100")
	container(p.name+"-joiner", "worker", "--join", "coalswarm.join", "--wait", "1m")
	status := tool(t, "", "timeout", fmt.Sprint(patience.Seconds()), "docker", "wait", fit)
	log, _ := exec.Command("docker", "logs", fit).CombinedOutput() // checked below
	outcome{stderr: string(log)}.expect(t, 0, "tls://", "https://")
	if status != "0" {
		t.Fatalf("exit status %s\n%s", status, log)
	}
	sameTables(t, filepath.Join(shared, "coalswarm-run"), succeed(t, "fit", exampleRun, "--correct=false", "--replicas=4").folder())
}

func (p composeProject) testScript(t *testing.T) {
	data := writeFile(t, "my genome.multihetsep.txt.gz", readFile(t, exampleData))
	runFile := writeFile(t, "run.yaml", swarmRun+fmt.Sprintf("data: %q\nstates: 32\n", filepath.Join("..", filepath.Base(filepath.Dir(data)), "my *.gz")))
	var log sharedBuffer
	script := exec.Command(filepath.Join(p.dir, "scripts", "compose-fit.sh"), "--workers", "4", runFile, "--out", "my results")
	script.Dir, script.Stdout, script.Stderr = t.TempDir(), &log, &log
	script.Env = append(os.Environ(), "COALSWARM_PROJECT="+p.name)
	alone := start(t, "fit", runFile, "--threads", "1")
	if err := script.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = script.Wait(); close(ended) }() // the status is checked below
	out := filepath.Join(script.Dir, "my results")
	checkpoint := filepath.Join(out, "checkpoint")
	waitForGrowth(t, checkpoint, 0, ended, log.String)
	workers := p.list(t, "container", "--filter=label=com.docker.compose.service=worker")
	waitForGrowth(t, checkpoint, 1000, ended, log.String)

	// All wait, so that the fit cannot end while Docker takes its time.
	tool(t, "", append([]string{"docker", "kill", "--signal", "STOP"}, workers...)...)
	tool(t, "", "docker", "kill", workers[0])
	tool(t, "", "docker", "network", "disconnect", p.list(t, "network")[0], workers[1])
	if _, err := os.Stat(checkpoint); err != nil {
		t.Errorf("the fit ended before the faults: %v", err)
	}
	tool(t, "", append([]string{"docker", "kill", "--signal", "CONT"}, workers[1:]...)...)
	<-ended

	outcome{stderr: log.String(), status: script.ProcessState.ExitCode()}.expect(t, 3, "did not converge")
	sameTables(t, out, alone.wait().expect(t, 3).folder())
	if left := append(p.list(t, "container", "--all"), p.list(t, "network")...); len(left) > 0 {
		t.Errorf("the script left %v", left)
	}
}
