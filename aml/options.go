package aml

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Method is a way to search.
type Method string

// The methods.
const (
	// Auto is Fisher scoring by local regression. It has nothing to tune.
	Auto Method = "auto"
	// KieferWolfowitz climbs a kernel density estimate by finite differences.
	KieferWolfowitz Method = "kw"
	// SPSA does the same with one random difference for each step.
	SPSA Method = "spsa"
)

// Kernel is the shape of the density estimate.
type Kernel string

// The kernels.
const (
	Gaussian Kernel = "gaussian"
	// Heavy has exponential tails, which bound the slope but add bias.
	Heavy Kernel = "heavy"
)

// Limits on the options.
const (
	MaxSimulations = 100_000_000
	MaxRuns        = 64
	// MinBootstrap refits are needed to place a 2.5% quantile at all.
	MinBootstrap = numeric.LeastResamples
	MaxBootstrap = 10_000
)

const (
	defaultRuns = 4
	// With more summaries than this, neither local regression nor a Gaussian
	// kernel finds enough simulations near the observed point.
	fewSummaries = 5
)

// Options adjust [Estimate]. The zero value is usable, and gives no intervals.
type Options struct {
	// Method is [Auto] if empty.
	Method Method `json:"method,omitempty"`
	// Simulations is the budget of all the runs together, without the
	// bootstrap. 0 chooses one from the size of the problem.
	Simulations int `json:"simulations,omitempty"`
	// Runs is the number of independent searches; 0 means up to four, as the budget allows.
	Runs int `json:"runs,omitempty"`
	// Bootstrap is the number of data sets that are simulated and refitted for intervals.
	Bootstrap int `json:"bootstrap"`
	// Kernel, if empty, is [Gaussian] for up to five summaries and [Heavy] for more.
	Kernel Kernel `json:"kernel,omitempty"`
	Seed   uint64 `json:"seed"`
	// Thinned, if set, takes the place of the Runner for [Auto], except for the
	// bootstrap's data sets. If it leads to no clear maximum, the search starts again without it.
	Thinned Thinned `json:"-"`
	// Observe, if set, is called before each batch.
	Observe func(Progress) `json:"-"`
	// Recall, if set, lets a stopped search resume.
	Recall Recall `json:"-"`
	// Start, if set, holds a value for each parameter, from which the first run starts.
	Start []float64 `json:"-"`
	// Track, if set, is told where the first run stands before each batch, and then the estimate.
	Track func(values []float64) `json:"-"`
}

// Recall is a checkpoint. It returns the answer that it has recorded for a
// request, or else computes and records one. Requests come one at a time, in
// an order that depends only on the answers.
type Recall func(request []byte, compute func() ([]float64, error)) ([]float64, error)

// Progress says how many of the simulations planned for a phase are done.
type Progress struct {
	Phase         string
	Done, Planned int
}

// Validate reports every option that is wrong whatever the problem.
func (o Options) Validate() error {
	var problems []error
	require := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	require(o.Method == "" || o.Method == Auto || o.Method == KieferWolfowitz || o.Method == SPSA,
		"unknown method %q; the methods are auto, kw and spsa", o.Method)
	require(o.Kernel == "" || o.Kernel == Gaussian || o.Kernel == Heavy, "unknown kernel %q; the kernels are gaussian and heavy", o.Kernel)
	require(o.Simulations >= 0 && o.Simulations <= MaxSimulations, "simulations must be from 1 to %d, not %d", MaxSimulations, o.Simulations)
	require(o.Runs >= 0 && o.Runs <= MaxRuns, "runs must be from 1 to %d, not %d", MaxRuns, o.Runs)
	require(o.Bootstrap == 0 || o.Bootstrap >= MinBootstrap && o.Bootstrap <= MaxBootstrap,
		"bootstrap must be 0, or from %d to %d, not %d", MinBootstrap, MaxBootstrap, o.Bootstrap)
	return errors.Join(problems...)
}

// Check reports whether [Estimate] can start on a problem with these options.
func (o Options) Check(problem Problem) error {
	_, err := newPlan(problem, o)
	return err
}

// plan is the options with every choice made, and the budget shared out.
type plan struct {
	Options
	perRun, check, leastCheck, perRefit int
}

func newPlan(problem Problem, o Options) (plan, error) {
	if err := errors.Join(problem.Validate(), o.Validate()); err != nil {
		return plan{}, err
	}
	p, d := len(problem.Parameters), len(problem.Summaries)
	if o.Start != nil && len(o.Start) != p {
		return plan{}, fmt.Errorf("the start has %d values, but there are %d parameters", len(o.Start), p)
	}
	o.Method = cmp.Or(o.Method, Auto)
	if o.Thinned.isOn() && o.Thinned.Runner == nil {
		return plan{}, errors.New("thinning needs a Runner")
	}
	if o.Method != Auto || !o.Thinned.isOn() {
		o.Thinned = Thinned{}
	}
	if o.Kernel == "" {
		o.Kernel = Gaussian
		if d > fewSummaries {
			o.Kernel = Heavy
		}
	}
	round := smallestRound(p, d)
	least, ample := 20*round, max(2500, 60*round)
	if o.Method != Auto {
		least = leastGradientBudget(o.Method, p, d)
		ample = max(50_000, 10_000*p, 2*least)
	}
	o.Simulations = cmp.Or(o.Simulations, max(defaultRuns*ample, 1000*p))
	o.Runs = cmp.Or(o.Runs, min(max(o.Simulations/ample, 1), defaultRuns))

	// Each run may end at a mode of its own, and each mode is checked.
	leastCheck := o.Runs * (4*d + 20)
	check := max(min(o.Simulations/10, 2000*o.Runs), leastCheck)
	perRun := (o.Simulations - check) / o.Runs
	if perRun < least {
		needed := max(o.Runs*least+leastCheck, (o.Runs*least*10+8)/9)
		return plan{}, fmt.Errorf("%d simulations are too few: with %d parameters and %d summaries, %d run(s) of %s need %d",
			o.Simulations, p, d, o.Runs, o.Method, needed)
	}
	return plan{o, perRun, check, leastCheck, max(1000, 20*round)}, nil
}
