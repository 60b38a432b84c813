package coordinator_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// cluster is a real NATS server with coordinators and workers, all in this process.
type cluster struct {
	tb     testing.TB
	ctx    context.Context
	server *bus.Server
}

func newCluster(tb testing.TB) *cluster {
	return clusterOn(tb, testenv.Must(bus.Listen("127.0.0.1:0", nil)))
}

func clusterOn(tb testing.TB, server *bus.Server) *cluster {
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	c := &cluster{tb: tb, ctx: ctx, server: server}
	tb.Cleanup(func() { cancel(); c.server.Close() })
	return c
}

func (c *cluster) connect() (nc *nats.Conn) {
	if address := c.server.Address(); address != "" {
		nc = testenv.Must(bus.Connect(c.ctx, address, bus.Options{}))
	} else {
		nc = testenv.Must(c.server.Connect())
	}
	c.tb.Cleanup(nc.Close)
	return nc
}

func (c *cluster) pool(opts coordinator.Options) *coordinator.Pool {
	pool := testenv.Must(coordinator.New(c.ctx, c.connect(), opts))
	c.tb.Cleanup(pool.Close)
	return pool
}

type testWorker struct {
	worker.Counters
	nc *nats.Conn
	// drain stops the worker and returns what Serve did.
	drain func() error
}

func (c *cluster) worker(opts worker.Options) *testWorker {
	w := &testWorker{nc: c.connect()}
	opts.Counters = &w.Counters
	ctx, cancel := context.WithCancel(c.ctx)
	served := make(chan error, 1)
	go func() { served <- worker.Serve(ctx, w.nc, opts) }()
	w.drain = sync.OnceValue(func() error { cancel(); return <-served })
	c.tb.Cleanup(func() { _ = w.drain() })
	return w
}

var subjects = testenv.Must(wire.NewSubjects(""))

// pretendWorker announces a worker whose tasks go to handle, and returns a way to do so again.
func (c *cluster) pretendWorker(handle func(nc *nats.Conn, task wire.Task)) (beat func()) {
	nc, id := testenv.Must(c.server.Connect()), wire.NewID()
	c.tb.Cleanup(nc.Close)
	testenv.Must(nc.Subscribe(subjects.Task(id), func(msg *nats.Msg) { handle(nc, testenv.Must(wire.DecodeTask(msg.Data))) }))
	heartbeat := testenv.Must(json.Marshal(wire.Heartbeat{Worker: id, Phase: wire.Serving, Slots: 1, Numerics: testenv.Must(task.OwnNumerics())}))
	beat = func() { _ = nc.Publish(subjects.Heartbeat(), heartbeat) }
	beat()
	return beat
}

func (c *cluster) waitFor(what string, condition func() bool) {
	c.tb.Helper()
	for !condition() {
		if c.ctx.Err() != nil {
			c.tb.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func (c *cluster) waitForWorkers(pool *coordinator.Pool, count int) {
	c.tb.Helper()
	c.waitFor("the workers", func() bool { return pool.Stats().Workers == count })
}

// problem is data and histories, with the answer from one process.
type problem struct {
	blocks    []align.Block
	options   likelihood.Options
	histories []demography.Demography
	want      []likelihood.Result
}

func newProblem(blocks []align.Block, options likelihood.Options, histories []demography.Demography) problem {
	local := testenv.Must(likelihood.NewLocal(blocks, options, 1))
	return problem{blocks, options, histories, testenv.Must(local.Evaluate(context.Background(), histories))}
}

// usual has several chunks of each of three kinds of pair.
var usual = sync.OnceValue(func() problem {
	var blocks []align.Block
	for i, populations := range [][2]int{{0, 0}, {0, 1}, {1, 1}} {
		blocks = append(blocks, randomBlocks(uint64(i), 60, 1500, populations)...)
	}
	return newProblem(blocks, likelihood.Options{States: 8}, randomHistories(1, 12))
})

func (p problem) on(pool *coordinator.Pool) *coordinator.Evaluator {
	return testenv.Must(pool.Evaluator(p.blocks, p.options))
}

// check may be called from any goroutine.
func (c *cluster) check(p problem, e likelihood.Evaluator) {
	c.tb.Helper()
	if got, err := e.Evaluate(c.ctx, p.histories); err != nil {
		c.tb.Error(err)
	} else if !reflect.DeepEqual(got, p.want) {
		c.tb.Error("the workers' results differ from those of one process")
	}
}

// checkDuring checks round after round, from before the fault until after it.
func (c *cluster) checkDuring(pool *coordinator.Pool, fault func()) {
	p, over := usual(), make(chan struct{})
	e := p.on(pool)
	var rounds sync.WaitGroup
	defer rounds.Wait()
	defer close(over)
	rounds.Go(func() {
		for last := false; !last && !c.tb.Failed(); c.check(p, e) {
			select {
			case <-over:
				last = true
			default:
			}
		}
	})
	c.waitFor("work to begin", func() bool { return pool.Stats().Cells > 0 })
	fault()
}

func randomBlocks(seed uint64, count, gaps int, populations [2]int) []align.Block {
	random := rand.New(rand.NewPCG(seed, 0))
	blocks := make([]align.Block, count)
	for i := range blocks {
		blocks[i].Populations = populations
		for range gaps {
			blocks[i].Append(align.Same, int64(250*random.ExpFloat64()))
			blocks[i].Append(align.Different, 1)
		}
	}
	return blocks
}

func randomHistories(seed uint64, count int) []demography.Demography {
	random := rand.New(rand.NewPCG(seed, 1))
	histories := make([]demography.Demography, count)
	for i := range histories {
		rate := 500 + 1000*random.Float64()
		histories[i] = demography.Demography{RecombRate: 0.1 + random.Float64(), Epochs: []demography.Epoch{
			{CoalRates: []float64{rate, rate}},
			{Start: 1e-3 * (0.1 + random.Float64()), CoalRates: []float64{rate}},
		}}
	}
	return histories
}
