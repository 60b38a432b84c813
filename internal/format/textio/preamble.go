package textio

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
)

// Preamble describes what may come before a file's first line of data.
type Preamble struct {
	// Begins reports whether a line, trimmed and perhaps cut short, is that first line.
	Begins func(line []byte) bool
	// IsHeader tells which lines that start with # are no comments.
	IsHeader func(line []byte) bool
	// Formats names what is expected, for a message.
	Formats string
}

// Skip moves past blank lines, comments and headings to the first line of data.
func (p Preamble) Skip(c *Cursor) error {
	const sampleSize, maxHeadings = 4096, 5
	var firstHeading error
	for headings := 0; ; {
		ahead, err := c.Peek(sampleSize)
		if errors.Is(err, io.EOF) {
			return cmp.Or(firstHeading, errors.New("the file is empty but for blank lines and comments"))
		}
		if err != nil {
			return err
		}
		line, _, _ := bytes.Cut(ahead[:min(len(ahead), sampleSize)], []byte{'\n'})
		if len(line) > 0 && IsSpace(line[0]) {
			c.Advance(1)
			continue
		}
		line = bytes.TrimSpace(line)
		if bytes.ContainsRune(line, '\r') {
			return c.Errorf("%w", ErrBareCarriageReturn)
		}
		comment := len(line) == 0 || line[0] == '#' && !p.IsHeader(line) || bytes.HasPrefix(line, []byte("track "))
		if !comment {
			if p.Begins(line) {
				return nil
			}
			unknown := c.Errorf("%s does not begin %s (if it is a title, put # before it)", Excerpt(line), p.Formats)
			headings++
			if !isHeading(line) || headings > maxHeadings {
				return unknown
			}
			firstHeading = cmp.Or(firstHeading, unknown)
		}
		if _, err := c.ReadLine(); err != nil {
			return err
		}
	}
}

// isHeading reports whether a line is a title or column names, and cannot be
// damaged data: it has no number among its fields and is not a run of bases.
func isHeading(line []byte) bool {
	startsWithDigit := func(field []byte) bool { return IsDigit(field[0]) }
	return utf8.Valid(line) && !slices.ContainsFunc(Cells(line), startsWithDigit) &&
		len(bytes.Trim(line, "ACGTNacgtn ")) > 0
}
