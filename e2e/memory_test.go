package e2e

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestAFitThatCannotFitInMemoryIsRefused(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces ulimit -v")
	}
	within3GB := func(args ...string) (string, int) {
		script := []string{"-c", `ulimit -v 3000000 && exec "$@"`, "sh", binary}
		command := exec.Command("sh", append(script, args...)...)
		command.Dir = t.TempDir()
		// Each thread of the C library, where that is linked, reserves addresses too.
		command.Env = append(command.Environ(), "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
		output, _ := command.CombinedOutput() // the status tells
		return string(output), command.ProcessState.ExitCode()
	}
	output, status := within3GB("fit", exampleData, "--model", "size-history:200", "--states", "256", "--threads", "1")
	if status != 1 || !strings.Contains(output, "the limit of ulimit -v is 3.1 GB") || !strings.Contains(output, "--states") {
		t.Errorf("a large fit ends with status %d:\n%s", status, output)
	}
	if output, status := within3GB("fit", exampleRun, "--replicas", "4", "--threads", "1"); status != 0 {
		t.Errorf("a small fit ends with status %d:\n%s", status, output)
	}
}
