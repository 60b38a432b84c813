package coordinator

import (
	"sync/atomic"
	"time"
)

// Stats describes a [Pool] at one moment. All but the first two fields are
// totals since it was made.
type Stats struct {
	// Workers and Threads count those that take tasks now.
	Workers, Threads int
	// WorkersLost counts the times that a worker vanished without leave.
	WorkersLost int64
	// Rounds, Evaluations and Cells count finished batches, histories, and
	// pairs of a history and a chunk.
	Rounds, Evaluations, Cells int64
	// Tasks counts all tasks sent. Of those, Retries replaced a task that was
	// lost or failed, and Hedges copied an overdue one.
	Tasks, Retries, Hedges int64
	// Failures counts the tasks that a worker answered with an error.
	Failures int64
	// Busy is the thread time that workers spent on the answers that were used.
	Busy time.Duration
	// ChunkBytes is the amount of data sent to workers.
	ChunkBytes int64
	// Malformed counts the messages that could not be understood.
	Malformed int64
}

// counters are written by the pool's goroutines and may be read by any other.
type counters struct {
	workers, threads, workersLost    atomic.Int64
	rounds, evaluations, cells       atomic.Int64
	tasks, retries, hedges, failures atomic.Int64
	busy, chunkBytes, malformed      atomic.Int64
	inexact                          atomic.Bool
}

// Stats reads the pool's counters.
func (p *Pool) Stats() Stats {
	c := &p.counters
	return Stats{
		Workers: int(c.workers.Load()), Threads: int(c.threads.Load()), WorkersLost: c.workersLost.Load(),
		Rounds: c.rounds.Load(), Evaluations: c.evaluations.Load(), Cells: c.cells.Load(),
		Tasks: c.tasks.Load(), Retries: c.retries.Load(), Hedges: c.hedges.Load(), Failures: c.failures.Load(),
		Busy: time.Duration(c.busy.Load()), ChunkBytes: c.chunkBytes.Load(), Malformed: c.malformed.Load(),
	}
}

// Reproducible reports whether every value so far came from a worker with the
// same arithmetic as this process. Workers of another architecture may differ
// in the last bits.
func (p *Pool) Reproducible() bool { return !p.counters.inexact.Load() }
