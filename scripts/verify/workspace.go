package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// workspace is what a check works with.
type workspace struct {
	ctx context.Context
	// dir is for scratch files, and shared holds the public data.
	dir, shared string
	// genomes, if set, keeps the simulated genomes of the slowest checks.
	genomes   string
	firstSeed int
	// seeds is the number for each case, or 0 if each has its own, of which it then takes seedShare.
	seeds     int
	seedShare float64
	binary    string
	// These replace the defaults of the checks that use them.
	models, masks string
	megabases     int
	// packages is a pattern of those to fuzz, and fuzzTime the time for each target.
	packages string
	fuzzTime time.Duration

	cost cost
}

func (s *workspace) path(name string) string { return filepath.Join(s.dir, name) }

// write saves a scratch file, and returns its path.
func (s *workspace) write(name string, text []byte) string {
	script.Require(os.WriteFile(s.path(name), text, 0o666))
	return s.path(name)
}

// kept returns the prefix of the files that simulate writes, which it skips if -genomes holds them under the same key.
func (s *workspace) kept(key string, simulate func(prefix string)) string {
	if s.genomes == "" {
		simulate(s.path("generated"))
		return s.path("generated")
	}
	prefix := filepath.Join(s.genomes, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(key))))
	if _, err := os.Stat(prefix + ".done"); err != nil {
		simulate(prefix)
		script.Require(os.WriteFile(prefix+".done", nil, 0o666))
	}
	return prefix
}

// seedsOr lists the seeds of a case that usually has so many.
func (s *workspace) seedsOr(usual int) (seeds []int) {
	for i := range cmp.Or(s.seeds, s.shareOf(usual)) {
		seeds = append(seeds, s.firstSeed+i)
	}
	return seeds
}

// shareOf scales a usual number of seeds, but keeps the two that a standard error needs.
func (s *workspace) shareOf(usual int) int {
	return max(int(math.Ceil(s.seedShare*float64(usual))), min(usual, 2))
}

// wants reports whether -models leaves a case in.
func (s *workspace) wants(name string) bool {
	return s.models == "" || slices.Contains(strings.Split(s.models, ","), name)
}

func (s *workspace) save(name string, text func(io.Writer)) {
	script.Require(stream(script.Must(os.Create(s.path(name))), text))
}

func stream(to io.WriteCloser, text func(io.Writer)) error {
	buffered := bufio.NewWriterSize(to, 1<<16)
	text(buffered)
	return errors.Join(buffered.Flush(), to.Close())
}

// numbered writes a format with each number from 1 to count.
func numbered(count int, format string) func(io.Writer) {
	return func(w io.Writer) {
		for i := range count {
			fmt.Fprintf(w, format, i+1)
		}
	}
}
