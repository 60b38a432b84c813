package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/cli/compare"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/report"
)

func compareCommand() *cobra.Command {
	var own compare.Settings
	command := verbWith(&cobra.Command{
		Use:   "compare DATA... | compare RUN.yaml",
		Short: "Test one model against another: was there gene flow?",
		Long: `Test a null model against a larger one that holds it as a special case. By default
that is isolation against iim, which adds gene flow after the split. If some pairs lie
within a population, both get smooth sizes, so that a change of size is not taken
for gene flow; --free-sizes=false holds the sizes constant. For three populations and
--outgroup it is three-populations against introgression, beside Patterson's D.

The statistic is the likelihood ratio. To calibrate it, compare fits the null,
simulates data sets like yours from it, and fits both models to each. If k of N
simulated ratios reach the observed one, the p-value is (1+k)/(1+N).

Where the data show uneven rates, the likelihood allows for them and the null is
simulated with as much variation in the mutation rate. A ratio that such variation
could explain is then not taken for gene flow. --genome ideal allows for none.

A small p-value rejects the null. It does not prove gene flow: rate variation that
cannot be measured and selection can do the same, and with a lone pair so can a
change in the ancestor's size.

--set, --fix, --bounds and --free apply to each model that has the parameter.
The result is printed, and saved in --out as report.html and result.json. To
continue a test that was stopped or killed, repeat it with --resume and --out.`,
		Example: `  coalswarm compare --pop Yoruba=0,1 --pop French=4,5 --mu 1.25e-8 --generation-time 29 chr*.multihetsep.txt.gz
  coalswarm compare --null isolation --model iim --pair human,chimp apes.fa
  coalswarm compare --simulations 999 --fix recomb_rate=0.4 --out flow pair.csw
  coalswarm compare --null iim --null-fix isolation_period=0 --model iim pair.csw`,
		Annotations: map[string]string{takesRanges: ""},
	}, own.AddFlags, func(ctx context.Context, v *invocation) error { return runCompare(ctx, v, own) },
		config.DataFlags, config.ModelFlags, config.UnitFlags, config.GenomeFlags, config.LikelihoodFlags, config.OutputFlags,
		config.ClusterFlags, "time-limit", "replicas", "resume", "seed")
	config.Regroup(command.Flags(), config.MainFlags, "null", "simulations", "pop", "pair", "include", "model", "mu", "generation-time", "out")
	for name, usage := range map[string]string{
		"model":      "the larger `MODEL`, which holds the null; any that fit takes (default: " + compare.DefaultModel + ")",
		"set":        "starts for the searches, as `name=value,...`",
		"time-limit": "stop after this `DURATION`, such as 90s or 2h",
		"replicas":   "simulate `N` data sets to correct the null's fit (default: 4 to 200, by the size of the data)",
		"free-sizes": "give both models smooth sizes (default: for the default models, if no size is held and some pairs lie within a population)",
	} {
		command.Flag(name).Usage = usage
	}
	return command
}

func runCompare(ctx context.Context, v *invocation, own compare.Settings) error {
	v.settleFittedGenome()
	test, err := compare.New(*v.Run, own)
	if err != nil {
		return err
	}
	return runLifecycle(ctx, v, func() (*runPlan[compare.Result], error) {
		data, _, err := v.loadPlausible(ctx, test.Populations()...)
		if err != nil {
			return nil, err
		}
		settled, err := test.For(data)
		if err == nil && numbersOtherwise(settled.Populations(), data) {
			data, _, err = v.loadPlausible(ctx, settled.Populations()...)
		}
		if err != nil {
			return nil, err
		}
		plan, err := v.planCompare(settled, data)
		// The first release never freed the sizes.
		if err == nil && settled.Shared.FreeSizes != test.Shared.FreeSizes {
			plan.earlier, err = v.planCompare(test, data)
		}
		return plan, err
	})
}

func (v *invocation) planCompare(test *compare.Test, data *align.Dataset) (*runPlan[compare.Result], error) {
	identity, err := test.Identity()
	if err != nil {
		return nil, err
	}
	job := compare.Job{Test: test, Data: data}
	memory := newReplicaMemory(data)
	v.CacheSize = cmp.Or(v.CacheSize, config.Bytes(memory.cache(parallel.Threads(v.Threads))))
	return &runPlan[compare.Result]{
		label: "compare " + test.Null + " " + test.Shared.Model, settings: identity, data: data, retrace: job.Retrace,
		work: func(ctx context.Context, s runServices) (*compare.Result, error) {
			return v.compare(ctx, job, memory, s)
		},
		timeLimit: v.TimeLimit,
		files:     (*compare.Result).Files,
		draw:      report.OfCompare,
		print:     func(r *compare.Result) error { return v.printResult(r) },
		whole:     (*compare.Result).Whole,
		shortfall: compareShortfall,
	}, nil
}

func (v *invocation) compare(ctx context.Context, job compare.Job, memory replicaMemory, s runServices) (*compare.Result, error) {
	host := v.host()
	host.Limit.Used += int64(memory) // at least one simulated data set is held beside the real one
	job.Backend = fit.OnWorkers(s.workers.Pool)
	job.Journal = s.journal
	job.CheckSize = host.Check
	job.Concurrency = func() int {
		return min(memory.concurrency(max(s.workers.Stats().Threads, 1)), memory.within(host.Limit.Spare()))
	}
	job.ObserveFit = v.observe
	job.Observe = func(r *compare.Result) {
		most, _ := r.Plan()
		v.progress("simulations", r.Simulations, most, "done", r.Simulations, "at_most", most, "reached", r.Reached)
	}
	v.progress("search", 0, 0)
	result, err := job.Run(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, resumable{errors.New("the time limit came before the first simulation")}
	}
	return result, err
}

func compareShortfall(r *compare.Result) error {
	switch {
	case r.CutShort():
		return resumable{fmt.Errorf("the test is unfinished (%s)", r.Stop)}
	case !r.Converged:
		return errors.New("a search did not converge")
	}
	return nil
}

// replicaMemory is about the bytes that one simulated data set takes while it is fitted.
type replicaMemory int64

func newReplicaMemory(data *align.Dataset) replicaMemory {
	const base, perGap = 4 << 20, 28
	bytes := replicaMemory(base)
	for _, block := range data.Blocks() {
		bytes += perGap * replicaMemory(block.GapCount())
	}
	return bytes
}

// concurrency is how many to hold at once. Large ones can each keep many threads busy.
func (m replicaMemory) concurrency(threads int) int {
	const budget = 1 << 30
	return min(threads, max(int(budget/m), 2))
}

// cache is what the worker in this process may keep. It would otherwise keep every data set.
func (m replicaMemory) cache(threads int) int64 {
	return int64(m) * int64(m.concurrency(threads)+1) / 2
}

// within is how many to hold in some spare bytes, of which half are left to their fits.
func (m replicaMemory) within(spare int64) int { return 1 + int(max(spare/2/int64(m), 0)) }
