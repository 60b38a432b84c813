package coordinator

import (
	"context"
	"fmt"
	"io"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// mostUnderWay bounds the outputs that wait to be read. One reader cannot keep up with more workers than that.
const mostUnderWay = 128

// Room is the number of calls of [Pool.Produce] that keep the present workers busy.
func (p *Pool) Room() int {
	return min(wire.TasksPerSlot*max(int(p.counters.threads.Load()), 1), mostUnderWay)
}

// Produce runs one job whose output may have any length, and returns that once it is whole. The
// kinds of job, and their inputs, are private to this release. Seconds is a guess at the job's
// time, whose scale is corrected by the earlier jobs of its kind. With no workers it waits for one.
func (p *Pool) Produce(ctx context.Context, kind string, input []byte, seconds float64) (io.ReadCloser, error) {
	only := column{chunk: wire.Chunk{Width: 1}, weight: max(seconds, shortestTask.Seconds())}
	item := input
	if len(input) > wire.MaxChunkBytes {
		return nil, fmt.Errorf("a job needs %d bytes of data, but a worker takes at most %d", len(input), wire.MaxChunkBytes)
	}
	if len(input) > p.bodyLimit()/2 {
		item, only.chunk.Hash, only.chunk.Size = nil, wire.HashOf(input), len(input)
		offer := &loneChunk{only.chunk.Hash, input}
		p.library.add(offer)
		defer p.library.remove(offer)
	}
	g := newGrid(wire.Kind(kind), nil, []column{only})
	shared, _ := p.timings.LoadOrStore(kind, g.timing)
	g.timing = shared.(*timing)
	r, err := newRound(g, [][]byte{item}, p.bodyLimit(), nil)
	if err != nil {
		return nil, err
	}
	if err := p.run(ctx, []*round{r}); err != nil {
		return nil, err
	}
	packed, err := r.output.open()
	return wire.UnpackOutput(packed), err
}

// produce is [Pool.Produce] for an output that is needed in memory.
func (p *Pool) produce(ctx context.Context, kind string, input []byte, seconds float64) ([]byte, error) {
	output, err := p.Produce(ctx, kind, input, seconds)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	return io.ReadAll(output)
}

// loneChunk is the input of one job.
type loneChunk struct {
	hash    wire.Hash
	encoded []byte
}

func (c *loneChunk) appendChunk(dst []byte, hash wire.Hash) ([]byte, bool) {
	if hash != c.hash {
		return dst, false
	}
	return append(dst, c.encoded...), true
}
