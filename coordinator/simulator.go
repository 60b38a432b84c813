package coordinator

import (
	"context"
	"encoding/json"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/replica"
)

// Simulate is [replica.Layout.Simulate] on the pool's workers, and gives the same data. With no workers it waits for one.
func (p *Pool) Simulate(ctx context.Context, layout *replica.Layout, r replica.Request) (*align.Dataset, error) {
	if err := r.Truth.Validate(); err != nil {
		return nil, err
	}
	request, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return layout.Gather(ctx, p.Room(), func(part *replica.Part) ([]byte, error) {
		return p.produce(ctx, task.ReplicaData, task.ReplicaDataInput(request, part), baseCost*float64(part.Bases()))
	})
}
