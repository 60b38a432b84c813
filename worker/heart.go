package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// heart announces a worker: each second, when asked, and after a reconnection.
type heart struct {
	*worker
	hello      *nats.Subscription
	asked      chan struct{}
	connection chan nats.Status
	ticker     *time.Ticker

	heartbeat wire.Heartbeat
	lastTick  time.Time
	lastStats Stats
}

func newHeart(w *worker) (*heart, error) {
	numerics, err := task.OwnNumerics()
	if err != nil {
		return nil, err
	}
	host, err := os.Hostname()
	if err != nil {
		host = "an unknown host"
	}
	h := &heart{
		worker: w, asked: make(chan struct{}, 1), lastTick: time.Now(), lastStats: w.counters.Stats(),
		heartbeat: wire.Heartbeat{Worker: w.id, Host: host, Slots: w.threads, Kernel: likelihood.Kernel(), Numerics: numerics},
	}
	h.hello, err = w.nc.Subscribe(w.subjects.Hello(), func(*nats.Msg) {
		select {
		case h.asked <- struct{}{}:
		default: // one heartbeat answers everyone
		}
	})
	if err != nil {
		return nil, fmt.Errorf("joining the pool: %w", err)
	}
	h.connection = w.nc.StatusChanged(nats.CONNECTED, nats.CLOSED)
	h.ticker = time.NewTicker(wire.HeartbeatInterval)
	return h, nil
}

func (h *heart) stop() {
	h.ticker.Stop()
	h.nc.RemoveStatusListener(h.connection)
	unsubscribe(h.hello)
}

func (h *heart) beatUntil(done <-chan struct{}, phase wire.Phase) error {
	for !h.nc.IsClosed() {
		h.beat(phase)
		select {
		case <-done:
			return nil
		case <-h.ticker.C:
			h.onTick(time.Now())
		case <-h.asked:
		case <-h.connection:
		}
	}
	return nats.ErrConnectionClosed
}

func (h *heart) onTick(now time.Time) {
	stats, seconds := h.counters.Stats(), max(now.Sub(h.lastTick), time.Millisecond).Seconds()
	h.heartbeat.CellsPerSecond = float64(stats.Cells-h.lastStats.Cells) / seconds
	h.heartbeat.Load = min((stats.Busy-h.lastStats.Busy).Seconds()/seconds/float64(h.threads), 1)
	h.lastTick, h.lastStats = now, stats
	h.queue.forgetIdleClients(now)
}

func (h *heart) beat(phase wire.Phase) {
	beat := &h.heartbeat
	beat.Phase = phase
	beat.Attempts = h.queue.attempts()
	beat.Cells = h.counters.cells.Load()
	beat.Chunks, beat.ChunkBytes = h.chunks.Held()
	h.counters.chunks.Store(int64(beat.Chunks))
	h.counters.chunkBytes.Store(beat.ChunkBytes)
	data, err := json.Marshal(beat)
	if err == nil {
		err = h.nc.Publish(h.subjects.Heartbeat(), data)
	}
	h.noteUnsent(err)
}
