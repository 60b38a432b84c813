package fit

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// Backend makes what scores data and replicas. A fit calls Close on each that has such a method.
type Backend struct {
	Evaluator  func([]align.Block, likelihood.Options) (likelihood.Evaluator, error)
	Replicator func(*replica.Layout, likelihood.Query, likelihood.Options) (replica.Scorer, error)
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
	}
}

// Pool is what a fit needs of a *coordinator.Pool.
type Pool[E likelihood.Evaluator, S replica.Scorer] interface {
	Evaluator([]align.Block, likelihood.Options) (E, error)
	Replicator(*replica.Layout, likelihood.Query, likelihood.Options) (S, error)
}

// OnWorkers scores on the workers of a pool, which stays open after the fit.
func OnWorkers[E likelihood.Evaluator, S replica.Scorer](pool Pool[E, S]) Backend {
	return Backend{
		Evaluator: func(blocks []align.Block, grid likelihood.Options) (likelihood.Evaluator, error) {
			return pool.Evaluator(blocks, grid)
		},
		Replicator: func(layout *replica.Layout, query likelihood.Query, grid likelihood.Options) (replica.Scorer, error) {
			return pool.Replicator(layout, query, grid)
		},
	}
}

// Release closes what a Backend made, if it can be closed. A pool keeps the data until then.
func Release(scorer any) {
	if closer, ok := scorer.(interface{ Close() }); ok {
		closer.Close()
	}
}
