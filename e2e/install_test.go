package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestVersionAndCompletion(t *testing.T) {
	if o := succeed(t, "--version"); !regexp.MustCompile(`^coalswarm version \S+\n$`).MatchString(o.stdout) {
		t.Errorf("--version printed %q", o.stdout)
	}
	// The scripts ask the hidden verb __complete.
	for _, shell := range []string{"bash", "zsh", "fish"} {
		if o := succeed(t, "completion", shell); !strings.Contains(o.stdout, "__complete") {
			t.Errorf("completion %s printed %q", shell, o.stdout)
		}
	}
	if o := succeed(t, "__complete", "fit", "--generation"); !strings.HasPrefix(o.stdout, "--generation-time\t") {
		t.Errorf("--generation completes to %q", o.stdout)
	}
}

func TestEveryVerbHasExamples(t *testing.T) {
	verbs := regexp.MustCompile(`(?m)^([a-z]+)\t`).FindAllStringSubmatch(succeed(t, "__complete", "").stdout, -1)
	if len(verbs) < 4 {
		t.Fatalf("the verbs are %q", verbs)
	}
	for _, match := range verbs {
		if verb := match[1]; verb != "help" && verb != "completion" {
			if _, examples, _ := strings.Cut(succeed(t, verb, "--help").stdout, "Examples:"); !strings.Contains(examples, "coalswarm "+verb) {
				t.Errorf("the help of %s has no example", verb)
			}
		}
	}
}

// runOutside runs a program of testdata/outside as a module of its own, which can use no internal package.
func runOutside(t *testing.T, program string, args ...string) string {
	t.Helper()
	const module = "github.com/coalswarm/coalswarm"
	dir, root := t.TempDir(), testenv.Root()
	// With our requirements and sums, the build needs no network.
	requirements := strings.Replace(readFile(t, filepath.Join(root, "go.mod")), "module "+module, "module example.com/outside", 1)
	putFile(t, filepath.Join(dir, "go.mod"), fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, root))
	putFile(t, filepath.Join(dir, "go.sum"), readFile(t, filepath.Join(root, "go.sum")))
	putFile(t, filepath.Join(dir, "main.go"), readFile(t, filepath.Join("testdata", "outside", program, "main.go")))
	command := exec.CommandContext(t.Context(), "go", append([]string{"run", "."}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestOutsideModuleBringsItsOwnModelAndOptimiser(t *testing.T) {
	output := runOutside(t, "custom", exampleData)
	var split, theta float64
	if _, err := fmt.Sscanf(output, "split_time %g\ntheta %g\n", &split, &theta); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	want := succeed(t, uncorrected(exampleRun, "--genome", "ideal", "--fix", "recomb_rate=0.4")...).result(t).Parameters
	near(t, "split_time", split, want["split_time"].MLE, 0.005)
	near(t, "theta", theta, 2/want["coal_rate"].MLE, 0.005)
}

// The library works in one process, and the command on a worker.
func TestOutsideModuleGetsTheCommandsEstimates(t *testing.T) {
	model := filepath.Join(testenv.Root(), "configs", "models", "isolation.yaml")
	fitted := succeed(t, "fit", exampleData, "--model", model, "--json").result(t).Parameters
	want := "model check passed\n"
	for _, name := range isolationEstimates {
		e := fitted[name]
		want += fmt.Sprintln(name, e.Estimate, e.Low, e.High)
	}
	if got := runOutside(t, "estimate", model, exampleData); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
