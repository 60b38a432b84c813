package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// wellCalled asks the generator for every departure from the ideal genome but calling errors.
const wellCalled = "--realistic --false-hets 0 --missed-hets 0 "

// dataSuffix ends the name of the generator's data. Its true maps lie beside them.
const dataSuffix = ".multihetsep.txt"

// generate runs realistic_genomes.py, which is among the shared tools and needs numpy, and returns the path of its data.
func (s *workspace) generate(flags, history string, seed int) string {
	args := append(strings.Fields(flags), "--demography", history, "--seed", fmt.Sprint(seed))
	prefix := s.kept(strings.Join(args, " "), func(prefix string) {
		output, err := exec.CommandContext(s.ctx, filepath.Join(s.shared, "tools/realistic_genomes.py"), append(args, "--out", prefix)...).CombinedOutput()
		script.Require(target(err == nil, "realistic_genomes.py: %w\n%s", err, output))
	})
	return prefix + dataSuffix
}
