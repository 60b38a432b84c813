package coordinator

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// binding offers some chunks, and a kind of task on them, to a pool's workers.
type binding[C any] struct {
	kind     task.Kind[C]
	settings []byte
	chunks   []C
	// cost guesses the seconds that a cell takes. Measurements soon correct its scale.
	cost func(chunk C, itemSize int) float64

	pool   *Pool
	refs   []wire.Chunk // without widths
	byHash map[wire.Hash]int
	grids  sync.Map // by item size
	closed atomic.Bool
}

// open hashes the chunks, unless it has their refs, and lets workers fetch them.
func (b *binding[C]) open(p *Pool) error {
	b.pool, b.byHash = p, map[wire.Hash]int{}
	var encoded []byte
	for _, chunk := range b.chunks[len(b.refs):] {
		encoded = b.kind.Append(encoded[:0], chunk)
		if len(encoded) > wire.MaxChunkBytes {
			return b.kind.TooLarge(chunk)
		}
		b.refs = append(b.refs, wire.Chunk{Hash: wire.HashOf(encoded), Size: len(encoded)})
	}
	for i := range b.refs {
		b.byHash[b.refs[i].Hash] = i
	}
	p.library.add(b)
	return nil
}

func (b *binding[C]) close() {
	b.closed.Store(true)
	b.pool.library.remove(b)
}

func (b *binding[C]) appendChunk(dst []byte, hash wire.Hash) ([]byte, bool) {
	i, found := b.byHash[hash]
	if !found {
		return dst, false
	}
	return b.kind.Append(dst, b.chunks[i]), true
}

// grid returns the grid whose cells suit items of some size.
func (b *binding[C]) grid(itemSize int) *grid {
	known, found := b.grids.Load(itemSize)
	if !found {
		columns := make([]column, len(b.chunks))
		for i, chunk := range b.chunks {
			columns[i] = column{chunk: b.refs[i], weight: b.cost(chunk, itemSize)}
			columns[i].chunk.Width = b.kind.Width(chunk, itemSize)
			if b.kind.Detail != nil {
				columns[i].chunk.Detail = b.kind.Detail(chunk)
			}
		}
		known, _ = b.grids.LoadOrStore(itemSize, newGrid(b.kind.Name, b.settings, columns))
	}
	return known.(*grid)
}

// run shares items evenly among as few rounds of at most largest as will do.
func (b *binding[C]) run(
	ctx context.Context, items [][]byte, itemSize, largest int, store func(item, column int, cell wire.Values),
) (err error) {
	rounds := make([]*round, (len(items)+largest-1)/largest)
	for i := range rounds {
		from, to := i*len(items)/len(rounds), (i+1)*len(items)/len(rounds)
		storeInRound := func(item, column int, cell wire.Values) { store(from+item, column, cell) }
		rounds[i], err = newRound(b.grid(itemSize), items[from:to], b.pool.bodyLimit(), storeInRound)
		if err != nil {
			return err
		}
	}
	return b.pool.run(ctx, rounds)
}
