package likelihood

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// Grid is a way to cut time into the intervals that are the HMM's states.
type Grid string

// The grids.
const (
	// GridAuto follows the distribution of the pair's coalescence time.
	GridAuto Grid = "auto"
	// GridEpochs follows the epochs alone. It suits histories with many short ones.
	GridEpochs Grid = "epochs"
	// GridPaper reproduces IMCoalHMM.
	GridPaper Grid = "paper"
)

// Limits on the number of states.
const (
	MinStates = 2
	MaxStates = 256
)

// NumericsVersion changes whenever the same request may give other bits, or a worker could not read the request.
const NumericsVersion = 10

// SingleError is about the most by which single precision moves the log-likelihood of a history that fits the data,
// for each difference or masked run.
const SingleError = 3e-8

// Options choose the time grid and the arithmetic. The zero value is the default.
type Options struct {
	Grid Grid `json:"grid"`
	// States is the number of hidden states, or 0 for the grid's default. They are time
	// intervals, but for one each if the genome has outliers or identical stretches.
	States int `json:"states"`
	// Single computes in single precision where that is safe, which is faster, and good enough
	// for a search: see [SingleError]. A decoder ignores it.
	Single bool `json:"single,omitempty"`
}

// Validate reports an unknown grid or an impossible number of states.
func (o Options) Validate() error {
	if o.Grid != "" && o.Grid != GridAuto && o.Grid != GridEpochs && o.Grid != GridPaper {
		return fmt.Errorf("unknown grid %q; the grids are %s, %s and %s", o.Grid, GridAuto, GridEpochs, GridPaper)
	}
	if o.States != 0 && (o.States < MinStates || o.States > MaxStates) {
		return fmt.Errorf("the number of states must be from %d to %d, not %d", MinStates, MaxStates, o.States)
	}
	return nil
}

// Kernel names the code that runs the forward pass here: "avx512", "avx2", "neon"
// or "go". The environment variable COALSWARM_KERNEL picks one; if this processor
// cannot run that one, Kernel is empty and CheckKernel says why.
func Kernel() string {
	kernel, err := hmm.DefaultKernel()
	if err != nil {
		return ""
	}
	return kernel.Name
}

// CheckKernel reports a COALSWARM_KERNEL that this processor cannot run.
func CheckKernel() error {
	_, err := hmm.DefaultKernel()
	return err
}
