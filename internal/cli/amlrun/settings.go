// Package amlrun assembles a run of approximate maximum likelihood from a
// user's settings and data, and holds its result.
package amlrun

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/sim/observed"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// Settings are those that only aml has. Each is a flag and a key of the run file.
type Settings struct {
	aml.Options
	Simulator string        `json:"simulator,omitempty"`
	Timeout   time.Duration `json:"-"`

	Observed   config.Assignments `json:"observed,omitzero"`
	Summaries  []string           `json:"summaries,omitempty"`
	Bins       int                `json:"sfs_bins,omitempty"`
	Haplotypes []int              `json:"haplotypes,omitempty"`
	Loci       int                `json:"loci,omitempty"`
	Outgroup   string             `json:"outgroup,omitempty"`
}

// AddFlags binds flags to s, and gives it the defaults.
func (s *Settings) AddFlags(f *pflag.FlagSet) {
	// These check as they are set, so that a fault in a run file has its line.
	word := func(name, usage string, value *string) {
		f.Func(name, usage, func(text string) error { *value = yamlfile.Key(text); return s.Validate() })
	}
	f.StringVar(&s.Simulator, "simulator", "", "in place of --model, the `NAME` that --program gives your own simulator")
	f.DurationVar(&s.Timeout, "timeout", 2*time.Minute, "how long that simulator may take to answer; 0 is no limit")
	f.Var(&s.Observed, "observed", "summaries as `name=value,...`, in place of data files; a spectrum as sfs=12:5:3")
	f.StringSliceVar(&s.Summaries, "summaries", nil, "the `NAMES` of the summaries to use (default: those of --observed)")
	config.CountFlag(f, "sfs-bins", "most classes `N` of intermediate frequency in a spectrum (default 20, or 4 on each axis of a joint one)", &s.Bins, summary.MaxBins)
	f.IntSliceVar(&s.Haplotypes, "haplotypes", nil, "haplotypes sampled from each population, as `N,N`")
	config.CountFlag(f, "loci", "number `N` of unlinked loci behind --observed (default 1)", &s.Loci, observed.MaxLoci)
	f.StringVar(&s.Outgroup, "outgroup", "", "the VCF `SAMPLE` that shows ancestral alleles (default: INFO/AA)")
	word("method", "the `METHOD`: auto (default), kw or spsa", (*string)(&s.Method))
	word("kernel", "the `KERNEL` of kw and spsa: gaussian or heavy (default: heavy for over 5 summaries)", (*string)(&s.Kernel))
	config.CountFlag(f, "simulations", "budget `N` of all the runs together, without the bootstrap (default: 10000 or more)", &s.Simulations, aml.MaxSimulations)
	config.CountFlag(f, "runs", "number `N` of independent searches (default: up to 4, as the budget allows)", &s.Runs, aml.MaxRuns)
}
