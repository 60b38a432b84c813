package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

func (s *session) coalswarm(args ...string) ([]byte, error) {
	command := exec.CommandContext(s.ctx, s.binary, append(args, "--quiet")...)
	var log bytes.Buffer
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		return output, fmt.Errorf("coalswarm %s: %w\n%s", strings.Join(args, " "), err, &log)
	}
	return output, nil
}

// result holds what the checks read from the result of fit, compare or aml.
type result struct {
	Parameters    map[string]script.Estimate
	Free          []string `json:"free_parameters"`
	LogLikelihood float64  `json:"log_likelihood"`
	Converged     bool
	Check         struct{ Status string } `json:"model_check"`
	Rejected      bool
	Ratio         float64 `json:"likelihood_ratio"`
	P             float64 `json:"p_value"`
	// doubted is exit status 3.
	doubted bool
}

// result runs a verb whose flags, but for those that name files, are given as text.
func (s *session) result(line string, files ...string) (r result) {
	defer os.RemoveAll(s.path("run"))
	output, err := s.coalswarm(slices.Concat(strings.Fields(line), files, []string{"--json", "--out", s.path("run")})...)
	exit, _ := errors.AsType[*exec.ExitError](err)
	r.doubted = exit != nil && exit.ExitCode() == script.NotConverged
	if !r.doubted {
		script.Require(err)
	}
	script.Require(json.Unmarshal(output, &r))
	return r
}

// sound is result for a run that must not end with status 3.
func (s *session) sound(line string, files ...string) result {
	r := s.result(line, files...)
	script.Require(target(!r.doubted, "coalswarm %s ended with status 3", line))
	return r
}

// simulate writes packed data with coalswarm's own simulator, and returns their path.
func (s *session) simulate(name, flags string, like ...string) string {
	path := s.path(name + ".csw")
	script.Must(s.coalswarm(slices.Concat([]string{"simulate", "--overwrite", "-o", path}, strings.Fields(flags), like)...))
	return path
}
