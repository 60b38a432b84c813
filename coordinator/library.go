package coordinator

import (
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// source encodes chunks on demand, so that the data is not kept twice.
type source interface {
	// appendChunk appends the chunk with the given hash, if it has one.
	appendChunk(dst []byte, hash wire.Hash) (encoded []byte, found bool)
}

// library answers workers' requests for chunks.
type library struct {
	mu      sync.Mutex
	sources []source

	// The chunk last asked for, kept for its later pieces.
	hash    wire.Hash
	encoded []byte
	// reply is room for its last piece and the chunks that follow that.
	reply []byte
}

func (l *library) add(s source) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sources = append(l.sources, s)
}

func (l *library) remove(s source) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sources = slices.DeleteFunc(l.sources, func(other source) bool { return other == s })
}

// refsOf finds the hashes of chunks that are on offer already, as when a fit scores its data on a second grid. It is nil for any others.
func (l *library) refsOf(chunks [][]align.Block) []wire.Chunk {
	l.mu.Lock()
	defer l.mu.Unlock()
	sameMemory := func(a, b []align.Block) bool { return len(a) == len(b) && &a[0] == &b[0] }
	for _, s := range l.sources {
		if other, ok := s.(*binding[[]align.Block]); ok && slices.EqualFunc(other.chunks, chunks, sameMemory) {
			return other.refs
		}
	}
	return nil
}

// piece returns up to limit bytes, which stay valid until the next call.
func (l *library) piece(request wire.PieceRequest, limit int) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if request.Hash != l.hash || len(l.encoded) == 0 {
		l.hash = request.Hash
		l.encoded, _ = l.appendChunk(l.encoded[:0], request.Hash)
	}
	rest := l.encoded[min(request.Offset, len(l.encoded)):]
	if len(rest) == 0 || len(rest) >= limit {
		return rest[:min(limit, len(rest))]
	}
	l.reply = append(l.reply[:0], rest...)
	for _, hash := range request.Then {
		longer, found := l.appendChunk(l.reply, hash)
		if !found || len(longer) > limit {
			break
		}
		l.reply = longer
	}
	return l.reply
}

func (l *library) appendChunk(dst []byte, hash wire.Hash) (encoded []byte, found bool) {
	for _, s := range l.sources {
		if encoded, found := s.appendChunk(dst, hash); found {
			return encoded, true
		}
	}
	return dst, false
}
