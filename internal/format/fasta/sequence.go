// Package fasta reads FASTA records of any length without holding them in memory.
package fasta

import (
	"bytes"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Record locates one sequence.
type Record struct {
	// Name is the first word of the header.
	Name         string
	Header, Body textio.Place
	// Length is set by Index.
	Length int64
}

// Begins reports whether a line can be the first of a FASTA file.
func Begins(line []byte) bool { return line[0] == '>' }

// ReadHeader consumes a line that starts with ">". At the end of the text it returns io.EOF.
func ReadHeader(c *textio.Cursor) (*Record, error) {
	header := c.Place
	line, err := c.ReadLine()
	if err != nil {
		return nil, err
	}
	name, _ := textio.CutField(bytes.TrimPrefix(line, []byte{'>'}))
	if len(name) == 0 {
		return nil, header.Errorf("the FASTA record has no name")
	}
	return &Record{Name: string(name), Header: header, Body: c.Place}, nil
}

// peekSequence returns the next text of the sequence at the cursor, up to limit
// bytes. It is empty at the sequence's end.
func peekSequence(c *textio.Cursor, limit int) ([]byte, error) {
	ahead, err := c.Peek(1)
	ahead, _, _ = bytes.Cut(ahead[:min(len(ahead), limit)], []byte{'>'})
	return ahead, textio.EndOfText(err)
}

// ReadBases fills bases from the sequence at the cursor, leaving out white
// space. The result is shorter only at the sequence's end.
func ReadBases(c *textio.Cursor, bases []byte) ([]byte, error) {
	filled := 0
	for filled < len(bases) {
		text, err := peekSequence(c, len(bases)-filled)
		if len(text) == 0 {
			return bases[:filled], err
		}
		start, lines := filled, int64(0)
		for rest := text; ; lines++ {
			end := bytes.IndexByte(rest, '\n')
			if end < 0 {
				filled += copy(bases[filled:], rest)
				break
			}
			filled += copy(bases[filled:], rest[:end])
			if end > 0 && rest[end-1] == '\r' {
				filled--
			}
			rest = rest[end+1:]
		}
		if added := bases[start:filled]; countBlanks(added) > 0 {
			filled = start + len(slices.DeleteFunc(added, textio.IsSpace))
		}
		c.Consume(len(text), lines)
	}
	return bases, nil
}

// countBlanks counts the white space other than "\n".
func countBlanks(text []byte) int {
	return bytes.Count(text, []byte{' '}) + bytes.Count(text, []byte{'\t'}) + bytes.Count(text, []byte{'\r'})
}
