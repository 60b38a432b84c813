package parallel

import (
	"context"
	"io"
)

// Remote runs jobs in other processes. A *coordinator.Pool is one.
type Remote interface {
	// Produce returns the whole output of one job. Seconds is a guess at its time, or in proportion to it.
	Produce(ctx context.Context, kind string, input []byte, seconds float64) (io.ReadCloser, error)
	// Room is the number of jobs that are now worth having under way.
	Room() int
}

// On returns the same jobs, with as many under way as a remote has room for. If that is nil, nothing changes.
func (o Ordered[T]) On(remote Remote) Ordered[T] {
	const ample = 1 << 12
	if remote != nil {
		o.Threads, o.JobsAhead, o.Room = ample, ample, remote.Room
	}
	return o
}
