// Package textio opens the text that users supply: data, tables and run files.
// Whatever its compression and encoding, callers read plain UTF-8.
package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrEmpty reports a file without a single character.
var ErrEmpty = errors.New("the file is empty")

// Open opens a file, or standard input for "-", and decodes it as Decode does.
// Any other path is a file name, never a command or a URL. Errors from Open name
// the file; those from reading do not.
func Open(path string) (io.ReadCloser, error) {
	raw, err := openRaw(path)
	if err != nil {
		return nil, err
	}
	text, err := Decode(raw)
	if err != nil {
		raw.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return readCloser{text, func() error { return errors.Join(text.Close(), raw.Close()) }}, nil
}

func openRaw(path string) (io.ReadCloser, error) {
	if path == Stdin {
		return io.NopCloser(os.Stdin), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: is a folder, not a file", path)
	}
	return os.Open(path)
}

// Decode undoes gzip, zstd, xz, bzip2 or lz4 compression, drops a byte-order
// mark and converts UTF-16 that has one. Lines that end in a bare CR, as from a
// Mac's spreadsheet, end in LF. Reading fails if the compressed stream is cut
// short. Closing the result leaves raw open.
func Decode(raw io.Reader) (io.ReadCloser, error) { return decode(raw, true) }

func decode(raw io.Reader, readAhead bool) (io.ReadCloser, error) {
	plain, err := decompress(raw, readAhead)
	if err != nil {
		return nil, explain(err)
	}
	text := bufio.NewReaderSize(plain, BufferSize)
	start, err := text.Peek(BufferSize)
	// Transformers copy everything twice, so ordinary text goes past them.
	if EndOfText(err) == nil && len(start) > 0 && start[0] >= utf8.RuneSelf {
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), BufferSize)
		start, err = text.Peek(BufferSize)
	}
	if errors.Is(err, io.EOF) && len(start) == 0 {
		err = ErrEmpty
	}
	if EndOfText(err) != nil {
		_ = plain.Close() // it could only repeat the error
		return nil, explain(err)
	}
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start[:max(len(start)-1, 0)], '\r') >= 0 {
		return readCloser{transform.NewReader(text, runes.Map(lineFeedForReturn)), plain.Close}, nil
	}
	return readCloser{text, plain.Close}, nil
}

func lineFeedForReturn(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

type readCloser struct {
	text  io.Reader
	close func() error
}

func (r readCloser) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	return n, explain(err)
}

func (r readCloser) Close() error { return r.close() }
