package coordinator_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

// BenchmarkStart measures the default set-up, from nothing to a first result and back.
func BenchmarkStart(b *testing.B) {
	blocks, histories := randomBlocks(1, 1, 10, [2]int{0, 1}), randomHistories(1, 1)
	for b.Loop() {
		server := testenv.Must(bus.Start(nil))
		nc := testenv.Must(server.Connect())
		ctx, drain := context.WithCancel(b.Context())
		served := make(chan error)
		go func() { served <- worker.Serve(ctx, nc, worker.Options{}) }()
		pool := testenv.Must(coordinator.New(ctx, nc, coordinator.Options{}))
		testenv.Must(testenv.Must(pool.Evaluator(blocks, likelihood.Options{})).Evaluate(ctx, histories))
		pool.Close()
		drain()
		if err := <-served; err != nil {
			b.Fatal(err)
		}
		nc.Close()
		server.Close()
	}
}

// BenchmarkRound compares rounds through the embedded server with likelihood.Local.
// The two take turns, so that x-local, the ratio of their median times, holds
// on a busy machine too.
func BenchmarkRound(b *testing.B) {
	for _, size := range []struct{ histories, blocks, gaps int }{{1, 4, 100}, {10, 4, 100}, {1, 1000, 4000}, {40, 1000, 4000}} {
		blocks := randomBlocks(1, size.blocks, size.gaps, [2]int{0, 1})
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("histories=%d/differences=%d/threads=%d", size.histories, size.blocks*size.gaps, threads), func(b *testing.B) {
				c, opts := clusterOn(b, testenv.Must(bus.Start(nil))), likelihood.Options{States: 20}
				c.worker(worker.Options{Threads: threads})
				evaluators := []likelihood.Evaluator{
					testenv.Must(c.pool(coordinator.Options{}).Evaluator(blocks, opts)),
					testenv.Must(likelihood.NewLocal(blocks, opts, threads)),
				}
				testenv.Must(evaluators[0].Evaluate(c.ctx, randomHistories(0, 1)))
				var times [2][]float64
				for seed := uint64(1); b.Loop(); seed++ {
					histories := randomHistories(seed, size.histories)
					for i, e := range evaluators {
						start := time.Now()
						testenv.Must(e.Evaluate(c.ctx, histories))
						times[i] = append(times[i], float64(time.Since(start)))
					}
				}
				b.ReportMetric(median(times[0]), "ns/op")
				b.ReportMetric(median(times[0])/median(times[1]), "x-local")
			})
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkSleepingWorkers runs swarm rounds over 30 Gbp on workers that sleep
// for as long as the work would take. The coordinator reaches the server over
// TCP and the workers in-process. All of them share this machine's processors,
// so the figure needs an idle machine and understates a real pool.
func BenchmarkSleepingWorkers(b *testing.B) {
	modelTime := fastestScoring(randomBlocks(1, 1, 1, [2]int{0, 1}))
	sample := randomBlocks(1, 240, sleepingDifferences, [2]int{0, 1})
	blockTime := (fastestScoring(sample) - modelTime) / time.Duration(len(sample))
	for _, workers := range []int{256, 512, 1024} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			benchmarkSleepingWorkers(b, workers, blockTime, modelTime)
			b.ReportMetric(float64(blockTime.Nanoseconds()), "ns/block")
			b.ReportMetric(float64(modelTime.Nanoseconds()), "ns/model")
		})
	}
}

// sleepingDifferences is the number in each block of 1 Mbp.
const sleepingDifferences = 4000

// fastestScoring is the time that one thread takes to build a model and score the blocks.
func fastestScoring(blocks []align.Block) time.Duration {
	local, fastest := testenv.Must(likelihood.NewLocal(blocks, likelihood.Options{States: 20}, 1)), time.Hour
	for seed := range uint64(50) {
		histories, start := randomHistories(seed, 1), time.Now()
		testenv.Must(local.Evaluate(context.Background(), histories))
		fastest = min(fastest, time.Since(start))
	}
	return fastest
}

func benchmarkSleepingWorkers(b *testing.B, workers int, blockTime, modelTime time.Duration) {
	const histories, blocks = 100, 30_000
	c := newCluster(b)
	pool := c.pool(coordinator.Options{})
	// Copies of a block share its gaps, and their tails make the chunks distinct.
	data := slices.Repeat(randomBlocks(1, 1, sleepingDifferences, [2]int{0, 1}), blocks)
	for i := range data {
		data[i].Append(align.Same, int64(i))
	}
	var fetches atomic.Int64
	chunkBlocks := blocks / len(likelihood.Split(data))
	for range workers {
		c.sleepingWorker(blockTime, modelTime, chunkBlocks, &fetches)
	}
	c.waitForWorkers(pool, workers)
	e := testenv.Must(pool.Evaluator(data, likelihood.Options{States: 20}))
	seed := uint64(0)
	round := func() {
		seed++
		testenv.Must(likelihood.Sum(c.ctx, e, likelihood.Queries(randomHistories(seed, histories)), likelihood.Groups{}))
	}
	for range 5 {
		round()
	}
	fetches.Store(0)
	before := pool.Stats()
	for b.Loop() {
		round()
	}
	after, rounds := pool.Stats(), float64(b.N)
	b.ReportMetric(100*(after.Busy-before.Busy).Seconds()/float64(workers)/b.Elapsed().Seconds(), "%busy")
	b.ReportMetric(float64(after.Tasks-before.Tasks)/rounds, "tasks/op")
	b.ReportMetric(float64(after.Hedges-before.Hedges)/rounds, "hedges/op")
	b.ReportMetric(float64(fetches.Load())/rounds, "new-chunks/op")
}

func (c *cluster) sleepingWorker(blockTime, modelTime time.Duration, chunkBlocks int, fetches *atomic.Int64) {
	var (
		chunks  = map[wire.Hash]bool{}
		models  = map[uint64]bool{}
		seed    = maphash.MakeSeed()
		ones    wire.Values // a feasible cell, whatever its width
		message []byte
		freeAt  time.Time
	)
	type arrival struct {
		nc   *nats.Conn
		task wire.Task
		at   time.Time
	}
	arrivals := make(chan arrival, 2*wire.TasksPerSlot)
	run := func(a arrival) {
		result := wire.Result{Attempt: a.task.Attempt}
		for _, chunk := range a.task.Chunks {
			result.Busy += time.Duration((a.task.Items.Len()-chunk.Skip-chunk.Spare)*chunkBlocks) * blockTime
		}
		// A queued task starts when the last should have ended, however late we woke.
		idle := a.at.After(freeAt)
		if idle {
			freeAt = a.at
		}
		// The bookkeeping waits until the round is under way, to leave the processors to the coordinator.
		time.Sleep(time.Until(freeAt.Add(result.Busy / 2)))
		if len(models) > 4*wire.MaxItems && idle { // between rounds
			clear(models)
		}
		for _, item := range a.task.Items.All() {
			if key := maphash.Bytes(seed, item); !models[key] {
				models[key] = true
				result.Busy += modelTime
			}
		}
		for _, chunk := range a.task.Chunks {
			if !chunks[chunk.Hash] {
				chunks[chunk.Hash] = true
				fetches.Add(1)
			}
		}
		freeAt = freeAt.Add(result.Busy)
		for len(ones) < a.task.ResultValues()*wire.ValueBytes {
			ones = binary.LittleEndian.AppendUint64(ones, 1)
		}
		result.Values, _ = ones.Cut(a.task.ResultValues())
		message = result.Append(message[:0])
		subject := subjects.Result(a.task.Coordinator)
		time.Sleep(time.Until(freeAt))
		_ = a.nc.Publish(subject, message)
	}
	beat := c.pretendWorker(func(nc *nats.Conn, task wire.Task) { arrivals <- arrival{nc, task, time.Now()} })
	go func() {
		for ticks := time.Tick(wire.HeartbeatInterval); ; {
			select {
			case a := <-arrivals:
				run(a)
			case <-ticks:
				beat()
			case <-c.ctx.Done():
				return
			}
		}
	}()
}
