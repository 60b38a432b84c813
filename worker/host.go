package worker

import (
	"context"
	"fmt"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// A computation that is no longer wanted is interrupted within this time.
const cancelCheck = time.Second

// host is the [task.Host] of one job on one thread.
type host struct {
	*thread
	job *job
	ctx context.Context // ends fetches
}

func (h host) Cell(compute func() error) error {
	if h.job.cancelled.Load() {
		return context.Canceled
	}
	start := time.Now()
	if err := compute(); err != nil {
		return err
	}
	took := time.Since(start)
	h.busy += took
	h.counters.busy.Add(int64(took))
	h.counters.cells.Add(1)
	return nil
}

func (h host) WhileWanted() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	first := time.AfterFunc(cancelCheck, func() {
		for !h.job.cancelled.Load() && ctx.Err() == nil {
			time.Sleep(cancelCheck)
		}
		cancel()
	})
	return ctx, func() { first.Stop(); cancel() }
}

func (h host) UseChunk(ref wire.Chunk, decode func([]byte) (task.Sized, error), use func(task.Sized) error) error {
	load := func() (chunk task.Sized, size int64, err error) {
		encoded, err := h.fetchWhole(h.ctx, h.job, ref)
		if err == nil {
			chunk, err = decode(encoded)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("chunk %s: %w", ref.Hash, err)
		}
		return chunk, chunk.Bytes(), nil
	}
	return h.chunks.Use(ref.Hash, load, use)
}

func (h host) KeepScorers(count int) { h.job.client.scorers.Resize(int64(count)) }

func (h host) UseScorer(key task.ScorerKey, use func(*likelihood.Scorer) error) error {
	load := func() (*likelihood.Scorer, int64, error) {
		scorer, err := key.Load()
		return scorer, 1, err
	}
	return h.job.client.scorers.Use(key, load, use)
}
