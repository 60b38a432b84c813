package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// kinds are the tasks that a worker can compute.
var kinds = map[wire.Kind]func(task.Job) error{
	task.LogLikelihood.Name: task.LogLikelihood.Compute,
	task.Sums.Name:          task.Sums.Compute,
	task.Spectrum.Name:      task.Spectrum.Compute,
	task.Replica.Name:       task.Replica.Compute,
	task.Simulation.Name:    task.Simulation.Compute,
}

// thread runs one job at a time, and reuses its buffers.
type thread struct {
	*worker
	index int

	busy    time.Duration // in the present job
	values  wire.Values
	message []byte
}

// run returns when the queue is closed. Cancelling ctx only ends fetches.
func (t *thread) run(ctx context.Context) {
	for j := t.queue.pop(); j != nil; j = t.queue.pop() {
		if j.Announce && !j.cancelled.Load() {
			t.noteUnsent(t.reply(j, wire.Result{Outcome: wire.Started}))
			t.flush() // in case the job kills this process
		}
		err := t.reply(j, t.resultOf(t.compute(ctx, j)))
		if errors.Is(err, nats.ErrMaxPayload) {
			err = t.reply(j, t.resultOf(fmt.Errorf("sending the result: %w", err)))
		}
		t.noteUnsent(err)
		t.prefetcher.drop(j)
		t.queue.finish(j)
	}
}

func (t *thread) compute(ctx context.Context, j *job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.log.Error("a task panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	size := j.ResultValues() * wire.ValueBytes
	if cap(t.values) < size {
		t.values = make(wire.Values, size)
	}
	t.values, t.busy = t.values[:size], 0
	if j.cancelled.Load() {
		return context.Canceled
	}
	if producer := task.Producers[j.Kind]; producer != nil {
		return host{t, j, ctx}.produce(producer)
	}
	compute := kinds[j.Kind]
	if compute == nil {
		return fmt.Errorf("this worker cannot run tasks of the kind %.40q", j.Kind)
	}
	rest := t.values
	for _, part := range j.Rectangles() {
		var values wire.Values
		values, rest = rest.Cut(part.ResultValues())
		if err := compute(task.Job{Task: &part, Host: host{t, j, ctx}, Values: values, Thread: t.index, Threads: t.threads}); err != nil {
			return err
		}
	}
	return nil
}

func (t *thread) resultOf(err error) wire.Result {
	switch {
	case err == nil:
		t.counters.tasks.Add(1)
		return wire.Result{Outcome: wire.Done, Busy: t.busy, Values: t.values}
	case errors.Is(err, context.Canceled):
		return wire.Result{Outcome: wire.Declined}
	}
	t.counters.failures.Add(1)
	t.log.Debug("a task failed", "error", err) // its coordinator tells the user
	if errors.Is(err, errUnreachable) {
		return wire.Result{Outcome: wire.Unreachable, Problem: err.Error()}
	}
	return wire.Result{Outcome: wire.Failed, Problem: err.Error()}
}

func (t *thread) reply(j *job, result wire.Result) error {
	result.Attempt = j.Attempt
	t.message = result.Append(t.message[:0])
	return t.nc.Publish(t.subjects.Result(j.Coordinator), t.message)
}
