package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

const (
	// maxFetches keeps a large worker from filling the coordinator's uplink.
	maxFetches = 4
	// A request for a piece is repeated with twice the timeout, between these limits.
	firstTimeout = 2 * time.Second
	lastTimeout  = 8 * time.Second
)

var errUnreachable = errors.New("the coordinator did not answer")

// fetchWhole gets one of a job's chunks, and checks it.
func (w *worker) fetchWhole(ctx context.Context, j *job, ref wire.Chunk) (encoded []byte, err error) {
	if chunk := w.prefetcher.take(ref.Hash); chunk != nil {
		<-chunk.settled
		encoded = chunk.encoded
	}
	if encoded == nil {
		if encoded, err = w.fetchWithNext(ctx, j, ref); err != nil {
			return nil, err
		}
	}
	if wire.HashOf(encoded) != ref.Hash {
		return nil, errors.New("it is corrupt: its hash does not match")
	}
	w.counters.fetches.Add(1)
	return encoded, nil
}

// fetchWithNext also asks for as many of the job's next chunks as one message holds.
func (w *worker) fetchWithNext(ctx context.Context, j *job, ref wire.Chunk) ([]byte, error) {
	claimed := w.prefetcher.claim(j, ref.Hash, wire.BodyLimit(w.nc.MaxPayload())-ref.Size, w.chunks.Has)
	var then []wire.Hash
	for _, chunk := range claimed {
		then = append(then, chunk.ref.Hash)
	}
	received, err := w.fetch(ctx, j.Coordinator, ref, then)
	size := min(ref.Size, len(received))
	settle(claimed, received[size:])
	if size < len(received) {
		return bytes.Clone(received[:size]), err
	}
	return received, err
}

// fetch allocates as pieces arrive, not on the word of ref.Size.
func (w *worker) fetch(ctx context.Context, from wire.ID, ref wire.Chunk, then []wire.Hash) (encoded []byte, err error) {
	w.fetches <- struct{}{}
	defer func() { <-w.fetches }()
	for len(encoded) < ref.Size {
		piece, err := w.fetchPiece(ctx, from, wire.PieceRequest{Hash: ref.Hash, Offset: len(encoded), Then: then})
		switch {
		case err != nil:
			return nil, fmt.Errorf("%w: %w", errUnreachable, err)
		case len(piece) == 0:
			return nil, fmt.Errorf("the coordinator has only %d of its %d bytes", len(encoded), ref.Size)
		case encoded == nil:
			encoded = piece
		default:
			encoded = append(encoded, piece...)
		}
		w.counters.fetchedBytes.Add(int64(len(piece)))
	}
	return encoded, nil
}

func (w *worker) fetchPiece(ctx context.Context, from wire.ID, request wire.PieceRequest) ([]byte, error) {
	for timeout := firstTimeout; ; timeout *= 2 {
		try, cancel := context.WithTimeout(ctx, timeout)
		reply, err := w.nc.RequestWithContext(try, w.subjects.Chunk(from), request.Encode())
		cancel()
		if err == nil {
			return reply.Data, nil
		}
		if !errors.Is(err, context.DeadlineExceeded) || timeout >= lastTimeout {
			return nil, err
		}
	}
}
