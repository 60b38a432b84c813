package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/internal/modelcheck"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// checkModel compares the data with simulations at the estimates.
func (f *fitter) checkModel(ctx context.Context, r *Result) error {
	if !f.Settings.Correct && !modelcheck.Cheap(f.Data) {
		r.Check = &modelcheck.Result{Status: modelcheck.Skipped, Reason: "with --correct=false it runs only on data so large that it adds under a tenth to the time"}
		return nil
	}
	const stream = -1 // the correction's rounds count from 0
	f.announce("model check", 0, 1)
	check, err := modelcheck.Run(ctx, f.Data, r.Truth, sim.Seed(f.Settings.Seed, stream), f.Settings.Threads)
	if err != nil {
		return err
	}
	r.Check = check
	if !f.Settings.Correct && check.Status == modelcheck.Failed {
		r.note("The MLE's bias alone can fail the model check; repeat the fit without --correct=false to tell.")
	}
	return nil
}
