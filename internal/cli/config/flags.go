package config

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/pflag"
)

// Flags returns every flag, bound to r. A verb takes those it needs with Select.
func (r *Run) Flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	r.Input.addFlags(f)
	r.ModelSettings.addFlags(f)
	r.GenomeSettings.addFlags(f)
	group(f, LikelihoodFlags, func() {
		f.Var((*keyword)(&r.Grid), "grid", "the time `GRID`: auto, epochs (an interval for each) or paper (IMCoalHMM's)")
		f.IntVar(&r.States, "states", 0, "use `N` time intervals, from 2 to 256 (default: chosen for the grid)")
		f.Float64Var(&r.SpectrumWeight, "spectrum-weight", 0, "the `WEIGHT` of the spectrum of phase-free data (default: measured; for loglik, guessed)")
	})
	group(f, SearchFlags, func() {
		f.Var((*keyword)(&r.Optimizer), "optimizer", "the `NAME` of an optimiser: "+strings.Join(OptimizerNames(), ", "))
		f.DurationVar(&r.TimeLimit, "time-limit", 0, "stop a `DURATION` such as 90s or 2h after the data are read, and save what is finished")
	})
	group(f, InferenceFlags, func() {
		f.BoolVar(&r.Correct, "correct", r.Correct, "correct the estimates for bias by simulation; --correct=false skips that")
		f.IntVar(&r.Replicas, "replicas", 0, "simulate `N` data sets for the correction; more add less noise (default: 4 to 200, by the size of the data)")
		f.IntVar(&r.Bootstrap, "bootstrap", 0, "take the intervals from `N` refits of resampled regions: 40 or more; try 200")
		f.StringSliceVar(&r.Profile, "profile", nil, "trace the profile likelihood of the parameters with these `NAMES`")
	})
	r.PosteriorSettings.addFlags(f)
	r.addUnitFlags(f)
	group(f, OutputFlags, func() {
		pathFlag(f, &r.Out, "out", "the `DIR` for the results (default: a new folder here)")
		f.BoolVar(&r.Overwrite, "overwrite", false, "replace an earlier run or output, but never an input")
		f.BoolVar(&r.JSON, "json", false, "print JSON instead of a table")
		f.BoolVar(&r.Quiet, "quiet", false, "log only warnings and errors")
	})
	group(f, GeneralFlags, func() {
		f.BoolVar(&r.PerSample, "per-sample", false, "fit each diploid by itself, and overlay their size histories; --pop chooses and colours them")
		pathFlag(f, &r.Points, "points", "a table `FILE` with a parameter in each column and a point in each row")
		f.BoolVar(&r.Resume, "resume", false, "continue the unfinished run in --out")
		f.Uint64Var(&r.Seed, "seed", r.Seed, "the `SEED` of the random numbers")
		f.IntVar(&r.Threads, "threads", 0, "use `N` threads (default: all processors)")
	})
	r.Cluster.addFlags(f)
	return f
}

func pathFlag(f *pflag.FlagSet, value *string, name, usage string) {
	f.Var((*Path)(value), name, usage)
}

// CountFlag defines a whole number from 1 to most, which may be written as 1e5.
// It checks as it is set, so that a fault in a run file has its line.
func CountFlag(f *pflag.FlagSet, name, usage string, value *int, most int) {
	f.Func(name, usage, func(text string) error {
		number, err := parseNumber(name, text)
		if err != nil || number != math.Floor(number) || number < 1 || number > float64(most) {
			return fmt.Errorf("%.40q is not a whole number from 1 to %d", text, most)
		}
		*value = int(number)
		return nil
	})
}
