package worker

import (
	"sync/atomic"
	"time"
)

// Stats describes a worker at one moment.
type Stats struct {
	// Chunks and ChunkBytes describe the cache as of the last heartbeat. The
	// other fields are totals.
	Chunks, ChunkBytes int64
	// Tasks and Failures count the tasks answered with values and with an error.
	Tasks, Failures int64
	// Cells counts the pairs of a history and a chunk scored, and Busy is the
	// thread time that they took.
	Cells int64
	Busy  time.Duration
	// Fetches and FetchedBytes measure the chunks received.
	Fetches, FetchedBytes int64
	// Malformed counts the messages that could not be understood.
	Malformed int64
}

// Counters lets other goroutines watch a worker. The zero value is ready for use.
type Counters struct {
	chunks, chunkBytes, tasks, failures           atomic.Int64
	cells, busy, fetches, fetchedBytes, malformed atomic.Int64
}

// Stats reads the counters.
func (c *Counters) Stats() Stats {
	return Stats{
		Chunks: c.chunks.Load(), ChunkBytes: c.chunkBytes.Load(), Tasks: c.tasks.Load(), Failures: c.failures.Load(),
		Cells: c.cells.Load(), Busy: time.Duration(c.busy.Load()),
		Fetches: c.fetches.Load(), FetchedBytes: c.fetchedBytes.Load(), Malformed: c.malformed.Load(),
	}
}
