// Package worker computes tasks for the coordinators on a NATS server.
//
// A worker needs no files. It fetches each chunk of data from the coordinator
// that names it, checks it against its hash, and keeps it compiled in a cache of
// bounded size. It builds each history's HMMs once for all its threads. Several
// fits take turns, task by task. It also runs simulations, but only with the
// built-in simulators and those of [Options.Simulators].
//
// A worker never retries. It answers each task once, lists the tasks
// that it holds in a heartbeat every second, and leaves the rest to the
// coordinator. So it may be killed at any time.
package worker

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker/internal/cache"
)

// DefaultCacheBytes holds over a hundred million differences.
const DefaultCacheBytes = 1 << 30

// flushTimeout is how long the server may take to confirm what we have sent.
const flushTimeout = 2 * time.Second

// Options adjust [Serve]. The zero value is usable.
type Options struct {
	// Threads is the number of tasks run at once; 0 means one for each processor.
	Threads int
	// CacheBytes limits the chunks kept between tasks; 0 means [DefaultCacheBytes].
	CacheBytes int64
	// Pool names the group of workers to join; empty means "default". It may
	// hold letters, digits, '-' and '_'.
	Pool   string
	Logger hclog.Logger
	// Counters, if given, are kept up to date while the worker serves.
	Counters *Counters
	// Simulators are those that coordinators may ask for by name, besides the built-in ones.
	Simulators map[string]aml.Factory
}

type worker struct {
	nc       *nats.Conn
	id       wire.ID
	subjects wire.Subjects
	threads  int
	log      hclog.Logger
	counters *Counters

	queue      *queue
	chunks     *cache.Cache[wire.Hash, task.Sized]
	fetches    chan struct{} // holds a token for each fetch in progress
	prefetcher prefetcher

	factories   map[string]aml.Factory
	simulations *cache.Cache[wire.Hash, *simulation]
}

// Serve works until ctx is cancelled. Then it finishes the tasks that are
// running, gives back the others and returns nil. The caller owns the
// connection; closing it ends Serve with an error.
func Serve(ctx context.Context, nc *nats.Conn, opts Options) error {
	w, err := newWorker(nc, opts)
	if err != nil {
		return err
	}
	heart, err := newHeart(w)
	if err != nil {
		return err
	}
	defer heart.stop()
	// Unsubscribing waits until the end: a task that found no subscriber would
	// make its coordinator give up on the ones that are still running.
	tasks, cancels := w.subjects.Task(w.id), w.subjects.Cancel(w.id)
	subscription, err := nc.Subscribe(w.subjects.Worker(w.id), func(msg *nats.Msg) {
		switch msg.Subject {
		case tasks:
			w.onTask(msg.Data)
		case cancels:
			w.onCancel(msg.Data)
		}
	})
	if err != nil {
		return fmt.Errorf("joining the pool: %w", err)
	}
	defer unsubscribe(subscription)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var threads sync.WaitGroup
	for i := range w.threads {
		threads.Go(func() { (&thread{worker: w, index: i}).run(ctx) })
	}
	w.log.Info("worker ready", "id", w.id, "pool", cmp.Or(opts.Pool, wire.DefaultPool),
		"threads", w.threads, "kernel", likelihood.Kernel())
	err = heart.beatUntil(ctx.Done(), wire.Serving)

	cancel()
	w.queue.close()
	drained := make(chan struct{})
	go func() { threads.Wait(); close(drained) }()
	if err == nil {
		err = heart.beatUntil(drained, wire.Draining)
	}
	<-drained
	heart.beat(wire.Left)
	w.flush()
	return err
}

func newWorker(nc *nats.Conn, opts Options) (*worker, error) {
	subjects, err := wire.NewSubjects(opts.Pool)
	if err != nil {
		return nil, err
	}
	if opts.Threads < 0 || opts.Threads > wire.MaxSlots {
		return nil, fmt.Errorf("a worker needs 1 to %d threads, not %d", wire.MaxSlots, opts.Threads)
	}
	if opts.CacheBytes < 0 {
		return nil, fmt.Errorf("the cache size cannot be %d bytes", opts.CacheBytes)
	}
	threads := cmp.Or(opts.Threads, runtime.GOMAXPROCS(0))
	return &worker{
		nc: nc, id: wire.NewID(), subjects: subjects, threads: threads,
		log: cmp.Or(opts.Logger, hclog.NewNullLogger()), counters: cmp.Or(opts.Counters, &Counters{}),
		// Twice a coordinator's allowance, since it may have written some tasks off.
		queue:      newQueue(2 * wire.TasksPerSlot * threads),
		chunks:     cache.NewForScans[wire.Hash, task.Sized](cmp.Or(opts.CacheBytes, DefaultCacheBytes)),
		fetches:    make(chan struct{}, maxFetches),
		prefetcher: prefetcher{chunks: map[wire.Hash]*prefetched{}},

		factories:   opts.Simulators,
		simulations: cache.New[wire.Hash, *simulation](simulationCacheBytes),
	}, nil
}

func (w *worker) onTask(data []byte) {
	t, err := wire.DecodeTask(data)
	if err != nil {
		w.noteMalformed(err)
	} else if !w.queue.push(t) {
		declined := wire.Result{Attempt: t.Attempt, Outcome: wire.Declined}
		w.noteUnsent(w.nc.Publish(w.subjects.Result(t.Coordinator), declined.Append(nil)))
	}
}

func (w *worker) onCancel(data []byte) {
	cancel, err := wire.DecodeCancel(data)
	if err != nil {
		w.noteMalformed(err)
		return
	}
	w.queue.cancel(cancel)
}

func (w *worker) flush() { w.noteUnsent(w.nc.FlushTimeout(flushTimeout)) }

// noteUnsent only logs: the coordinator recovers from any lost message.
func (w *worker) noteUnsent(err error) {
	if err != nil {
		w.log.Debug("a message was not sent", "error", err)
	}
}

func (w *worker) noteMalformed(err error) {
	if w.counters.malformed.Add(1) == 1 {
		w.log.Warn("ignoring malformed messages", "first", err)
	}
}

func unsubscribe(subscription *nats.Subscription) {
	_ = subscription.Unsubscribe() // fails only if there is nothing to undo
}
