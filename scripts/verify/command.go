package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// cost is what the last command took.
type cost struct{ seconds, megabytes float64 }

func (s *workspace) coalswarm(args ...string) ([]byte, error) {
	command := exec.CommandContext(s.ctx, s.binary, append(args, "--quiet")...)
	var log bytes.Buffer
	command.Stderr = &log
	output, err := command.Output()
	if state := command.ProcessState; state != nil {
		s.cost = cost{(state.UserTime() + state.SystemTime()).Seconds(), script.PeakMegabytes(state)}
	}
	if err != nil {
		return output, fmt.Errorf("coalswarm %s: %w\n%s", strings.Join(args, " "), err, &log)
	}
	return output, nil
}

// result is that of fit, compare or aml.
type result struct {
	script.Result
	// doubted is exit status 3.
	doubted bool
	cost    cost
	// draws holds those of the posterior, by parameter.
	draws map[string][]float64
}

// result runs a verb whose flags, but for those that name files, are given as text.
func (s *workspace) result(line string, files ...string) (r result) {
	defer os.RemoveAll(s.path("run"))
	output, err := s.coalswarm(slices.Concat(strings.Fields(line), files, []string{"--json", "--out", s.path("run")})...)
	exit, _ := errors.AsType[*exec.ExitError](err)
	r.cost, r.draws = s.cost, readDraws(s.path("run/posterior.tsv"))
	r.doubted = exit != nil && exit.ExitCode() == script.NotConverged
	if !r.doubted {
		script.Require(err)
	}
	script.Require(json.Unmarshal(output, &r))
	return r
}

// sound is result for a run that must not end with status 3.
func (s *workspace) sound(line string, files ...string) result {
	r := s.result(line, files...)
	script.Require(target(!r.doubted, "coalswarm %s ended with status 3", line))
	return r
}

// simulate writes packed data with coalswarm's own simulator, and returns their path.
func (s *workspace) simulate(name, flags string, like ...string) string {
	path := s.path(name + ".csw")
	script.Must(s.coalswarm(slices.Concat([]string{"simulate", "--overwrite", "-o", path}, strings.Fields(flags), like)...))
	return path
}

// readDraws gives the columns of a posterior.tsv, or none if there is no such file.
func readDraws(path string) map[string][]float64 {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	script.Require(err)
	rows, columns := strings.Split(strings.TrimSpace(string(text)), "\n"), map[string][]float64{}
	names := strings.Split(rows[0], "\t")
	for _, row := range rows[1:] {
		for i, cell := range strings.Split(row, "\t") {
			columns[names[i]] = append(columns[names[i]], script.Must(strconv.ParseFloat(cell, 64)))
		}
	}
	return columns
}

// onWorkers is result with all the scoring done by two other processes.
func (s *workspace) onWorkers(line, data string) result {
	join := s.path("join")
	defer os.Remove(join)
	for range 2 {
		worker := exec.Command(s.binary, "worker", "--join", join, "--wait", "1m", "--threads", "1")
		script.Require(worker.Start())
		defer func() { _, _ = worker.Process.Kill(), worker.Wait() }() // it may have left already
	}
	return s.result(line+" --listen 127.0.0.1:0 --local-worker=false", "--join", join, data)
}
