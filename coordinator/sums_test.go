package coordinator_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

func TestWorkersSumsHaveTheBitsOfOneProcess(t *testing.T) {
	p, c, random := usual(), newCluster(t), rand.New(rand.NewPCG(1, 2))
	c.worker(worker.Options{Threads: 1})
	c.worker(worker.Options{Threads: 3})
	remote, local := p.on(c.pool(coordinator.Options{})), testenv.Must(likelihood.NewLocal(p.blocks, p.options, 1))
	apart := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{900, 1000}}}}
	values := likelihood.Queries(append([]demography.Demography{apart}, p.histories...))
	slopes := []likelihood.Query{{History: p.histories[0], Directions: []likelihood.Direction{{Toward: p.histories[1], Step: 1}}}}
	for _, count := range []int{0, 1, 3, 7, 7, len(p.blocks)} {
		groups := likelihood.Groups{Count: count}
		for i := 0; i < len(p.blocks) && count > 0; i++ {
			groups.Of = append(groups.Of, random.IntN(count))
		}
		for _, queries := range [][]likelihood.Query{values, slopes} {
			got, want := testenv.Must(likelihood.Sum(c.ctx, remote, queries, groups)), testenv.Must(likelihood.Sum(c.ctx, local, queries, groups))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("in %d groups the workers give %v, and one process %v", count, got, want)
			}
			if len(got) > 1 && (got[0].Feasible || got[1].All != p.want[0].Total()) {
				t.Errorf("in %d groups the sums are %v, but the first is infeasible and the second %v", count, got[:2], p.want[0].Total())
			}
		}
	}
	if _, err := remote.Sum(c.ctx, values, likelihood.Groups{Of: []int{0}, Count: 1}); err == nil {
		t.Error("groups of the wrong length were accepted")
	}
}
