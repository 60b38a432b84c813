package coordinator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// baseCost is a guess at the seconds that simulating and scoring one base take.
const baseCost = 3e-9

// Replicator simulates and scores replicas on a pool's workers, and gives the
// same bits as replica.Local. It is safe for concurrent use.
type Replicator struct {
	pool               *Pool
	parts              []*replica.Part
	grid               *grid
	places, directions int
}

var _ replica.Scorer = (*Replicator)(nil)

// Replicator binds the shape of a data set, and a query, to the pool. Workers
// fetch only the masks.
func (p *Pool) Replicator(layout *replica.Layout, query likelihood.Query, opts likelihood.Options) (*Replicator, error) {
	directions, invalid := likelihood.Directions(query)
	encodedQuery, queryErr := wire.EncodeQuery(query)
	options, optionsErr := json.Marshal(opts)
	settings, err := json.Marshal(wire.ReplicaSettings{Options: options, Query: encodedQuery})
	if err := errors.Join(invalid, opts.Validate(), queryErr, optionsErr, err); err != nil {
		return nil, err
	}
	r := &Replicator{pool: p, parts: layout.Parts(), places: len(layout.Bases), directions: directions}
	columns := make([]column, len(r.parts))
	var encoded []byte
	for i, part := range r.parts {
		if encoded = part.Append(encoded[:0]); len(encoded) > wire.MaxChunkBytes {
			return nil, fmt.Errorf("the masks of %d pairs are too large to send to a worker", len(layout.Blocks)/r.places)
		}
		columns[i] = column{
			chunk:  wire.Chunk{Hash: wire.HashOf(encoded), Size: len(encoded), Width: wire.LogLikelihoodWidth(part.Places(), directions)},
			weight: baseCost*float64(part.Bases()) + modelCost,
		}
	}
	r.grid = newGrid(wire.Replica, settings, columns)
	p.library.add(r)
	return r, nil
}

// Close lets go of the masks before the pool is closed.
func (r *Replicator) Close() { r.pool.library.remove(r) }

func (r *Replicator) appendChunk(dst []byte, hash wire.Hash) ([]byte, bool) {
	columns := r.grid.byHash[hash]
	if len(columns) == 0 {
		return dst, false
	}
	return r.parts[columns[0]].Append(dst), true
}

// Score implements [replica.Scorer]. With no workers it waits for one.
func (r *Replicator) Score(ctx context.Context, requests []replica.Request) ([]likelihood.Result, error) {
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
	if len(r.parts) == 0 {
		return results, nil
	}
	err := r.pool.runItems(ctx, r.grid, items, wire.MaxItems, func(item, column int, cell wire.Values) {
		part := r.parts[column]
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
