package fit

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// GenomeOptions say what is assumed of the genome. The zero value allows for all that the data show.
type GenomeOptions struct {
	// Ideal takes every base to have the same rates, and every difference to be a mutation of its own.
	// [likelihood.GridPaper] implies it.
	Ideal bool
	// Stated holds the nuisances that are known, and so not fitted: those that are not 0.
	// Only the rates of calling errors may be stated of an ideal genome.
	Stated demography.Genome
}

// GenomeFit is what a fit allowed for besides the history.
type GenomeFit struct {
	// DeadTime and Window are those of the blocks' [align.Treatment]. Window is 0 if the classes were not needed.
	DeadTime int64 `json:"dead_time"`
	Window   int64 `json:"window,omitempty"`
	// Nuisances lists those that were fitted. [Result.History] holds them too, with those that were stated or assumed.
	Nuisances []NuisanceEstimate `json:"nuisances,omitempty"`
	// Gain is what fitting them added to the log-likelihood.
	Gain float64 `json:"log_likelihood_gain"`
	// Without holds, by name, the MLE of each estimate before they were fitted. It is nil if none was.
	Without map[string]float64 `json:"mle_without,omitempty"`
	// Allowances holds, by kind of parameter, the share by which each end of an interval
	// was moved out, for variation in the rates that the classes cannot resolve.
	Allowances map[demography.Kind]float64 `json:"allowances,omitempty"`
}

// NuisanceEstimate is the fitted value of one of [demography.Nuisances].
type NuisanceEstimate struct {
	Name    string  `json:"name"`
	Value   float64 `json:"estimate"`
	AtBound bool    `json:"at_bound,omitempty"`
}

// Treat returns the data as a likelihood with this genome reads them, to score or to decode.
func (o GenomeOptions) Treat(data *align.Dataset, genome demography.Genome) *align.Dataset {
	return data
}
