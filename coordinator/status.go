package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// Nobody knows how many will answer, so Status listens for this long.
const statusWindow = 500 * time.Millisecond

// PoolStatus lists who answered [Status].
type PoolStatus struct {
	Workers []WorkerStatus `json:"workers"`
	Fits    []FitStatus    `json:"fits"`
}

// WorkerStatus is a worker's account of itself.
type WorkerStatus struct {
	ID       string `json:"id"`
	Host     string `json:"host"`
	Threads  int    `json:"threads"`
	Kernel   string `json:"kernel"`
	Draining bool   `json:"draining"`
	// Chunks and ChunkBytes describe the data that it holds.
	Chunks     int   `json:"chunks"`
	ChunkBytes int64 `json:"chunk_bytes"`
	// Cells counts the pairs of a history and a chunk that it has scored.
	Cells int64 `json:"cells"`
	// CellsPerSecond and Load, the share of thread time in use, cover the last second.
	CellsPerSecond float64 `json:"cells_per_second"`
	Load           float64 `json:"load"`
}

// FitStatus is a coordinator's account of itself.
type FitStatus struct {
	ID          string  `json:"id"`
	Label       string  `json:"label"`
	Seconds     float64 `json:"seconds"`
	Workers     int     `json:"workers"`
	Evaluations int64   `json:"evaluations"`
}

// Status lists the workers and running fits that answer within half a second.
// An empty pool name means "default".
func Status(ctx context.Context, nc *nats.Conn, pool string) (PoolStatus, error) {
	subjects, err := wire.NewSubjects(pool)
	if err != nil {
		return PoolStatus{}, err
	}
	answers := make(chan *nats.Msg, inboxSize)
	heartbeats, heartbeatErr := nc.ChanSubscribe(subjects.Heartbeat(), answers)
	announcements, fitErr := nc.ChanSubscribe(subjects.Fit(), answers)
	defer unsubscribe([]*nats.Subscription{heartbeats, announcements})
	if err := cmp.Or(heartbeatErr, fitErr, sayHello(ctx, nc, subjects)); err != nil {
		return PoolStatus{}, fmt.Errorf("asking the pool: %w", err)
	}

	beats, fits := map[wire.ID]wire.Heartbeat{}, map[wire.ID]wire.Fit{}
	window := time.After(statusWindow)
	for {
		select {
		case msg := <-answers:
			if msg.Sub == heartbeats {
				if beat, err := wire.DecodeHeartbeat(msg.Data); err == nil {
					beats[beat.Worker] = beat
				}
			} else if fit, err := wire.DecodeFit(msg.Data); err == nil {
				fits[fit.Coordinator] = fit
			}
		case <-window:
			return summarise(beats, fits), nil
		case <-ctx.Done():
			return PoolStatus{}, ctx.Err()
		}
	}
}

func summarise(beats map[wire.ID]wire.Heartbeat, fits map[wire.ID]wire.Fit) PoolStatus {
	status := PoolStatus{Workers: []WorkerStatus{}, Fits: []FitStatus{}}
	for _, id := range slices.Sorted(maps.Keys(beats)) {
		if beat := beats[id]; beat.Phase != wire.Left {
			status.Workers = append(status.Workers, WorkerStatus{
				ID: id.String(), Host: beat.Host, Threads: beat.Slots, Kernel: beat.Kernel,
				Draining: beat.Phase == wire.Draining, Chunks: beat.Chunks, ChunkBytes: beat.ChunkBytes,
				Cells: beat.Cells, CellsPerSecond: beat.CellsPerSecond, Load: beat.Load,
			})
		}
	}
	slices.SortStableFunc(status.Workers, func(a, b WorkerStatus) int { return cmp.Compare(a.Host, b.Host) })
	for _, id := range slices.Sorted(maps.Keys(fits)) {
		fit := fits[id]
		status.Fits = append(status.Fits, FitStatus{
			ID: id.String(), Label: fit.Label, Seconds: fit.Age.Seconds(), Workers: fit.Workers, Evaluations: fit.Evaluations,
		})
	}
	return status
}
