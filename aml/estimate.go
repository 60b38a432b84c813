package aml

import "context"

// Estimate maximises the likelihood of the observed summaries. A search that
// does not converge is no error: see [Result.Converged].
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
	err = l.runPhase(ctx, "searching", runs, func(c *chain) error {
		if plan.Method != Auto {
			return c.climb(plan.Method, plan.Kernel)
		}
		c.score()
		return nil
	})
	if err != nil {
		return nil, err
	}

	modes := groupRuns(runs)
	judge := newChain(problem, plan.Seed, forCheck, plan.check)
	if err := l.runPhase(ctx, "checking the fit", []*chain{judge}, func(c *chain) error { c.rank(modes); return nil }); err != nil {
		return nil, err
	}
	result := newResult(problem, plan, runs, modes)
	for _, c := range append(runs, judge) {
		result.Simulations += c.spent
	}

	if plan.Bootstrap > 0 {
		refits, err := l.bootstrap(ctx, plan, modes[0])
		if err != nil {
			return nil, err
		}
		result.addIntervals(problem, modes[0].x, refits)
	}
	result.diagnose(problem, modes)
	return result, nil
}
