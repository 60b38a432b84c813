package fit

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// Calibrate finds the history whose simulations in some genome fit as the data do. It is [Run] as far as the
// correction, and has no result if a stage fails. Choose is given the MLE as it would be simulated,
// and returns that genome, which [Result.Truth] then has. The fitted nuisances stay at their MLE.
func Calibrate(
	ctx context.Context, data *align.Dataset, model *demography.Model, opts Options,
	choose func(mle demography.Demography) (demography.Genome, error),
) (*Result, error) {
	var genome demography.Genome
	replicator := opts.withDefaults().Backend.Replicator
	opts.Backend.Replicator = func(l *replica.Layout, q likelihood.Query, grid likelihood.Options) (replica.Scorer, error) {
		scorer, err := replicator(l, q, grid)
		return scorerInGenome{scorer, genome}, err
	}
	first, err := newProblem(data, model, opts)
	if err != nil {
		return nil, err
	}
	defer first.close()
	if err := first.validate(); err != nil {
		return nil, err
	}
	if first, err = first.weighed(ctx); err != nil {
		return nil, err
	}
	mle, err := first.search(ctx)
	if err != nil {
		return nil, err
	}
	p, mle, err := first.fitNuisances(ctx, mle)
	if err != nil {
		return nil, err
	}
	defer p.close()
	peak, err := p.measureCurvature(ctx, mle, nil)
	if err != nil {
		return nil, err
	}
	grid, err := p.refineGrid(ctx, peak)
	if err != nil {
		return nil, err
	}
	peak = grid.peak
	if genome, err = choose(peak.mle.space.truth(peak.mle.point())); err != nil {
		return nil, err
	}
	for k, nuisance := range peak.shape.Nuisance {
		peak.shape.Held[k] = peak.shape.Held[k] || nuisance
	}
	correction, err := p.correct(ctx, peak)
	if err != nil {
		return nil, err
	}
	r := p.newResult(peak.mle).withGrid(grid).withCorrection(correction)
	r.Truth.Genome = genome
	return r.withoutUnused(), nil
}

// scorerInGenome simulates every history in one genome.
type scorerInGenome struct {
	replica.Scorer
	genome demography.Genome
}

func (s scorerInGenome) Score(ctx context.Context, requests []replica.Request) ([]likelihood.Result, error) {
	requests = slices.Clone(requests)
	for i := range requests {
		requests[i].Truth.Genome = s.genome
	}
	return s.Scorer.Score(ctx, requests)
}

func (s scorerInGenome) Close() { Release(s.Scorer) }
