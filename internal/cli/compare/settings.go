package compare

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/internal/cli/config"
)

// The models that are compared unless others are named.
const (
	DefaultNull  = "isolation"
	DefaultModel = "iim"
)

const (
	// MaxSimulations limits --simulations.
	MaxSimulations = 100_000
	// leastSimulations can give a p-value of [Level].
	leastSimulations = 19
	// With these, a test that stops early has a p-value above 0.05.
	defaultSimulations, defaultStopAfter = 199, 10
)

// Settings are those that only compare has. Each is a flag and a key of the run file.
type Settings struct {
	Null    string             `json:"null"`
	NullFix config.Assignments `json:"null_fix,omitzero"`
	// Simulations is the most that are run, or 0 for the default.
	Simulations int `json:"simulations"`
	// StopAfter ends the test once so many simulated ratios have reached the
	// observed one. It is 0 for never, unless Simulations is 0 too.
	StopAfter int `json:"stop_after,omitempty"`
	// unasked means that the user left the number of simulations open.
	unasked bool
}

// AddFlags binds flags to s.
func (s *Settings) AddFlags(f *pflag.FlagSet) {
	f.Var(config.ModelValue(&s.Null), "null", "the simpler `MODEL`, which is tested (default: "+DefaultNull+")")
	f.Var(&s.NullFix, "null-fix", "parameters to hold constant in the null alone, as `name=value,...`")
	config.CountFlag(f, "simulations", fmt.Sprintf("simulate `N` data sets, for a p-value in steps of 1/(N+1) (default: up to %d, with --stop-after %d)",
		defaultSimulations, defaultStopAfter), &s.Simulations, MaxSimulations)
	config.CountFlag(f, "stop-after", "stop once `K` simulated ratios have reached the observed one", &s.StopAfter, MaxSimulations)
}
