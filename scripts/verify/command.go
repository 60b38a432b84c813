package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
)

// estimate is one parameter of result.json.
type estimate struct{ Estimate, Low, High float64 }

// logError is the standard error of the estimate's logarithm.
func (e estimate) logError() float64 { return math.Log(e.High/e.Low) / (2 * 1.96) }

func (s *session) coalswarm(args ...string) ([]byte, error) {
	command := exec.CommandContext(s.ctx, s.path("coalswarm"), append(args, "--quiet")...)
	var log bytes.Buffer
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("coalswarm %s: %w\n%s", strings.Join(args, " "), err, &log)
	}
	return output, nil
}

// fit runs a default fit, and gives its estimates by name.
func (s *session) fit(args ...string) (map[string]estimate, error) {
	defer os.RemoveAll(s.path("run"))
	output, err := s.coalswarm(append([]string{"fit", "--json", "--out", s.path("run")}, args...)...)
	if err != nil {
		return nil, err
	}
	var result struct{ Parameters map[string]estimate }
	err = json.Unmarshal(output, &result)
	return result.Parameters, err
}
