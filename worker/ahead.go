package worker

import (
	"bytes"
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// A request costs the coordinator more than a small chunk's bytes do, and the worker a
// round trip. So the request for one chunk also asks for the next ones that its job lacks.

// early is a chunk that was asked for before its turn.
type early struct {
	ref     wire.Chunk
	job     *job
	settled chan struct{}
	encoded []byte // once settled; nil if it did not come
}

// ahead holds the early chunks of all threads, so that no two fetch the same one.
type ahead struct {
	mu     sync.Mutex
	chunks map[wire.Hash]*early
}

// take removes a chunk that was asked for early, or returns nil.
func (a *ahead) take(hash wire.Hash) *early {
	a.mu.Lock()
	defer a.mu.Unlock()
	chunk := a.chunks[hash]
	delete(a.chunks, hash)
	return chunk
}

// claim lists the chunks that follow one in a job and that nobody has, up to so many bytes. Pass them to settle.
func (a *ahead) claim(j *job, after wire.Hash, room int, held func(wire.Hash) bool) (claimed []*early) {
	a.mu.Lock()
	defer a.mu.Unlock()
	next := 1 + slices.IndexFunc(j.Chunks, func(ref wire.Chunk) bool { return ref.Hash == after })
	for _, ref := range j.Chunks[next:] {
		if a.chunks[ref.Hash] != nil || held(ref.Hash) {
			continue
		}
		if room -= ref.Size; room < 0 {
			break
		}
		a.chunks[ref.Hash] = &early{ref: ref, job: j, settled: make(chan struct{})}
		claimed = append(claimed, a.chunks[ref.Hash])
	}
	return claimed
}

// settle shares out the bytes that followed the first chunk of a reply, if any did.
func settle(claimed []*early, received []byte) {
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
func (a *ahead) drop(j *job) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, ref := range j.Chunks {
		if chunk := a.chunks[ref.Hash]; chunk != nil && chunk.job == j {
			delete(a.chunks, ref.Hash)
		}
	}
}
