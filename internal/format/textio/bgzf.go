package textio

import (
	"errors"
	"io"
)

// bgzfEnd is the empty block that ends every file from bgzip. Other blocks
// share its first four bytes and its extra field, "BC".
const bgzfEnd = "\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff\x06\x00BC\x02\x00\x1b\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// bgzfWatcher keeps both ends of a stream. A file from bgzip that is cut
// between two blocks is still valid gzip, and only its last block tells.
type bgzfWatcher struct {
	raw        io.Reader
	head, tail []byte
}

func (w *bgzfWatcher) Read(p []byte) (int, error) {
	const size = len(bgzfEnd)
	n, err := w.raw.Read(p)
	w.head = append(w.head, p[:min(n, size-len(w.head))]...)
	w.tail = append(w.tail, p[max(n-size, 0):n]...)
	w.tail = w.tail[:copy(w.tail, w.tail[max(len(w.tail)-size, 0):])]
	if errors.Is(err, io.EOF) && isBGZF(w.head) && string(w.tail) != bgzfEnd {
		err = errTruncated
	}
	return n, err
}
