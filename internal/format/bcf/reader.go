// Package bcf decodes BCF 2.2, the binary form of VCF. It gives records their
// names and spells their values as VCF does; what they mean is for package vcf.
package bcf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	magic = "BCF"
	// maxSize limits the header, and each record.
	maxSize = 256 << 20
	// lengthsSize is the start of a record, which gives the sizes of its two parts.
	lengthsSize = 8
)

var errTruncated = errors.New("the BCF is truncated")

// Reader reads the records of one file.
type Reader struct {
	// Header is the text of the VCF's header.
	Header []byte

	data           *textio.Cursor
	contigs, words dictionary
}

// Begins reports whether the data at a cursor are BCF, of any version.
func Begins(data *textio.Cursor) bool {
	ahead, _ := data.Peek(len(magic) + 1) // its reader meets the error again
	return len(ahead) > len(magic) && bytes.HasPrefix(ahead, []byte(magic)) && ahead[len(magic)] < '\t'
}

// NewReader reads the header of data that [Begins] accepts.
func NewReader(data *textio.Cursor) (*Reader, error) {
	const preambleSize = len(magic) + 2 + 4
	r := &Reader{data: data}
	ahead, err := r.peek(preambleSize)
	if err != nil {
		return nil, err
	}
	if major, minor := ahead[len(magic)], ahead[len(magic)+1]; major != 2 || minor != 2 {
		return nil, errors.New("this BCF is not of version 2.2: have the program that made it write VCF")
	}
	size := int64(binary.LittleEndian.Uint32(ahead[len(magic)+2:]))
	if size > maxSize {
		return nil, fmt.Errorf("the BCF's header claims over %d MB: is the file damaged?", maxSize>>20)
	}
	end := preambleSize + int(size)
	ahead, err = r.peek(end)
	if err != nil {
		return nil, err
	}
	r.Header = bytes.Clone(bytes.TrimRight(ahead[preambleSize:end], "\x00"))
	data.Consume(end, 0)
	return r, r.readDictionaries()
}

// peek wants n bytes. Its buffer grows with the data, and not with what a damaged file claims.
func (r *Reader) peek(n int) ([]byte, error) {
	ahead := r.data.Buffered()
	for len(ahead) < n {
		want := min(n, 2*len(ahead)+textio.BufferSize)
		var err error
		ahead, err = r.data.Peek(want)
		if textio.EndOfText(err) != nil {
			return nil, errors.Unwrap(err) // without a line number
		}
		if len(ahead) < want {
			return nil, errTruncated
		}
	}
	return ahead, nil
}

// Next consumes a record and returns it as stored, which lasts until the next call. At the end it returns io.EOF.
func (r *Reader) Next() ([]byte, error) {
	ahead, err := r.peek(lengthsSize)
	if err != nil {
		if errors.Is(err, errTruncated) && len(r.data.Buffered()) == 0 {
			return nil, io.EOF
		}
		return nil, err
	}
	size := storedSize(ahead)
	if size > maxSize {
		return nil, fmt.Errorf("it claims over %d MB: is the file damaged?", maxSize>>20)
	}
	ahead, err = r.peek(int(size))
	if err != nil {
		return nil, err
	}
	r.data.Consume(int(size), 0)
	return ahead[:size], nil
}

// Cut splits the first record from some data. It is nil if they do not hold all of it.
func Cut(data []byte) (stored, rest []byte) {
	if len(data) < lengthsSize || storedSize(data) > int64(len(data)) {
		return nil, nil
	}
	return data[:storedSize(data)], data[storedSize(data):]
}

func storedSize(record []byte) int64 {
	return lengthsSize + int64(binary.LittleEndian.Uint32(record)) + int64(binary.LittleEndian.Uint32(record[4:]))
}
