package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// NewEvaluator scores histories that are shaped like a given one, and have its genome, as a fit with these options
// would on their Grid. For phase-free data, the spectrum is a last block. Pass the evaluator to [Release] afterwards.
func NewEvaluator(data *align.Dataset, like demography.Demography, opts Options) (likelihood.Evaluator, error) {
	if err := opts.checkSpectrumWeight(); err != nil {
		return nil, err
	}
	opts = opts.withDefaults()
	data = opts.Genome.Treat(data, like.Genome)
	if err := opts.Genome.checkSubstitution(data); err != nil {
		return nil, &OptionError{"Genome", err}
	}
	pairs, err := opts.Backend.Evaluator(data.Blocks(), opts.Grid)
	if err != nil || !data.PhaseFree() {
		return pairs, err
	}
	term := opts.spectrumTerm(data, like)
	observed := sumOf(replica.NewLayout(data).Spectra(term.Projection))
	spectrum, err := opts.Backend.Spectrum(term, [][]float64{observed})
	if err != nil {
		Release(pairs)
		return nil, err
	}
	return bothTerms{pairs, spectrum}, nil
}

type bothTerms struct{ pairs, spectrum likelihood.Evaluator }

func (b bothTerms) Evaluate(ctx context.Context, histories []demography.Demography) ([]likelihood.Result, error) {
	return b.Differentiate(ctx, likelihood.Queries(histories))
}

func (b bothTerms) Differentiate(ctx context.Context, queries []likelihood.Query) ([]likelihood.Result, error) {
	results, err := b.pairs.Differentiate(ctx, queries)
	if err != nil {
		return nil, err
	}
	more, err := b.spectrum.Differentiate(ctx, queries)
	for i := 0; i < len(more) && err == nil; i++ {
		r := &results[i]
		r.PerBlock, r.Slopes = append(r.PerBlock, more[i].PerBlock...), append(r.Slopes, more[i].Slopes...)
		if !r.Feasible || !more[i].Feasible {
			*r = likelihood.Result{}
		}
	}
	return results, err
}

func (b bothTerms) Close() {
	Release(b.pairs)
	Release(b.spectrum)
}
