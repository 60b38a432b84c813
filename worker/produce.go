package worker

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// produce sends all but the end of a job's output, which it leaves in the thread's values.
func (h host) produce(producer task.Producer) (err error) {
	if h.job.Items.Len() != 1 || len(h.job.Chunks) != 1 {
		return errors.New("a task with an output needs one item and one chunk")
	}
	input := h.job.Items.First()
	if ref := h.job.Chunks[0]; ref.Size > 0 {
		if input, err = h.fetchWhole(h.ctx, h.job, ref); err != nil {
			return fmt.Errorf("chunk %s: %w", ref.Hash, err)
		}
	}
	wanted, stop := h.WhileWanted()
	defer stop()
	h.values = h.values[:0]
	return h.Cell(func() error {
		return wire.PackOutput(output{h, wanted}, func(packed io.Writer) error { return producer(wanted, input, packed) })
	})
}

// output cuts what a job writes into pieces.
type output struct {
	host
	wanted context.Context
}

func (o output) Write(text []byte) (int, error) {
	limit := wire.BodyLimit(o.nc.MaxPayload())
	for rest := text; len(rest) > 0; {
		if len(o.values) >= limit {
			if err := o.sendPiece(); err != nil {
				return 0, err
			}
		}
		fits := min(len(rest), limit-len(o.values))
		o.values, rest = append(o.values, rest[:fits]...), rest[fits:]
	}
	return len(text), nil
}

// sendPiece waits for the coordinator's receipt, so that no piece is lost unnoticed and none pile up in the server.
func (o output) sendPiece() error {
	piece := wire.Result{Attempt: o.job.Attempt, Outcome: wire.Piece, Values: o.values}
	o.message, o.values = piece.Append(o.message[:0]), o.values[:0]
	ctx, cancel := context.WithTimeout(o.wanted, lastTimeout)
	defer cancel()
	if _, err := o.nc.RequestWithContext(ctx, o.subjects.Result(o.job.Coordinator), o.message); err != nil {
		return fmt.Errorf("sending output: %w: %w", errUnreachable, err)
	}
	return nil
}
