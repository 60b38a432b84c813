package align

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	bufferSize = 64 << 10
	// maxLine limits rows and headers. Sequence lines may have any length.
	maxLine = 16 << 20
)

// place is a position in decoded text.
type place struct {
	offset int64
	line   int64 // counted from 1
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", p.line, fmt.Errorf(format, args...))
}

// cursor walks through text and knows its place. Slices that it returns last
// until the next call of peek or readLine.
type cursor struct {
	place
	ctx    context.Context
	text   io.Reader
	buffer []byte
	unread []byte
	err    error // what ended the text
}

func newCursor(ctx context.Context, text io.Reader, start place) *cursor {
	return &cursor{place: start, ctx: ctx, text: text}
}

// peek returns the next bytes without consuming them: at least n, unless the
// text ends sooner. With none left it returns io.EOF.
func (c *cursor) peek(n int) ([]byte, error) {
	if len(c.unread) < n && c.err == nil {
		c.fill(max(n, bufferSize))
	}
	switch {
	case len(c.unread) >= n:
	case !errors.Is(c.err, io.EOF):
		return nil, place{line: c.line + countLines(c.unread)}.errorf("%w", c.err)
	case len(c.unread) == 0:
		return nil, io.EOF
	}
	return c.unread, nil
}

func (c *cursor) fill(size int) {
	c.buffer = slices.Grow(c.buffer[:0], size)[:size]
	filled := copy(c.buffer, c.unread)
	for c.err = c.ctx.Err(); filled < size && c.err == nil; {
		var n int
		n, c.err = c.text.Read(c.buffer[filled:])
		filled += n
	}
	c.unread = c.buffer[:filled]
}

// advance consumes n of the bytes that peek returned.
func (c *cursor) advance(n int) { c.consume(n, countLines(c.unread[:n])) }

// consume is advance for callers that have counted the line ends.
func (c *cursor) consume(n int, lines int64) {
	c.unread = c.unread[n:]
	c.offset += int64(n)
	c.line += lines
}

// readLine consumes a line and returns it without its "\n".
func (c *cursor) readLine() ([]byte, error) {
	for want := 1; want <= maxLine; {
		ahead, err := c.peek(want)
		if err != nil {
			return nil, err
		}
		if end := bytes.IndexByte(ahead, '\n'); end >= 0 {
			c.consume(end+1, 1)
			return ahead[:end], nil
		}
		if len(ahead) < want {
			c.consume(len(ahead), 0)
			return ahead, nil
		}
		want = 2 * len(ahead)
	}
	return nil, c.errorf("the line is longer than %d MB", maxLine>>20)
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// isSpace reports whether c separates fields or lines.
func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutField splits off the first field, which is empty if text is blank.
func cutField(text []byte) (field, rest []byte) {
	start := 0
	for start < len(text) && isSpace(text[start]) {
		start++
	}
	end := start
	for end < len(text) && (text[end] > ' ' || !isSpace(text[end])) {
		end++
	}
	return text[start:end], text[end:]
}

// excerpt quotes the start of some text for a message.
func excerpt(text []byte) string {
	const most = 40
	if text = bytes.TrimSpace(text); len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}

// endOfText turns io.EOF into success.
func endOfText(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
