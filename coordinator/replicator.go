package coordinator

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// baseCost is a guess at the seconds that simulating and scoring one base take.
const baseCost = 3e-9

// Replicator simulates and scores replicas on a pool's workers, and gives the
// same bits as replica.Local. It is safe for concurrent use.
type Replicator struct {
	binding            binding[*replica.Part]
	places, directions int
}

var _ replica.Scorer = (*Replicator)(nil)

// Replicator binds the shape of a data set, and a query, to the pool. Workers
// fetch only the masks.
func (p *Pool) Replicator(layout *replica.Layout, query likelihood.Query, opts likelihood.Options) (*Replicator, error) {
	directions, invalid := likelihood.Directions(query)
	settings, err := task.ReplicaSettings(query, opts)
	if err := errors.Join(invalid, opts.Validate(), err); err != nil {
		return nil, err
	}
	cost := func(part *replica.Part, _ int) float64 { return baseCost*float64(part.Bases()) + modelCost }
	r := &Replicator{places: len(layout.Bases), directions: directions}
	r.binding = binding[*replica.Part]{kind: task.Replica, settings: settings, chunks: layout.Parts(), cost: cost}
	if err := r.binding.open(p); err != nil {
		return nil, err
	}
	return r, nil
}

// Close lets go of the masks before the pool is closed.
func (r *Replicator) Close() { r.binding.close() }

// Score implements [replica.Scorer]. With no workers it waits for one.
func (r *Replicator) Score(ctx context.Context, requests []replica.Request) ([]likelihood.Result, error) {
	if r.binding.closed.Load() {
		return nil, ErrClosed
	}
	results, items := make([]likelihood.Result, len(requests)), make([][]byte, len(requests))
	for i, request := range requests {
		err := request.Truth.Validate()
		if err == nil {
			items[i], err = json.Marshal(request)
		}
		if err != nil {
			return nil, err
		}
		results[i].Feasible = true
	}
	if len(r.binding.chunks) == 0 {
		return results, nil
	}
	err := r.binding.run(ctx, items, r.directions, wire.MaxItems, func(item, column int, cell wire.Values) {
		part := r.binding.chunks[column]
		storeCell(&results[item], cell, part.First(), part.First()+part.Places(), r.places, r.directions)
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(results, func(r likelihood.Result) bool { return !r.Feasible }) {
		return nil, replica.ErrInfeasible
	}
	return results, nil
}
