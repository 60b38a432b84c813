package wire

import (
	"io"

	"github.com/klauspost/compress/s2"
)

// A task's output is compressed on its way, since a server copies each byte several times.
// Its blocks are small enough to stay in the cache.
const outputBlock = 128 << 10

// PackOutput compresses into w until it is closed. Two processors may give different bytes.
func PackOutput(w io.Writer) io.WriteCloser {
	return s2.NewWriter(w, s2.WriterConcurrency(1), s2.WriterBlockSize(outputBlock))
}

// UnpackOutput reverses PackOutput, and checks each block's sum.
func UnpackOutput(packed io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{s2.NewReader(packed, s2.ReaderMaxBlockSize(outputBlock)), packed}
}
