// Package amlrun assembles a run of approximate maximum likelihood from a
// user's settings and data, and holds its result.
package amlrun

import (
	"fmt"
	"math"
	"strconv"
	"strings"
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
	count := func(name, usage string, value *int, most int) {
		f.Func(name, usage, func(text string) error {
			number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil || number != math.Floor(number) || number < 1 || number > float64(most) {
				return fmt.Errorf("%.40q is not a whole number from 1 to %d", text, most)
			}
			*value = int(number)
			return nil
		})
	}
	f.StringVar(&s.Simulator, "simulator", "", "in place of --model, the `NAME` that --program gives your own simulator")
	f.DurationVar(&s.Timeout, "timeout", 2*time.Minute, "how long that simulator may take to answer; 0 is no limit")
	f.Var(&s.Observed, "observed", "summaries as `name=value,...`, in place of data files; a spectrum as sfs=12:5:3")
	f.StringSliceVar(&s.Summaries, "summaries", nil, "the `NAMES` of the summaries to use (default: those of --observed)")
	count("sfs-bins", "most classes `N` of intermediate frequency in a spectrum (default 20, or 4 on each axis of a joint one)", &s.Bins, summary.MaxBins)
	f.IntSliceVar(&s.Haplotypes, "haplotypes", nil, "haplotypes sampled from each population, as `N,N`")
	count("loci", "number `N` of unlinked loci behind --observed (default 1)", &s.Loci, observed.MaxLoci)
	f.StringVar(&s.Outgroup, "outgroup", "", "the VCF `SAMPLE` that shows ancestral alleles (default: INFO/AA)")
	word("method", "the `METHOD`: auto (default), kw or spsa", (*string)(&s.Method))
	word("kernel", "the `KERNEL` of kw and spsa: gaussian or heavy (default: heavy for over 5 summaries)", (*string)(&s.Kernel))
	count("simulations", "budget `N` of all the runs together, without the bootstrap (default: 10000 or more)", &s.Simulations, aml.MaxSimulations)
	count("runs", "number `N` of independent searches (default: up to 4, as the budget allows)", &s.Runs, aml.MaxRuns)
}

// place starts the message about a faulty assignment.
func place(flag string, item config.Assignment) string {
	if item.Source == "" {
		return "--" + flag
	}
	return item.Source + ": " + flag
}

// numbers reads an assignment's text as numbers parted by colons or spaces.
func numbers(item config.Assignment) (values []float64, err error) {
	for _, text := range strings.Fields(strings.ReplaceAll(item.Text, ":", " ")) {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !(math.Abs(value) <= aml.MaxMagnitude) {
			return nil, fmt.Errorf("%s needs a number such as 23 or 1e-3, not %.40q", item.Name, text)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s has no value", item.Name)
	}
	return values, nil
}

func oneNumber(item config.Assignment) (float64, error) {
	values, err := numbers(item)
	if err != nil {
		return 0, err
	}
	if len(values) > 1 {
		return 0, fmt.Errorf("%s needs one number, not %.40q", item.Name, item.Text)
	}
	return values[0], nil
}
