package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// goTest runs go test, and shows its output.
func (s *workspace) goTest(args string) error {
	tests := exec.CommandContext(s.ctx, "go", strings.Fields("test "+args)...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

func checkThresholds(s *workspace) error {
	return s.goTest(fmt.Sprint("./fit -v -count 1 -timeout 1h -run EveryThreshold -args -thorough -first-seed ", s.firstSeed))
}

// checkFuzz runs every fuzz target in turn, on one core.
func checkFuzz(s *workspace) (failed error) {
	packages := script.Must(exec.CommandContext(s.ctx, "go", "list", s.packages).Output())
	for path := range strings.FieldsSeq(string(packages)) {
		listing := script.Must(exec.CommandContext(s.ctx, "go", "test", "-list", "^Fuzz", path).Output())
		for name := range strings.FieldsSeq(string(listing)) {
			if !strings.HasPrefix(name, "Fuzz") {
				continue
			}
			fmt.Println("==", path, name)
			err := s.goTest(fmt.Sprintf("%s -run ^$ -fuzz ^%s$ -fuzztime %s -fuzzminimizetime 20x -parallel 1", path, name, s.fuzzTime))
			failed = errors.Join(failed, target(err == nil, "%s of %s: %w", name, path, err))
		}
	}
	return failed
}
