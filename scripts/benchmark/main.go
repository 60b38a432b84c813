// Command benchmark times coalswarm's verbs, a cluster and the Go packages, and
// measures them against their targets. Run it from the root of the repository:
//
//	go run ./scripts/benchmark -scale 0.1 -run 'genome|target' -yardstick ./yardstick
//
// docs/performance.md describes the inputs and the columns.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// bench is one run of the command.
type bench struct {
	ctx                    context.Context
	dir, binary            string
	apes, yardstickBinary  string
	shared, baselineBinary string
	scale                  float64
	threads, repeat        int
}

// row is a line of the output, and the way to measure it.
type row struct {
	name    string
	measure func() string
}

// errSkipped marks a row that cannot be measured here.
var errSkipped = errors.New("skipped")

func main() {
	run := runRows
	if len(os.Args) > 1 && os.Args[1] == apiVerb {
		run = runAPI
	}
	script.Main("benchmark", run)
}

func runRows() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := &bench{ctx: ctx}
	pattern := flag.String("run", "", "measure only the rows that match this regular `expression`")
	list := flag.Bool("list", false, "name the rows and stop")
	flag.Float64Var(&b.scale, "scale", 1, "multiply the size of each simulated input by this `factor`")
	flag.IntVar(&b.threads, "threads", 1, "threads for each command; a worker always has one")
	flag.IntVar(&b.repeat, "repeat", 5, "take the least of this many timings for the targets of one evaluation")
	flag.StringVar(&b.dir, "dir", "", "keep the inputs in this `folder`, and reuse those that are there")
	flag.StringVar(&b.binary, "binary", "", "time this `program` (default: build ./cmd/coalswarm)")
	flag.StringVar(&b.apes, "apes", "../shared/data/fasta/example_data.fa", "IMCoalHMM's example alignment, as a FASTA `file`")
	flag.StringVar(&b.shared, "shared", "../shared", "the `folder` with the real genomes under data/")
	flag.StringVar(&b.baselineBinary, "baseline", "", "an earlier build of coalswarm, the `program` that whole jobs are timed beside")
	flag.StringVar(&b.yardstickBinary, "yardstick", "", "the `program` that times the bare arithmetic")
	flag.Parse()
	filter := script.Must(regexp.Compile(*pattern))
	if !(b.scale > 0) || b.threads < 1 || b.repeat < 1 || flag.NArg() > 0 {
		return errors.New("-scale, -threads and -repeat must be above 0, and there are no arguments")
	}
	var rows []row
	for _, r := range slices.Concat(b.targets(), b.cases(), b.jobRows()) {
		if filter.MatchString(r.name) {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return fmt.Errorf("no row matches %q; -list names them", *pattern)
	}
	if *list {
		for _, r := range rows {
			fmt.Println(r.name)
		}
		return nil
	}
	if b.dir == "" {
		b.dir = script.Must(os.MkdirTemp("", "coalswarm-benchmark"))
		defer os.RemoveAll(b.dir)
	}
	b.dir = filepath.Join(b.dir, fmt.Sprint("scale-", b.scale))
	script.Require(os.MkdirAll(b.dir, 0o777))
	b.binary = script.Binary(b.binary, b.path("coalswarm"))
	return b.print(rows)
}

// print goes on past a row that fails, since a whole run takes long.
func (b *bench) print(rows []row) (failures error) {
	for _, r := range rows {
		var text string
		err := script.Attempt(func() error {
			text = r.measure()
			return nil
		})
		switch {
		case b.ctx.Err() != nil:
			return b.ctx.Err()
		case errors.Is(err, errSkipped):
			text = err.Error()
		case err != nil:
			text, failures = "failed", errors.Join(failures, fmt.Errorf("%s: %w", r.name, err))
		}
		fmt.Printf("%-44s %s\n", r.name, text)
	}
	return failures
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }
