// Command verify runs the statistical checks that are too slow for tests.
//
//	go run ./scripts/verify              lists them
//	go run ./scripts/verify NAME...      runs some, and fails if one misses its target
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// check prints its measurements, and returns an error if they miss the target.
type check struct {
	name, purpose string
	seeds         int
	run           func(*session) error
}

var checks = []check{
	{"clean-inputs", "no check of the input touches a clean simulation by scrm", 200, checkCleanInputs},
	{"lost-genotypes", "missing genotypes, even or in patches, leave the split within 3%", 10, checkLostGenotypes},
	{"multihetsep", "a masked genome gives the same estimates as VCF and as multihetsep", 10, checkMultihetsep},
}

// session is what a check works with.
type session struct {
	ctx context.Context
	// dir is for scratch files, and shared holds the public data.
	dir, shared string
	firstSeed   int
	seeds       int
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "verify:", err)
		os.Exit(1)
	}
}

func run() error {
	s := session{ctx: context.Background()}
	seeds := flag.Int("seeds", 0, "data sets for each case (default: the check's own number)")
	flag.IntVar(&s.firstSeed, "first-seed", 1, "seed of the first data set")
	flag.StringVar(&s.shared, "shared", "../shared", "folder of the public data")
	flag.Parse()
	if flag.NArg() == 0 {
		for _, c := range checks {
			fmt.Printf("%-16s %s\n", c.name, c.purpose)
		}
		return nil
	}
	dir, err := os.MkdirTemp("", "coalswarm-verify")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s.dir = dir
	if output, err := exec.Command("go", "build", "-o", s.path("coalswarm"), "./cmd/coalswarm").CombinedOutput(); err != nil {
		return fmt.Errorf("building the command, which needs the top folder of the repository: %w\n%s", err, output)
	}
	var missed []error
	for _, name := range flag.Args() {
		i := slices.IndexFunc(checks, func(c check) bool { return c.name == name })
		if i < 0 {
			return fmt.Errorf("there is no check %q; without arguments they are listed", name)
		}
		s.seeds = checks[i].seeds
		if *seeds > 0 {
			s.seeds = *seeds
		}
		fmt.Printf("== %s, with %d seeds\n", name, s.seeds)
		if err := checks[i].run(&s); err != nil {
			missed = append(missed, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(missed...)
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }
