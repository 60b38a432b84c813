package align

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
)

// format is one kind of input file.
type format struct {
	name string
	// begins reports whether a line, trimmed and perhaps cut short, can be the
	// first line of data.
	begins func(line []byte) bool
	// read takes the file to its end and feeds every builder its pair.
	read func(*source, []*trackBuilder) error
}

// formats is in the order of trial: a multihetsep row can be all digits too.
var formats = []format{
	{"fasta", beginsFASTA, readFASTA},
	{"multihetsep", beginsMultihetsep, readMultihetsep},
	{"symbols", beginsSymbols, readSymbols},
}

const (
	// sampleSize is how much of a line recognise looks at.
	sampleSize  = 4096
	maxHeadings = 5
)

// recognise moves past blank lines, comments and headings to the first line of
// data, and returns its format.
func recognise(c *cursor) (*format, error) {
	var firstHeading error
	for headings := 0; ; {
		ahead, err := c.peek(sampleSize)
		if errors.Is(err, io.EOF) {
			if firstHeading != nil {
				return nil, firstHeading
			}
			return nil, errors.New("the file is empty but for blank lines and comments")
		}
		if err != nil {
			return nil, err
		}
		line, _, _ := bytes.Cut(ahead[:min(len(ahead), sampleSize)], []byte{'\n'})
		if len(line) > 0 && isSpace(line[0]) {
			c.advance(1)
			continue
		}
		if line = bytes.TrimSpace(line); bytes.ContainsRune(line, '\r') {
			return nil, c.errorf("lines end in a bare carriage return: save the file with LF or CRLF line ends")
		}
		if len(line) > 0 && line[0] != '#' {
			if i := slices.IndexFunc(formats, func(f format) bool { return f.begins(line) }); i >= 0 {
				return &formats[i], nil
			}
			unknown := c.errorf("%s does not begin FASTA, multihetsep or 0/1/2 text (if it is a title, put # before it)", excerpt(line))
			if headings++; !isHeading(line) || headings > maxHeadings {
				return nil, unknown
			}
			if firstHeading == nil {
				firstHeading = unknown
			}
		}
		if _, err := c.readLine(); err != nil {
			return nil, err
		}
	}
}

// isHeading reports whether a line is a title or column names, and cannot be
// damaged data: it has no number among its fields and is not a run of bases.
func isHeading(line []byte) bool {
	startsWithDigit := func(field []byte) bool { return isDigit(field[0]) }
	fields := bytes.FieldsFunc(line, func(r rune) bool { return r <= ' ' || r == ',' || r == ';' || r == '"' })
	return utf8.Valid(line) && !slices.ContainsFunc(fields, startsWithDigit) &&
		len(bytes.Trim(line, "ACGTNacgtn ")) > 0
}
