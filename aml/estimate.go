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
	l := &lockstep{problem: problem, runner: runner, thinned: plan.Thinned, recall: plan.Recall, observe: plan.Observe}
	runs, err := l.search(ctx, plan)
	if err == nil && plan.Thinned.isOn() && !thinnedIsEnough(runs) {
		plan.Thinned, l.thinned = Thinned{}, Thinned{}
		runs, err = l.search(ctx, plan)
	}
	if err != nil {
		return bestSoFar(ctx, problem, plan, runs, err)
	}

	modes := groupRuns(runs)
	// A share of the loci would give rare summaries the wrong distribution, so the check takes fewer data sets, but whole ones.
	const enoughForRanges = 200
	dataSets := max(plan.check/max(plan.Thinned.Factor, 1), plan.leastCheck, min(plan.check, enoughForRanges))
	whole := *l
	whole.thinned = Thinned{}
	judge := whole.newChain(plan.Seed, forCheck, dataSets)
	if err := whole.runPhase(ctx, "checking the fit", []*chain{judge}, func(c *chain) error { c.rank(modes); return nil }); err != nil {
		return bestSoFar(ctx, problem, plan, runs, err)
	}
	l.beforeBatch = nil
	plan.track(problem, modes[0].x)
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

// search makes the independent runs.
func (l *lockstep) search(ctx context.Context, plan plan) ([]*chain, error) {
	runs := make([]*chain, plan.Runs)
	for i := range runs {
		runs[i] = l.newChain(plan.Seed, forRun+uint64(i), plan.perRun)
	}
	for i, value := range plan.Start {
		runs[0].start = append(runs[0].start, l.problem.Parameters[i].ToUnit(value))
	}
	l.beforeBatch = func() { plan.track(l.problem, runs[0].x) }
	return runs, l.runPhase(ctx, "searching", runs, func(c *chain) error {
		if plan.Method != Auto {
			return c.climb(plan.Method, plan.Kernel)
		}
		c.score()
		return nil
	})
}

func (p plan) track(problem Problem, point []float64) {
	if p.Track != nil && point != nil {
		p.Track(problem.values(point))
	}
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
