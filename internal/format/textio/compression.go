package textio

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/dsnet/compress/bzip2"
	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
)

const (
	// signatureSize is enough of a file's start to tell its compression.
	signatureSize = 16
	// maxWindow limits the text that a decoder holds to refer back to. Several files are read at once.
	maxWindow = 512 << 20
)

// decompress undoes the compression, if any, that raw starts with. Each decoder
// is one that notices a cut at any byte, which the libraries that bundle them do not.
func decompress(raw io.Reader, readAhead bool) (io.ReadCloser, error) {
	stored := bufio.NewReaderSize(&bgzfWatcher{raw: raw}, BufferSize/4)
	signature, err := stored.Peek(signatureSize)
	if err := EndOfText(err); err != nil {
		return nil, err
	}
	switch mimetype.Detect(signature).Extension() {
	case ".gz":
		if !readAhead {
			return gzip.NewReader(stored)
		}
		if head, _ := stored.Peek(bgzfHeaderSize); isBGZF(head) { // the reader meets an error again
			return &bgzfReader{stored: stored}, nil
		}
		return newGzipReader(stored)
	case ".zst":
		options := []zstd.DOption{zstd.WithDecoderMaxWindow(maxWindow)}
		if !readAhead {
			options = append(options, zstd.WithDecoderConcurrency(1))
		}
		decoder, err := zstd.NewReader(stored, options...)
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case ".xz":
		decoder, err := xz.NewReader(stored, maxWindow)
		return io.NopCloser(decoder), err
	case ".bz2":
		return bzip2.NewReader(stored, nil)
	case ".lz4":
		return io.NopCloser(lz4.NewReader(stored)), nil
	case ".zip":
		return nil, errors.New("this is a zip archive or a spreadsheet: unpack it, or save the sheet as text")
	}
	return io.NopCloser(stored), nil
}

var errTruncated = errors.New("the compressed file is truncated")

// explain rewords a decompressor's error. It also keeps "unexpected EOF" from
// callers of io.ReadFull, who would take it for a short final read.
func explain(err error) error {
	const tooWide = "the file was compressed with a window of over %d MB: unpack it with %s, or pipe that command into -"
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, xz.ErrBuf):
		return errTruncated
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return fmt.Errorf(tooWide, maxWindow>>20, "zstd -dc --long=31 FILE")
	case errors.Is(err, xz.ErrMemlimit):
		return fmt.Errorf(tooWide, maxWindow>>20, "xz -dc FILE")
	}
	return err
}
