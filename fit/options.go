package fit

import (
	"cmp"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// Options adjust a fit. The zero value fits every parameter, corrects it and gives it an interval, in this process.
type Options struct {
	// Parameters gives starts, fixed values and bounds, by name. A parameter
	// that is left out is free, with a start and bounds that follow from the data.
	Parameters []Parameter
	// Genome says what is assumed of the rates and the calls along the genome.
	Genome GenomeOptions
	// SpectrumWeight multiplies the log-likelihood of the spectrum of phase-free data. With 0, a fit measures
	// the best weight, while [Refit] and [NewEvaluator] take one that follows from the number of diploids.
	SpectrumWeight float64
	// Grid is the HMM's time grid. It is checked and refined unless its States are given. Each stage chooses its own precision.
	Grid likelihood.Options
	// Search adjusts the default search. Without a Tolerance, it takes that and any
	// missing MaxIterations from [auto.DefaultSettings].
	Search auto.Settings
	// Optimizer, if set, runs in place of the default search.
	Optimizer *Optimizer
	// Seed decides all that is random.
	Seed uint64

	// Uncorrected leaves the estimates at the MLE.
	Uncorrected bool
	// Replicas is the number of data sets to simulate, or 0 for one that suits the size of the data.
	Replicas int
	// Bootstrap, unless 0, takes the intervals from so many refits of resampled regions. It is at least 40.
	Bootstrap int
	// Profile names the free parameters whose profile likelihoods are wanted.
	Profile []string
	// Posterior is the number of draws that are wanted from the posterior, under the priors of Parameters. They change no estimate.
	Posterior int

	// Backend does the scoring. Its zero value is this process.
	Backend Backend
	// Threads limits those used in this process; 0 means all processors.
	Threads int
	// CheckSize, if set, may refuse the work before it starts, and again before the classes come in or the grid is refined.
	CheckSize func(Size) error
	// Observe, if set, is told of each round of the work.
	Observe func(Round)
	// Remember, if set, wraps every objective. Equal fits ask for equal batches
	// in the same order, so it can replay the scores of a fit that was stopped.
	Remember func(search.Objective) search.Objective
}

// Parameter says what is known of a parameter before the fit. A loaded model comes with a list of them.
type Parameter = modelfile.Parameter

// Optimizer is one strategy that searches all the data.
type Optimizer struct {
	// Name labels its rounds.
	Name string
	// MaxIterations is 0 for no limit.
	MaxIterations int
	// NeedsStart is set for one that climbs from a point. Any other gets a nil start unless Options gives one.
	NeedsStart bool
	// New makes the strategy, which works in the unit cube of the free parameters.
	New func(dimensions int, start []float64, seed uint64) (search.Strategy, error)
}

// Size is what the cost of a fit depends on.
type Size struct {
	Data           *align.Dataset
	FreeParameters int
	// States is the size of the grid, and FinestStates that of the one it is checked against.
	States, FinestStates int
	// Classes is true once the data are found to need classes of rates.
	Classes bool
}

func (o Options) withDefaults() Options {
	o.Genome.Ideal = o.isIdeal()
	o.Grid.Single = false
	if o.Search.Tolerance == 0 {
		usual := auto.DefaultSettings()
		o.Search.Tolerance = usual.Tolerance
		o.Search.MaxIterations = cmp.Or(o.Search.MaxIterations, usual.MaxIterations)
	}
	o.Backend = o.Backend.orInProcess(o.Threads)
	if o.CheckSize == nil {
		o.CheckSize = func(Size) error { return nil }
	}
	if o.Observe == nil {
		o.Observe = func(Round) {}
	}
	if o.Remember == nil {
		o.Remember = func(objective search.Objective) search.Objective { return objective }
	}
	return o
}

// OptionError is an option that cannot be met.
type OptionError struct {
	// Option is the name of a field of Options.
	Option string
	Err    error
}

func (e *OptionError) Error() string { return e.Option + ": " + e.Err.Error() }

func (e *OptionError) Unwrap() error { return e.Err }
