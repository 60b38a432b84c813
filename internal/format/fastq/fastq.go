// Package fastq reads FASTQ records of any length, whose bases and qualities may fill many lines.
package fastq

import (
	"bytes"
	"errors"
	"io"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// The characters of the lowest quality, 0, and of the highest.
const (
	LowestQuality  = '!'
	highestQuality = '~'
)

// Record is the sequence at a cursor. Read its bases, and then its qualities.
type Record struct {
	// Name is the first word of the header.
	Name   string
	Header textio.Place
	// Length and Lines are those of the bases.
	Length, Lines int64

	text *textio.Cursor
}

// Begins reports whether a line can be the first of a FASTQ file.
func Begins(line []byte) bool { return line[0] == '@' }

// Next consumes a record's header. At the end of the text it returns io.EOF.
func Next(text *textio.Cursor) (*Record, error) {
	for {
		at := text.Place
		line, err := text.ReadLine()
		if err != nil {
			return nil, err
		}
		line = textio.Trim(line)
		if len(line) == 0 {
			continue
		}
		name, _ := textio.CutField(line[1:])
		if !Begins(line) || len(name) == 0 {
			return nil, at.Errorf("%s is not @ and a name: has the record before it more qualities than bases?", textio.Excerpt(line))
		}
		return &Record{Name: string(name), Header: at, text: text}, nil
	}
}

// nextPiece consumes what is buffered of a line, without the white space around it.
func (r *Record) nextPiece() (piece []byte, at textio.Place, err error) {
	for {
		ahead, err := r.text.Peek(1)
		if err != nil {
			return nil, at, err
		}
		if textio.IsSpace(ahead[0]) {
			r.text.Advance(1)
			continue
		}
		piece, _, _ = bytes.Cut(ahead, []byte{'\n'})
		piece, at = textio.Trim(piece), r.text.Place
		r.text.Consume(len(piece), 0)
		return piece, at, nil
	}
}

// EachBases hands over the bases in pieces. An error from use gains the line's number.
func (r *Record) EachBases(use func(bases []byte) error) error {
	for line := int64(0); ; {
		bases, at, err := r.nextPiece()
		if errors.Is(err, io.EOF) {
			return r.Header.Errorf("record %s has no line with +, and no qualities: is the file cut short?", textio.Printable(r.Name))
		}
		if err != nil {
			return err
		}
		if bases[0] == '+' && at.Line != line {
			_, err := r.text.ReadLine() // the rest of the line, which may repeat the name
			return textio.EndOfText(err)
		}
		if at.Line != line {
			line = at.Line
			r.Lines++
		}
		if err := use(bases); err != nil {
			return at.Errorf("%w", err)
		}
		r.Length += int64(len(bases))
	}
}

// EachQualities hands over a character for each base, in pieces. Only their number tells where they end, as @ is one of them.
func (r *Record) EachQualities(use func(qualities []byte)) error {
	for left := r.Length; left > 0; {
		qualities, at, err := r.nextPiece()
		if errors.Is(err, io.EOF) {
			return r.Header.Errorf("record %s has %d bases but %d qualities: is the file cut short?",
				textio.Printable(r.Name), r.Length, r.Length-left)
		}
		if err != nil {
			return err
		}
		left -= int64(len(qualities))
		if left < 0 {
			return at.Errorf("the qualities of record %s do not end after its %d bases", textio.Printable(r.Name), r.Length)
		}
		for _, quality := range qualities {
			if quality < LowestQuality || quality > highestQuality {
				return at.Errorf("%q is not a quality", []byte{quality})
			}
		}
		use(qualities)
	}
	return nil
}
