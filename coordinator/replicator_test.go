package coordinator_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/worker"
)

func TestSlopesAndReplicasHaveTheBitsOfOneProcess(t *testing.T) {
	histories, options := randomHistories(2, 3), likelihood.Options{States: 8}
	data := testdataset.Spec{History: histories[0], Pairs: [][2]int{{0, 0}, {0, 1}}, Blocks: 600, Sites: 10_000, Masked: true}.Simulate(t)
	query := likelihood.Query{History: histories[0], Directions: []likelihood.Direction{{Toward: histories[1], Step: 1}, {Toward: histories[2], Step: -1}}}
	c := newCluster(t)
	c.worker(worker.Options{Threads: 1})
	c.worker(worker.Options{Threads: 2})
	pool := c.pool(coordinator.Options{})

	queries := []likelihood.Query{query}
	want := testenv.Must(testenv.Must(likelihood.NewLocal(data.Blocks(), options, 1)).Differentiate(c.ctx, queries))
	if got := testenv.Must(testenv.Must(pool.Evaluator(data.Blocks(), options)).Differentiate(c.ctx, queries)); !reflect.DeepEqual(got, want) {
		t.Error("the workers' slopes differ from those of one process")
	}

	layout, requests := replica.NewLayout(data), []replica.Request{{Truth: histories[1], Seed: 1}, {Truth: histories[2], Seed: 1 << 63}}
	want = testenv.Must(testenv.Must(replica.NewLocal(layout, query, options, 1)).Score(c.ctx, requests))
	if got := testenv.Must(testenv.Must(pool.Replicator(layout, query, options)).Score(c.ctx, requests)); !reflect.DeepEqual(got, want) {
		t.Error("the workers' replicas differ from those of one process")
	}

	closed := testenv.Must(pool.Replicator(layout, query, options))
	closed.Close()
	if _, err := closed.Score(c.ctx, requests); !errors.Is(err, coordinator.ErrClosed) {
		t.Errorf("a closed Replicator gives %v", err)
	}
}
