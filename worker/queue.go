package worker

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker/internal/cache"
)

const (
	maxClients = 256
	// A coordinator that sends nothing for this long loses its prepared histories.
	forgetAfter = 10 * time.Second
)

// job is a task that has been accepted and not yet answered.
type job struct {
	wire.Task
	client    *client
	cancelled atomic.Bool
}

// client is one coordinator's state in a worker.
type client struct {
	jobs     map[uint64]*job // waiting or running
	waiting  []*job
	lastUsed time.Time
	// scorers holds the queries of its present round, each of size 1.
	scorers *cache.Cache[task.ScorerKey, *likelihood.Scorer]
}

// queue holds jobs for the threads, and serves coordinators in turn.
type queue struct {
	limit int // of jobs for each coordinator

	mu      sync.Mutex
	changed sync.Cond
	clients map[wire.ID]*client
	turns   []*client // those with waiting jobs
	closed  bool
}

func newQueue(limit int) *queue {
	q := &queue{limit: limit, clients: map[wire.ID]*client{}}
	q.changed.L = &q.mu
	return q
}

// push reports whether the task was accepted.
func (q *queue) push(t wire.Task) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	c := q.clients[t.Coordinator]
	if c == nil && len(q.clients) < maxClients {
		c = &client{jobs: map[uint64]*job{}, scorers: cache.New[task.ScorerKey, *likelihood.Scorer](0)}
		q.clients[t.Coordinator] = c
	}
	if q.closed || c == nil || len(c.jobs) >= q.limit || c.jobs[t.Attempt] != nil {
		return false
	}
	j := &job{Task: t, client: c}
	c.jobs[t.Attempt] = j
	c.waiting = append(c.waiting, j)
	if len(c.waiting) == 1 {
		q.turns = append(q.turns, c)
	}
	q.changed.Signal()
	return true
}

// pop waits for a job. It returns nil once the queue is closed and empty.
func (q *queue) pop() *job {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.turns) == 0 {
		if q.closed {
			return nil
		}
		q.changed.Wait()
	}
	c := q.turns[0]
	j := c.waiting[0]
	q.turns, c.waiting = slices.Delete(q.turns, 0, 1), slices.Delete(c.waiting, 0, 1)
	if len(c.waiting) > 0 {
		q.turns = append(q.turns, c)
	}
	return j
}

// finish must follow the job's answer, or a heartbeat could report it lost.
func (q *queue) finish(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(j.client.jobs, j.Attempt)
	j.client.lastUsed = time.Now()
}

func (q *queue) cancel(cancel wire.Cancel) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if c := q.clients[cancel.Coordinator]; c != nil && c.jobs[cancel.Attempt] != nil {
		c.jobs[cancel.Attempt].cancelled.Store(true)
	}
}

// close refuses new jobs and cancels those that have not started.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	for _, c := range q.turns {
		for _, j := range c.waiting {
			j.cancelled.Store(true)
		}
	}
	q.changed.Broadcast()
}

// attempts lists the jobs that are waiting or running.
func (q *queue) attempts() map[wire.ID][]uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	held := map[wire.ID][]uint64{}
	for id, c := range q.clients {
		for attempt := range c.jobs {
			held[id] = append(held[id], attempt)
		}
	}
	return held
}

func (q *queue) forgetIdleClients(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for id, c := range q.clients {
		if len(c.jobs) == 0 && now.Sub(c.lastUsed) > forgetAfter {
			delete(q.clients, id)
		}
	}
}
