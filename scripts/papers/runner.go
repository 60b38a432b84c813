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

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// runner runs coalswarm, and keeps what it found in a folder.
type runner struct {
	binary, folder string
	// flags go to every fit.
	flags []string
	cpu   time.Duration
}

// result is that of fit or aml.
type result script.Result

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

func (r *runner) path(name string) string { return filepath.Join(r.folder, name) }

// run returns standard output. A search that did not converge is a finding, not a failure.
func (r *runner) run(args ...string) []byte {
	command := exec.Command(r.binary, append(args, "--quiet")...)
	output, err := command.Output()
	if state := command.ProcessState; state != nil {
		r.cpu += state.UserTime() + state.SystemTime()
	}
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		if exit.ExitCode() == script.NotConverged {
			return output
		}
		err = fmt.Errorf("%s: %w\n%s", command, err, exit.Stderr)
	}
	script.Require(err)
	return output
}

// estimate runs fit or aml into the folder of the given name, unless an earlier run finished that.
func (r *runner) estimate(name string, args ...string) (found result) {
	// Not the run's own result.json, which an interrupted search writes too.
	saved := r.path(name + ".json")
	text, err := os.ReadFile(saved)
	if errors.Is(err, fs.ErrNotExist) {
		before := r.cpu
		text = r.run(slices.Concat(args, r.flags, []string{"--json", "--resume", "--out", r.path(name)})...)
		fmt.Fprintf(os.Stderr, "%s: %.1f s\n", name, (r.cpu - before).Seconds())
		err = renameio.WriteFile(saved, text, 0o666)
	}
	script.Require(err)
	script.Require(json.Unmarshal(text, &found))
	return found
}
