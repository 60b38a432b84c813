package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// checkModel compares the data with simulations at the estimates.
func (p *problem) checkModel(ctx context.Context, mle maximum, truth demography.Demography) (*modelcheck.Result, error) {
	const stream = -1 // the correction's rounds count from 0
	if p.opts.Uncorrected && !modelcheck.Cheap(p.data) {
		return &modelcheck.Result{Status: modelcheck.Skipped}, nil
	}
	p.announce(mle, StageCheck, 0, 1)
	return modelcheck.RunWith(ctx, p.opts.Backend.Simulator, p.data, truth, sim.Seed(p.opts.Seed, stream), p.opts.Threads)
}
