package align

import (
	"bytes"
	"slices"
)

// fastaRecord locates one sequence of a FASTA file.
type fastaRecord struct {
	name   string
	header place
	body   place
	length int64 // known once the sequence has been passed
}

// readHeader consumes a line that starts with ">".
func readHeader(c *cursor) (*fastaRecord, error) {
	header := c.place
	line, err := c.readLine()
	if err != nil {
		return nil, err
	}
	name, _ := cutField(line[1:])
	if len(name) == 0 {
		return nil, header.errorf("the FASTA record has no name")
	}
	return &fastaRecord{name: string(name), header: header, body: c.place}, nil
}

// peekSequence returns the next text of the sequence at the cursor, up to limit
// bytes. It is empty at the sequence's end.
func peekSequence(c *cursor, limit int) ([]byte, error) {
	ahead, err := c.peek(1)
	ahead, _, _ = bytes.Cut(ahead[:min(len(ahead), limit)], []byte{'>'})
	return ahead, endOfText(err)
}

// readBases fills bases from the sequence at the cursor, leaving out white
// space. The result is shorter only at the sequence's end.
func readBases(c *cursor, bases []byte) ([]byte, error) {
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
			filled = start + len(slices.DeleteFunc(added, isSpace))
		}
		c.consume(len(text), lines)
	}
	return bases, nil
}

// skipBases passes what is left of the sequence at the cursor, and counts it.
func skipBases(c *cursor) (count int64, err error) {
	for {
		text, err := peekSequence(c, bufferSize)
		if len(text) == 0 {
			return count, err
		}
		lines := countLines(text)
		count += int64(len(text)-countBlanks(text)) - lines
		c.consume(len(text), lines)
	}
}

// countBlanks counts the white space other than "\n".
func countBlanks(text []byte) int {
	return bytes.Count(text, []byte{' '}) + bytes.Count(text, []byte{'\t'}) + bytes.Count(text, []byte{'\r'})
}
