package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/internal/modelcheck"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// checkModel compares the data with simulations at the estimates.
func (f *fitter) checkModel(ctx context.Context, r *Result) (err error) {
	if !f.Settings.Correct {
		r.Check = &modelcheck.Result{Status: modelcheck.Skipped, Reason: "with --correct=false, the MLE's own bias would fail a true model"}
		return nil
	}
	const stream = -1 // the correction's rounds count from 0
	f.announce("model check", 0, 1)
	r.Check, err = modelcheck.Run(ctx, f.Data, r.History, sim.Seed(f.Settings.Seed, stream), f.Settings.Threads)
	return err
}
