package coordinator

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

// cellCost is a guess at the seconds that one cell of an expected spectrum takes.
const cellCost = 10e-6

// spectrumEvaluator is an [sfs.Evaluator] on a pool's workers.
type spectrumEvaluator struct {
	binding binding[task.Spectra]
	offsets []int // of each chunk's first spectrum, and then the number of spectra
}

// Spectrum binds observed spectra to the pool, and gives the same bits as an [sfs.Evaluator].
// The evaluator has a method Close, like [Evaluator.Close].
func (p *Pool) Spectrum(term sfs.Term, observed [][]float64) (likelihood.Evaluator, error) {
	cost := func(_ task.Spectra, directions int) float64 { return cellCost * float64(term.Cells()*(1+directions)) }
	e := &spectrumEvaluator{offsets: []int{0}}
	e.binding = binding[task.Spectra]{kind: task.Spectrum, settings: []byte("{}"), cost: cost}
	for some := range slices.Chunk(observed, task.MostSpectra) {
		e.binding.chunks = append(e.binding.chunks, task.Spectra{Term: term, Observed: some})
		e.offsets = append(e.offsets, e.offsets[len(e.offsets)-1]+len(some))
	}
	if err := e.binding.open(p); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *spectrumEvaluator) Close() { e.binding.close() }

func (e *spectrumEvaluator) Evaluate(ctx context.Context, histories []demography.Demography) ([]likelihood.Result, error) {
	return e.Differentiate(ctx, likelihood.Queries(histories))
}

func (e *spectrumEvaluator) Differentiate(ctx context.Context, queries []likelihood.Query) ([]likelihood.Result, error) {
	return e.binding.differentiate(ctx, queries, e.offsets, func(likelihood.Query) int { return wire.MaxItems })
}
