package wire

import (
	"encoding/json"
	"fmt"
	"time"
)

const (
	// HeartbeatInterval is the time between a worker's heartbeats.
	HeartbeatInterval = time.Second
	// MaxSlots is the most tasks that a worker may run at once.
	MaxSlots = 4096
)

// Phase is where a worker is in its life.
type Phase string

// A worker serves, then finishes what it is running, then leaves.
const (
	Serving  Phase = "serving"
	Draining Phase = "draining"
	Left     Phase = "left"
)

// Heartbeat announces a worker. It is sent on the same connection as results, so
// an attempt that it does not list has been answered already or has not arrived.
type Heartbeat struct {
	Worker   ID       `json:"worker"`
	Host     string   `json:"host"`
	Phase    Phase    `json:"phase"`
	Slots    int      `json:"slots"`
	Kernel   string   `json:"kernel"`
	Numerics Numerics `json:"numerics"`
	// Attempts lists what is queued or running, for each coordinator.
	Attempts map[ID][]uint64 `json:"attempts,omitempty"`
	// Cells counts all the cells computed, and so shows progress.
	Cells int64 `json:"cells"`
	// CellsPerSecond and Load, the share of slot time in use, cover the last interval.
	CellsPerSecond float64 `json:"cells_per_second"`
	Load           float64 `json:"load"`
	Chunks         int     `json:"chunks"`
	ChunkBytes     int64   `json:"chunk_bytes"`
}

// DecodeHeartbeat parses and checks a heartbeat.
func DecodeHeartbeat(data []byte) (Heartbeat, error) {
	var beat Heartbeat
	if err := json.Unmarshal(data, &beat); err != nil {
		return beat, fmt.Errorf("malformed heartbeat: %w", err)
	}
	if beat.Slots < 1 || beat.Slots > MaxSlots {
		return beat, fmt.Errorf("malformed heartbeat: it offers %d slots", beat.Slots)
	}
	if beat.Phase != Serving && beat.Phase != Draining && beat.Phase != Left {
		return beat, fmt.Errorf("malformed heartbeat: the phase %.20q is unknown", beat.Phase)
	}
	beat.Host, beat.Kernel = Printable(beat.Host), Printable(beat.Kernel)
	return beat, nil
}

// Fit announces a coordinator.
type Fit struct {
	Coordinator ID            `json:"coordinator"`
	Label       string        `json:"label"`
	Age         time.Duration `json:"age"`
	Workers     int           `json:"workers"`
	Evaluations int64         `json:"evaluations"`
}

// DecodeFit parses a coordinator's announcement.
func DecodeFit(data []byte) (Fit, error) {
	var fit Fit
	if err := json.Unmarshal(data, &fit); err != nil {
		return fit, fmt.Errorf("malformed announcement of a fit: %w", err)
	}
	fit.Label = Printable(fit.Label)
	return fit, nil
}
