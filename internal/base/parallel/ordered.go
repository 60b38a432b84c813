package parallel

import (
	"context"
	"iter"
	"sync"
	"time"
)

// roomCheck is how often a full [Ordered] asks whether its room has grown.
const roomCheck = 100 * time.Millisecond

// Ordered is a parallel map whose values come out in the order of its jobs.
type Ordered[T any] struct {
	Threads int
	// Jobs is their number.
	Jobs int
	// Job passes any number of values to send, which fails once they are no longer wanted.
	Job func(ctx context.Context, job int, send func(T) error) error
	// JobsAhead is how many jobs may start beyond the one being read, and
	// ValuesAhead how many values each may hold. Together they bound memory.
	JobsAhead   int
	ValuesAhead int
	// Room, if set, is a further limit on the jobs that wait to be read, which may grow meanwhile.
	Room func() int
	// Progress, if set, is told the number of jobs that have been read in full.
	Progress func(done int)
}

// output is a job's values. Its err may be read once values is closed.
type output[T any] struct {
	values chan T
	err    error
}

// All runs the jobs and yields their values, and then the error of the earliest
// job that failed, if any. No job outlives the loop.
func (o Ordered[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		queue := make(chan *output[T], o.JobsAhead)
		taken := make(chan struct{}, 1)
		running.Go(func() { o.start(ctx, &running, queue, taken) })

		var none T
		for done := range o.Jobs {
			out, started := <-queue
			if !started {
				yield(none, ctx.Err())
				return
			}
			select {
			case taken <- struct{}{}:
			default:
			}
			for value := range out.values {
				if !yield(value, nil) {
					return
				}
			}
			if out.err != nil {
				yield(none, out.err)
				return
			}
			if o.Progress != nil {
				o.Progress(done + 1)
			}
		}
	}
}

// start begins each job once there is a thread for it and room in the queue.
func (o Ordered[T]) start(ctx context.Context, running *sync.WaitGroup, queue chan<- *output[T], taken <-chan struct{}) {
	defer close(queue)
	busy := make(chan struct{}, Threads(o.Threads))
	for job := range o.Jobs {
		for o.Room != nil && len(queue) >= o.Room() && ctx.Err() == nil {
			select {
			case <-taken:
			case <-time.After(roomCheck):
			case <-ctx.Done():
			}
		}
		out := &output[T]{values: make(chan T, o.ValuesAhead)}
		if send(ctx, busy, struct{}{}) != nil || send(ctx, queue, out) != nil {
			return
		}
		running.Go(func() {
			out.err = o.Job(ctx, job, func(value T) error { return send(ctx, out.values, value) })
			close(out.values)
			<-busy
		})
	}
}

// send fails only if the value was not sent.
func send[T any](ctx context.Context, to chan<- T, value T) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
