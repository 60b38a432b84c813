package wire

import (
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
)

// A task's output is compressed on its way, since a server copies each byte several times.
// Its blocks are small enough to stay in the cache.
const outputBlock = 128 << 10

// Their buffers are larger than most outputs, so packers and unpackers are reused.
var (
	packers = sync.Pool{New: func() any {
		return s2.NewWriter(nil, s2.WriterConcurrency(1), s2.WriterBlockSize(outputBlock))
	}}
	unpackers = sync.Pool{New: func() any { return s2.NewReader(nil, s2.ReaderMaxBlockSize(outputBlock)) }}
)

// PackOutput compresses into w all that produce writes. Two processors may give different bytes.
func PackOutput(w io.Writer, produce func(io.Writer) error) error {
	packer := packers.Get().(*s2.Writer)
	packer.Reset(w)
	if err := produce(packer); err != nil {
		return err
	}
	err := packer.Close()
	packer.Reset(nil)
	packers.Put(packer)
	return err
}

// UnpackOutput reverses PackOutput, and checks each block's sum. Closing the result closes packed.
func UnpackOutput(packed io.ReadCloser) io.ReadCloser {
	unpacker := unpackers.Get().(*s2.Reader)
	unpacker.Reset(packed)
	return &unpacked{unpacker, packed}
}

type unpacked struct {
	unpacker *s2.Reader // nil once closed
	packed   io.Closer
}

func (u *unpacked) Read(text []byte) (int, error) {
	if u.unpacker == nil {
		return 0, io.ErrClosedPipe
	}
	return u.unpacker.Read(text)
}

func (u *unpacked) Close() error {
	if u.unpacker != nil {
		u.unpacker.Reset(nil)
		unpackers.Put(u.unpacker)
		u.unpacker = nil
	}
	return u.packed.Close()
}
