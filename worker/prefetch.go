package worker

import (
	"bytes"
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// A request costs the coordinator more than a small chunk's bytes do, and the worker a
// round trip. So the request for one chunk also asks for the next ones that its job lacks.

// prefetched is a chunk that was asked for before its turn.
type prefetched struct {
	ref     wire.Chunk
	job     *job
	settled chan struct{}
	encoded []byte // once settled; nil if it did not come
}

// prefetcher holds the prefetched chunks of all threads, so that no two fetch the same one.
type prefetcher struct {
	mu     sync.Mutex
	chunks map[wire.Hash]*prefetched
}

// take removes a chunk that was asked for early, or returns nil.
func (p *prefetcher) take(hash wire.Hash) *prefetched {
	p.mu.Lock()
	defer p.mu.Unlock()
	chunk := p.chunks[hash]
	delete(p.chunks, hash)
	return chunk
}

// claim lists the chunks that follow one in a job and that nobody has, up to so many bytes. Pass them to settle.
func (p *prefetcher) claim(j *job, after wire.Hash, room int, held func(wire.Hash) bool) (claimed []*prefetched) {
	p.mu.Lock()
	defer p.mu.Unlock()
	next := 1 + slices.IndexFunc(j.Chunks, func(ref wire.Chunk) bool { return ref.Hash == after })
	for _, ref := range j.Chunks[next:] {
		if p.chunks[ref.Hash] != nil || held(ref.Hash) {
			continue
		}
		room -= ref.Size
		if room < 0 {
			break
		}
		p.chunks[ref.Hash] = &prefetched{ref: ref, job: j, settled: make(chan struct{})}
		claimed = append(claimed, p.chunks[ref.Hash])
	}
	return claimed
}

// settle shares out the bytes that followed the first chunk of a reply, if any did.
func settle(claimed []*prefetched, received []byte) {
	for _, chunk := range claimed {
		size := min(chunk.ref.Size, len(received))
		if size == chunk.ref.Size {
			chunk.encoded = bytes.Clone(received[:size]) // or else one that is kept would hold the whole reply
		}
		received = received[size:]
		close(chunk.settled)
	}
}

// drop forgets what a job that has ended did not use.
func (p *prefetcher) drop(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, ref := range j.Chunks {
		if chunk := p.chunks[ref.Hash]; chunk != nil && chunk.job == j {
			delete(p.chunks, ref.Hash)
		}
	}
}
