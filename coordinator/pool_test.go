package coordinator_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

func TestSameBitsOnAnyPool(t *testing.T) {
	for _, threads := range [][]int{{1}, {3}, {1, 1}, {1, 2, 4, 1, 1}} {
		t.Run(fmt.Sprint(threads), func(t *testing.T) {
			c := newCluster(t)
			pool := c.pool(coordinator.Options{})
			for _, n := range threads {
				c.worker(worker.Options{Threads: n})
			}
			c.waitForWorkers(pool, len(threads))
			e := usual().on(pool)
			c.check(usual(), e)
			c.check(usual(), e)
			if !pool.Reproducible() {
				t.Error("workers in this process count as another architecture")
			}
		})
	}
}

func TestUnusualBatches(t *testing.T) {
	c := clusterOn(t, testenv.Must(bus.Start(nil)))
	pool := c.pool(coordinator.Options{})
	c.worker(worker.Options{Threads: 2})

	tiny := randomBlocks(1, 2, 10, [2]int{0, 1})
	neverMeet := demography.Demography{RecombRate: 1, Epochs: []demography.Epoch{{CoalRates: []float64{1000, 1000}}}}
	small := likelihood.Options{States: 4}
	for name, p := range map[string]problem{
		"no histories":   newProblem(tiny, small, nil),
		"several rounds": newProblem(tiny, small, randomHistories(2, 3*wire.MaxItems+1)),
		"repeats":        newProblem(tiny, small, slices.Repeat(randomHistories(3, 2), 10)),
		"equal chunks":   newProblem(slices.Repeat(tiny[:1], 3000), small, randomHistories(4, 3)),
		"infeasible":     newProblem(usual().blocks, small, append(randomHistories(5, 2), neverMeet)),
		"paper grid":     newProblem(tiny, likelihood.Options{Grid: likelihood.GridPaper}, randomHistories(6, 2)),
	} {
		t.Log(name)
		c.check(p, p.on(pool))
	}
}

func TestChunkLargerThanAMessage(t *testing.T) {
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	w := c.worker(worker.Options{Threads: 1})
	p := newProblem(randomBlocks(1, 1, 1_000_000, [2]int{0, 1}), likelihood.Options{States: 4}, randomHistories(1, 1))
	c.check(p, p.on(pool))
	if stats := w.Stats(); stats.Fetches != 1 || stats.FetchedBytes <= w.nc.MaxPayload() {
		t.Errorf("want one chunk of over %d bytes: %+v", w.nc.MaxPayload(), stats)
	}
}

func TestEvaluatorsAndFitsShareChunks(t *testing.T) {
	c := newCluster(t)
	w := c.worker(worker.Options{Threads: 2})
	first, second := c.pool(coordinator.Options{}), c.pool(coordinator.Options{})
	coarse := usual()
	fine := newProblem(coarse.blocks, likelihood.Options{States: 12}, randomHistories(2, 5))
	shared := coarse.on(first)

	var fits sync.WaitGroup
	fits.Go(func() { c.check(coarse, shared) })
	fits.Go(func() { c.check(coarse, shared) })
	fits.Go(func() { c.check(fine, fine.on(first)) })
	fits.Go(func() { c.check(fine, fine.on(second)) })
	fits.Wait()
	if got, want := w.Stats().Fetches, len(likelihood.Split(coarse.blocks)); got != int64(want) {
		t.Errorf("%d fetches for %d chunks", got, want)
	}
}

func TestDataLargerThanTheCache(t *testing.T) {
	c := newCluster(t)
	limit := testenv.Must(likelihood.Compile(likelihood.Split(usual().blocks)[0])).Bytes() * 3 / 2
	w := c.worker(worker.Options{Threads: 2, CacheBytes: limit})
	e := usual().on(c.pool(coordinator.Options{}))
	c.check(usual(), e)
	c.check(usual(), e)
	if err := w.drain(); err != nil {
		t.Error(err)
	}
	if held := w.Stats().ChunkBytes; held == 0 || held > limit {
		t.Errorf("the worker holds %d bytes, with a limit of %d", held, limit)
	}
}

func TestWorkersComeAndGo(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	leaving, killed := c.worker(worker.Options{Threads: 1}), c.worker(worker.Options{Threads: 1})
	c.waitForWorkers(pool, 2)
	c.checkDuring(pool, func() {
		if err := leaving.drain(); err != nil {
			t.Error(err)
		}
		c.waitForWorkers(pool, 1)
		if lost := pool.Stats().WorkersLost; lost > 0 {
			t.Error("a worker that drained counts as lost")
		}
		killed.nc.Close()
		c.waitForWorkers(pool, 0)
		if err := killed.drain(); !errors.Is(err, nats.ErrConnectionClosed) {
			t.Errorf("without a connection, Serve returned %v", err)
		}
		c.worker(worker.Options{Threads: 1})
	})
}

func TestServerRestart(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	c.worker(worker.Options{Threads: 1})
	c.worker(worker.Options{Threads: 1})
	c.checkDuring(pool, func() {
		address := c.server.Address()
		c.server.Close()
		c.server = testenv.Must(bus.Listen(address, nil))
	})
}

func TestFrozenWorkerIsHedged(t *testing.T) {
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	c.worker(worker.Options{Threads: 1})
	c.pretendWorker(func(*nats.Conn, wire.Task) {})
	c.waitForWorkers(pool, 2)
	c.check(usual(), usual().on(pool))
	if stats := pool.Stats(); stats.Hedges+stats.Retries == 0 {
		t.Errorf("no task was repeated: %+v", stats)
	}
}

func TestMalformedMessagesAreIgnored(t *testing.T) {
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	c.worker(worker.Options{Threads: 1})
	var once sync.Once
	c.pretendWorker(func(nc *nats.Conn, task wire.Task) {
		once.Do(func() {
			for _, subject := range []string{
				subjects.Result(task.Coordinator), subjects.Chunk(task.Coordinator), subjects.Heartbeat(),
				subjects.Bounces(task.Coordinator).Of(0) + "x",
			} {
				_ = nc.Publish(subject, []byte("\xff"))
			}
		})
		short := wire.Result{Attempt: task.Attempt, Values: make(wire.Values, 3)}
		_ = nc.Publish(subjects.Result(task.Coordinator), short.Append(nil))
	})
	c.waitForWorkers(pool, 2)
	c.check(usual(), usual().on(pool))
	c.waitFor("the count of malformed messages", func() bool { return pool.Stats().Malformed == 4 })
}

func TestErrorsNameTheirCause(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	c.worker(worker.Options{Threads: 1})
	check := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	histories := randomHistories(1, 1)

	_, err := coordinator.New(c.ctx, c.connect(), coordinator.Options{Pool: "a.>"})
	check(err, "pool name")
	_, err = pool.Evaluator(nil, likelihood.Options{States: 1})
	check(err, "number of states")
	_, err = usual().on(pool).Evaluate(c.ctx, []demography.Demography{{RecombRate: math.NaN(), Epochs: histories[0].Epochs}})
	check(err, "recombination rate")
	_, err = testenv.Must(pool.Evaluator(randomBlocks(1, 1, 10, [2]int{0, 2}), likelihood.Options{})).Evaluate(c.ctx, histories)
	check(err, "populations 1 and 3")

	blocks := randomBlocks(1, 1, 10, [2]int{0, 1})
	changed := testenv.Must(pool.Evaluator(blocks, likelihood.Options{}))
	blocks[0].Append(align.Different, 1)
	_, err = changed.Evaluate(c.ctx, histories)
	check(err, "corrupt")

	c.check(usual(), usual().on(pool))
}

func TestWaitingForWorkersCanBeEnded(t *testing.T) {
	for name, want := range map[string]error{
		"context": context.Canceled, "pool": coordinator.ErrClosed, "connection": nats.ErrConnectionClosed,
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.worker(worker.Options{Pool: "another"})
			nc := c.connect()
			pool := testenv.Must(coordinator.New(c.ctx, nc, coordinator.Options{}))
			defer pool.Close()
			e := usual().on(pool)
			ctx, cancel := context.WithCancel(c.ctx)
			defer cancel()
			go map[string]func(){"context": cancel, "pool": pool.Close, "connection": nc.Close}[name]()
			if _, err := e.Evaluate(ctx, usual().histories); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

func TestClosingAnEvaluatorSparesTheOthers(t *testing.T) {
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	c.worker(worker.Options{Threads: 1})
	closed, open := usual().on(pool), usual().on(pool)
	closed.Close()
	if _, err := closed.Evaluate(c.ctx, usual().histories); !errors.Is(err, coordinator.ErrClosed) {
		t.Errorf("got %v", err)
	}
	c.check(usual(), open)
}

func TestStatus(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.worker(worker.Options{Threads: 3, Pool: "apes"})
	c.worker(worker.Options{Threads: 1})
	c.check(usual(), usual().on(c.pool(coordinator.Options{Pool: "apes", Label: "iim"})))

	status := testenv.Must(coordinator.Status(c.ctx, c.connect(), "apes"))
	if len(status.Workers) != 1 || len(status.Fits) != 1 {
		t.Fatalf("want one worker and one fit: %+v", status)
	}
	chunks, histories := len(likelihood.Split(usual().blocks)), len(usual().histories)
	if w := status.Workers[0]; w.Threads != 3 || w.Kernel != likelihood.Kernel() || w.Chunks != chunks || w.Cells != int64(chunks*histories) {
		t.Errorf("worker: %+v", w)
	}
	if fit := status.Fits[0]; fit.Label != "iim" || fit.Workers != 1 || fit.Evaluations != int64(histories) {
		t.Errorf("fit: %+v", fit)
	}
}
