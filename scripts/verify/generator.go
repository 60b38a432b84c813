package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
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
	name := "generated"
	if s.genomes != "" {
		name = fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(args, " "))))
	}
	prefix := filepath.Join(cmp.Or(s.genomes, s.dir), name)
	if _, err := os.Stat(prefix + ".done"); err == nil && s.genomes != "" {
		return prefix + dataSuffix
	}
	output, err := exec.CommandContext(s.ctx, filepath.Join(s.shared, "tools/realistic_genomes.py"), append(args, "--out", prefix)...).CombinedOutput()
	script.Require(target(err == nil, "realistic_genomes.py: %w\n%s", err, output))
	script.Require(os.WriteFile(prefix+".done", nil, 0o666))
	return prefix + dataSuffix
}
