package aml

import (
	"context"
	"slices"
)

// Estimate maximises the likelihood of the observed summaries. A search that
// does not converge is no error, nor is one that the context ends once it has
// an estimate: see [Result.Converged] and [Result.Interrupted].
func Estimate(ctx context.Context, runner Runner, problem Problem, options Options) (*Result, error) {
	plan, err := newPlan(problem, options)
	if err != nil {
		return nil, err
	}
	l := &lockstep{problem: problem, runner: runner, recall: plan.Recall, observe: plan.Observe}
	runs := make([]*chain, plan.Runs)
	for i := range runs {
		runs[i] = newChain(problem, plan.Seed, forRun+uint64(i), plan.perRun)
	}
	for i, value := range plan.Start {
		runs[0].start = append(runs[0].start, problem.Parameters[i].ToUnit(value))
	}
	track := func(point []float64) {
		if plan.Track != nil && point != nil {
			plan.Track(problem.values(point))
		}
	}
	l.beforeBatch = func() { track(runs[0].x) }
	err = l.runPhase(ctx, "searching", runs, func(c *chain) error {
		if plan.Method != Auto {
			return c.climb(plan.Method, plan.Kernel)
		}
		c.score()
		return nil
	})
	if err != nil {
		return bestSoFar(ctx, problem, plan, runs, err)
	}

	modes := groupRuns(runs)
	judge := newChain(problem, plan.Seed, forCheck, plan.check)
	if err := l.runPhase(ctx, "checking the fit", []*chain{judge}, func(c *chain) error { c.rank(modes); return nil }); err != nil {
		return bestSoFar(ctx, problem, plan, runs, err)
	}
	l.beforeBatch = nil
	track(modes[0].x)
	result := newResult(problem, plan, runs, modes)
	result.addCheck(problem, modes[0], judge.spent)

	if plan.Bootstrap > 0 {
		switch refits, err := l.bootstrap(ctx, plan, modes[0]); {
		case err == nil:
			result.addIntervals(problem, modes[0].x, refits)
		case ctx.Err() == nil:
			return nil, err
		default:
			result.interrupt("the search had ended, but the bootstrap had not, so there are no intervals")
		}
	}
	result.diagnose(problem, modes)
	return result, nil
}

// bestSoFar reports where most runs stood when the context ended. It returns
// the cause for any other failure, or if no run had got under way.
func bestSoFar(ctx context.Context, problem Problem, plan plan, runs []*chain, cause error) (*Result, error) {
	runs = slices.DeleteFunc(runs, func(c *chain) bool { return c.covariance == nil })
	if ctx.Err() == nil || len(runs) == 0 {
		return nil, cause
	}
	modes := groupRuns(runs)
	slices.SortStableFunc(modes, func(a, b *mode) int { return len(b.runs) - len(a.runs) })
	result := newResult(problem, plan, runs, modes)
	result.interrupt("the estimate is where most runs stood when the search was interrupted, and its fit is unchecked")
	return result, nil
}
