package textio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/pgzip"
)

const (
	// A block of bgzip is a gzip stream of its own, whose header ends with its size less 1.
	bgzfHeaderSize = 18
	// batchSize is the text that one goroutine inflates, and batchesAhead the most that run at once.
	batchSize    = 4 * BufferSize
	batchesAhead = 3
)

func isBGZF(head []byte) bool {
	return len(head) >= bgzfHeaderSize && bytes.HasPrefix(head, []byte(bgzfEnd[:4])) && string(head[10:16]) == bgzfEnd[10:16]
}

// bgzfReader inflates the blocks of bgzip side by side. The one library that does so inflates at a third of the speed.
type bgzfReader struct {
	stored *bufio.Reader
	// queue has the batches that were started, in order, and spare those that can be used again.
	queue, spare []*batch
	// err is what ended the blocks. It is nil if other gzip follows, which rest then reads.
	ended bool
	err   error
	rest  io.ReadCloser
}

type batch struct {
	stored, text, unread []byte
	inflater             gzip.Reader
	running              sync.WaitGroup
	err                  error
}

func (r *bgzfReader) Read(p []byte) (int, error) {
	for {
		for !r.ended && len(r.queue) <= batchesAhead {
			r.startBatch()
		}
		if len(r.queue) == 0 {
			return r.readRest(p)
		}
		first := r.queue[0]
		first.running.Wait()
		if first.err != nil {
			return 0, first.err
		}
		if len(first.unread) > 0 {
			n := copy(p, first.unread)
			first.unread = first.unread[n:]
			return n, nil
		}
		r.queue, r.spare = slices.Delete(r.queue, 0, 1), append(r.spare, first)
	}
}

func (r *bgzfReader) readRest(p []byte) (int, error) {
	if r.err == nil && r.rest == nil {
		rest, err := newGzipReader(r.stored)
		r.err = err
		if err == nil {
			r.rest = rest
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	return r.rest.Read(p)
}

func newGzipReader(stored io.Reader) (*pgzip.Reader, error) {
	return pgzip.NewReaderN(stored, 4*BufferSize, 4)
}

func (r *bgzfReader) startBatch() {
	b := &batch{}
	if last := len(r.spare) - 1; last >= 0 {
		b, r.spare = r.spare[last], r.spare[:last]
	}
	b.stored = b.stored[:0]
	size := 0
	for !r.ended && max(size, len(b.stored)) < batchSize {
		size += r.addBlock(b)
	}
	if len(b.stored) > 0 {
		r.queue = append(r.queue, b)
		b.running.Go(func() { b.inflate(size) })
	}
}

// addBlock returns the size of the block's text, which ends it.
func (r *bgzfReader) addBlock(b *batch) int {
	const largestText = 1 << 16
	head, err := r.stored.Peek(bgzfHeaderSize)
	if !isBGZF(head) {
		r.ended = true
		if len(head) == 0 || EndOfText(err) != nil {
			r.err = err
		}
		return 0
	}
	start, size := len(b.stored), max(int(binary.LittleEndian.Uint16(head[bgzfHeaderSize-2:]))+1, bgzfHeaderSize)
	b.stored = slices.Grow(b.stored, size)[:start+size]
	if _, err := io.ReadFull(r.stored, b.stored[start:]); err != nil {
		r.ended, r.err, b.stored = true, err, b.stored[:start]
		return 0
	}
	return int(min(binary.LittleEndian.Uint32(b.stored[len(b.stored)-4:]), largestText))
}

func (b *batch) inflate(size int) {
	// Asking for a byte more makes the library check the last block's sum.
	b.text = slices.Grow(b.text[:0], size+1)[:size+1]
	n, err := 0, b.inflater.Reset(bytes.NewReader(b.stored))
	for err == nil && n <= size {
		var more int
		more, err = b.inflater.Read(b.text[n:])
		n += more
	}
	if err == nil {
		err = gzip.ErrChecksum // the text is longer than its blocks say
	}
	b.unread, b.err = b.text[:n], EndOfText(err)
}

// Close leaves any batch to end by itself, since it reads only memory.
func (r *bgzfReader) Close() error {
	if r.rest != nil {
		return r.rest.Close()
	}
	return nil
}
