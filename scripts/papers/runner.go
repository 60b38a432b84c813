package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// runner runs coalswarm, and keeps what it found in a folder.
type runner struct {
	binary, folder string
	// flags go to every fit.
	flags []string
	cpu   time.Duration
}

// result is the part of result.json that fit and aml share.
type result struct {
	LogLikelihood float64 `json:"log_likelihood"`
	Converged     bool
	Evaluations   int
	Parameters    map[string]struct{ MLE, Estimate, Low, High float64 }
}

// parameter is a name and a value.
type parameter struct {
	name  string
	value float64
}

// assignments writes parameters as --set and --bounds take them.
func assignments(parameters []parameter, value func(float64) string) string {
	var parts []string
	for _, p := range parameters {
		parts = append(parts, p.name+"="+value(p.value))
	}
	return strings.Join(parts, ",")
}

func plain(value float64) string { return fmt.Sprint(value) }

func newRunner(folder string, flags []string) (*runner, error) {
	r := &runner{binary: os.Getenv("COALSWARM"), folder: folder, flags: flags}
	if r.binary == "" {
		r.binary = r.path("coalswarm")
		if output, err := exec.Command("go", "build", "-o", r.binary, "./cmd/coalswarm").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building coalswarm, which needs the root of a clone as the working folder: %w\n%s", err, output)
		}
	}
	return r, os.MkdirAll(folder, 0o777)
}

func (r *runner) path(name string) string { return filepath.Join(r.folder, name) }

// run returns standard output. A search that did not converge is a finding, not a failure.
func (r *runner) run(args ...string) ([]byte, error) {
	const notConverged = 3
	command := exec.Command(r.binary, append(args, "--quiet")...)
	output, err := command.Output()
	if state := command.ProcessState; state != nil {
		r.cpu += state.UserTime() + state.SystemTime()
	}
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		if exit.ExitCode() == notConverged {
			return output, nil
		}
		err = fmt.Errorf("%s: %w\n%s", command, err, exit.Stderr)
	}
	return output, err
}

// estimate runs fit or aml into the folder of the given name, unless an earlier run finished that.
func (r *runner) estimate(name string, args ...string) (found result, err error) {
	// Not the run's own result.json, which an interrupted search writes too.
	saved := r.path(name + ".json")
	text, err := os.ReadFile(saved)
	if errors.Is(err, fs.ErrNotExist) {
		before := r.cpu
		text, err = r.run(slices.Concat(args, r.flags, []string{"--json", "--resume", "--out", r.path(name)})...)
		if err == nil {
			fmt.Fprintf(os.Stderr, "%s: %.1f s\n", name, (r.cpu - before).Seconds())
			err = renameio.WriteFile(saved, text, 0o666)
		}
	}
	if err == nil {
		err = json.Unmarshal(text, &found)
	}
	return found, err
}
