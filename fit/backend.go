package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/sfs"
)

// Backend makes what scores data and replicas. A fit calls Close on each that has such a method.
type Backend struct {
	Evaluator  func([]align.Block, likelihood.Options) (likelihood.Evaluator, error)
	Replicator func(*replica.Layout, likelihood.Query, likelihood.Options) (replica.Scorer, error)
	// Spectrum scores the observed spectra of phase-free data.
	Spectrum func(sfs.Term, [][]float64) (likelihood.Evaluator, error)
	// Simulator makes whole replicas, as for the model check.
	Simulator replica.Simulator
}

// InProcess scores on so many threads, or on all processors if that is 0.
func InProcess(threads int) Backend {
	return Backend{
		Evaluator: func(blocks []align.Block, grid likelihood.Options) (likelihood.Evaluator, error) {
			return likelihood.NewLocal(blocks, grid, threads)
		},
		Replicator: func(layout *replica.Layout, query likelihood.Query, grid likelihood.Options) (replica.Scorer, error) {
			return replica.NewLocal(layout, query, grid, threads)
		},
		Spectrum: func(term sfs.Term, observed [][]float64) (likelihood.Evaluator, error) {
			return sfs.Evaluator{Term: term, Observed: observed, Threads: threads}, nil
		},
		Simulator: replica.SimulateHere,
	}
}

// orInProcess fills in what a backend lacks.
func (b Backend) orInProcess(threads int) Backend {
	local := InProcess(threads)
	if b.Evaluator == nil {
		b.Evaluator = local.Evaluator
	}
	if b.Replicator == nil {
		b.Replicator = local.Replicator
	}
	if b.Spectrum == nil {
		b.Spectrum = local.Spectrum
	}
	if b.Simulator == nil {
		b.Simulator = local.Simulator
	}
	return b
}

// Pool is what a fit needs of a *coordinator.Pool.
type Pool[E likelihood.Evaluator, S replica.Scorer] interface {
	Evaluator([]align.Block, likelihood.Options) (E, error)
	Replicator(*replica.Layout, likelihood.Query, likelihood.Options) (S, error)
}

// fullPool is a Pool that does all of a fit's heavy work, as a *coordinator.Pool does. For any other, the rest runs in this process.
type fullPool interface {
	Spectrum(sfs.Term, [][]float64) (likelihood.Evaluator, error)
	Simulate(context.Context, *replica.Layout, replica.Request) (*align.Dataset, error)
}

// OnWorkers scores on the workers of a pool, which stays open after the fit.
func OnWorkers[E likelihood.Evaluator, S replica.Scorer](pool Pool[E, S]) Backend {
	backend := Backend{
		Evaluator: func(blocks []align.Block, grid likelihood.Options) (likelihood.Evaluator, error) {
			return pool.Evaluator(blocks, grid)
		},
		Replicator: func(layout *replica.Layout, query likelihood.Query, grid likelihood.Options) (replica.Scorer, error) {
			return pool.Replicator(layout, query, grid)
		},
	}
	if full, ok := pool.(fullPool); ok {
		backend.Spectrum = full.Spectrum
		backend.Simulator = func(ctx context.Context, layout *replica.Layout, r replica.Request, _ int) (*align.Dataset, error) {
			return full.Simulate(ctx, layout, r)
		}
	}
	return backend
}

// Release closes what a Backend made, if it can be closed. A pool keeps the data until then.
func Release(scorer any) {
	if closer, ok := scorer.(interface{ Close() }); ok {
		closer.Close()
	}
}
