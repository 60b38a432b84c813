package decoding

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// A page travels as fields, each after its length: one with its count of windows and its tracts, and one for each text.
const (
	wordBytes = 8
	// mostFieldBytes is far beyond a page's text, unless a contig's name fills a book.
	mostFieldBytes = 1 << 30
)

func (p *Page) write(out io.Writer) error {
	summary := binary.LittleEndian.AppendUint64(nil, uint64(p.Windows))
	for _, t := range p.Tracts {
		for _, word := range []uint64{uint64(t.Start), uint64(t.End), uint64(t.Called), math.Float64bits(t.Expected), uint64(len(t.Contig))} {
			summary = binary.LittleEndian.AppendUint64(summary, word)
		}
		summary = append(summary, t.Contig...)
	}
	for _, field := range append([][]byte{summary}, p.Texts...) {
		if _, err := out.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(field)))); err != nil {
			return err
		}
		if _, err := out.Write(field); err != nil {
			return err
		}
	}
	return nil
}

// ReadPage reads the next of a job's output. After the last, the error is io.EOF.
func (l *Layout) ReadPage(in io.Reader) (*Page, error) {
	summary, err := readField(in, nil)
	if err != nil {
		return nil, err
	}
	p := l.newPage()
	err = p.readSummary(summary)
	for i := 0; i < len(p.Texts) && err == nil; i++ {
		p.Texts[i], err = readField(in, p.Texts[i])
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("reading a worker's page: %w", err)
	}
	return p, nil
}

func readField(in io.Reader, room []byte) ([]byte, error) {
	var length [wordBytes]byte
	if _, err := io.ReadFull(in, length[:]); err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint64(length[:])
	if size > mostFieldBytes {
		return nil, fmt.Errorf("a page claims %d bytes", size)
	}
	field := slices.Grow(room[:0], int(size))[:size]
	if read, err := io.ReadFull(in, field); read < len(field) && errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return field, nil
}

func (p *Page) readSummary(summary []byte) error {
	const tractWords = 5
	next := func() (word uint64) {
		word, summary = binary.LittleEndian.Uint64(summary), summary[wordBytes:]
		return word
	}
	if len(summary) < wordBytes {
		return io.ErrUnexpectedEOF
	}
	for p.Windows = int64(next()); len(summary) >= tractWords*wordBytes; {
		t := Tract{Start: int64(next()), End: int64(next()), Called: int64(next()), Expected: math.Float64frombits(next())}
		size := next()
		if size > uint64(len(summary)) {
			return io.ErrUnexpectedEOF
		}
		t.Contig, summary = string(summary[:size]), summary[size:]
		p.Tracts = append(p.Tracts, t)
	}
	if len(summary) > 0 {
		return io.ErrUnexpectedEOF
	}
	return nil
}
