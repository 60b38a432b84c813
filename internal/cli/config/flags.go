package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// groupAnnotation holds the group of a flag.
const groupAnnotation = "group"

// Groups of flags that several verbs take.
const (
	InputFlags     = "input flags"
	ModelFlags     = "model flags"
	UnitFlags      = "unit flags"
	GenomeFlags    = "genome flags"
	GridFlags      = "grid flags"
	SearchFlags    = "search flags"
	InferenceFlags = "inference flags"
	ClusterFlags   = "cluster flags"
)

// Flags returns every flag, bound to r. A verb takes those it needs with Select.
func (r *Run) Flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	r.Input.addFlags(f)
	r.ModelSettings.addFlags(f)
	r.GenomeSettings.addFlags(f)
	group(f, GridFlags, func() {
		f.Var((*keyword)(&r.Grid), "grid", "time `GRID`: auto, epochs for an interval in each epoch, or paper for IMCoalHMM's")
		f.IntVar(&r.States, "states", 0, "number of time intervals, 2 to 256 (default: chosen for the grid)")
	})
	pathFlag(f, &r.Points, "points", "a table `FILE` with a parameter in each column and a point in each row")
	group(f, SearchFlags, func() {
		f.Var((*keyword)(&r.Optimizer), "optimizer", "the `NAME` of an optimiser: "+strings.Join(OptimizerNames(), ", "))
		f.DurationVar(&r.TimeLimit, "time-limit", 0, "stop this long after the data are read, such as 90s or 2h, and save what is finished")
	})
	group(f, InferenceFlags, func() {
		f.BoolVar(&r.Correct, "correct", r.Correct, "correct the estimates for bias, by simulation")
		f.IntVar(&r.Replicas, "replicas", 0, "simulate `N` data sets for the correction; more add less noise (default: 4 to 200, by the size of the data)")
		f.IntVar(&r.Bootstrap, "bootstrap", 0, "take the intervals from `N` refits of resampled regions: 40 or more; try 200")
		f.StringSliceVar(&r.Profile, "profile", nil, "find the profile likelihood of each `NAME`")
	})
	f.Float64Var(&r.SpectrumWeight, "spectrum-weight", 0, "the `WEIGHT` of the site-frequency spectrum of phase-free data (default: measured; for loglik, guessed)")
	f.BoolVar(&r.PerSample, "per-sample", false, "fit each diploid by itself, and overlay their size histories; --pop chooses and colours them")
	f.Uint64Var(&r.Seed, "seed", r.Seed, "seed of the random numbers")
	r.addUnitFlags(f)
	r.Cluster.addFlags(f)
	pathFlag(f, &r.Out, "out", "`DIR` for the results (default: a new folder here)")
	f.BoolVar(&r.Resume, "resume", false, "continue the unfinished run in --out")
	f.BoolVar(&r.Overwrite, "overwrite", false, "replace an earlier run or output, but never an input")
	f.BoolVar(&r.JSON, "json", false, "print JSON instead of a table")
	f.BoolVar(&r.Quiet, "quiet", false, "log only warnings and errors")
	return f
}

// Select adds to a verb's flags those of all that have one of the names, or
// belong to a group that has.
func Select(verb, all *pflag.FlagSet, names ...string) {
	all.VisitAll(func(flag *pflag.Flag) {
		if slices.ContainsFunc(names, func(name string) bool {
			return name == flag.Name || slices.Contains(flag.Annotations[groupAnnotation], name)
		}) {
			verb.AddFlag(flag)
		}
	})
}

// group puts the flags that define adds into a group.
func group(f *pflag.FlagSet, name string, define func()) {
	earlier := map[string]bool{}
	f.VisitAll(func(flag *pflag.Flag) { earlier[flag.Name] = true })
	define()
	f.VisitAll(func(flag *pflag.Flag) {
		if !earlier[flag.Name] {
			annotate(flag, groupAnnotation, name)
		}
	})
}

func pathFlag(f *pflag.FlagSet, value *string, name, usage string) {
	f.Var((*Path)(value), name, usage)
}

func annotate(flag *pflag.Flag, key string, values ...string) {
	if flag.Annotations == nil {
		flag.Annotations = map[string][]string{}
	}
	flag.Annotations[key] = values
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
