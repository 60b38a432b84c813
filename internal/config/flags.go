package config

import (
	"strings"

	"github.com/spf13/pflag"
)

// pathAnnotation marks the flags whose values, in a run file, are relative to that file.
const pathAnnotation = "path"

// Flags returns every flag, bound to r. A verb takes those it needs.
func (r *Run) Flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	path := func(value *string, name, usage string) {
		f.StringVar(value, name, "", usage)
		f.Lookup(name).Annotations = map[string][]string{pathAnnotation: nil}
	}
	f.StringVar(&r.Pair, "pair", "", "the haplotypes `A,B` to compare: record names, or column numbers from 0")
	f.Var(&r.BlockSize, "block-size", "restart the chain every `LENGTH` bases; 0 keeps each sequence whole")
	f.Uint64Var(&r.PhaseSeed, "phase-seed", r.PhaseSeed, "seed for choosing among ambiguous phasings")

	f.StringVar(&r.Model, "model", "", "the `MODEL`: isolation or iim (required)")
	f.Var(&r.Set, "set", "parameter values, as `name=value,...`; for fit, the start")
	f.Var(&r.Fix, "fix", "parameters to hold constant, as `name=value,...`")
	f.Var(&r.Bounds, "bounds", "search limits, as `name=low:high,...` (default: from the data)")
	f.Var((*keyword)(&r.Grid), "grid", "time `GRID`: auto, or paper for IMCoalHMM's")
	f.IntVar(&r.States, "states", 0, "number of time intervals, 2 to 256 (default: chosen for the grid)")
	path(&r.Points, "points", "a table `FILE` with a parameter in each column and a point in each row")

	f.Var((*keyword)(&r.Optimizer), "optimizer", "the `NAME` of an optimiser: "+strings.Join(OptimizerNames(), ", "))
	f.DurationVar(&r.TimeLimit, "time-limit", 0, "stop searching after this long, such as 90s or 2h")
	f.Uint64Var(&r.Seed, "seed", r.Seed, "seed of the search")
	f.BoolVar(&r.Correct, "correct", r.Correct, "correct the estimates by simulation (only false is supported)")
	f.Float64Var(&r.Mu, "mu", 0, "mutation rate per site per generation; adds generations, Ne and rates per generation")
	f.Float64Var(&r.GenerationTime, "generation-time", 0, "years per generation; adds years")

	f.IntVar(&r.Threads, "threads", 0, "threads to use (default: all processors)")
	f.StringVar(&r.NATS, "nats", "", "`URL` of a NATS server whose workers to use (default: work in this process)")
	f.StringVar(&r.Pool, "pool", "default", "`NAME` of the group of workers on that server")

	path(&r.Out, "out", "`DIR` for the results (default: a new folder here)")
	f.BoolVar(&r.JSON, "json", false, "print JSON instead of a table")
	f.BoolVar(&r.Quiet, "quiet", false, "log only warnings and errors")
	return f
}
