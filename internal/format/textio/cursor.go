package textio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// BufferSize is how much a Cursor reads at once.
	BufferSize = 64 << 10
	// maxLine limits even a line whose length was announced. Text taken with Peek has no limit.
	maxLine = 1 << 30
)

// Place is a position in decoded text.
type Place struct {
	Offset int64
	Line   int64 // counted from 1
}

// Errorf makes an error that names the line.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", p.Line, fmt.Errorf(format, args...))
}

// Cursor walks through text and knows its place. Slices that it returns last
// until the next call of Peek or ReadLine.
type Cursor struct {
	Place
	// LineLimit is the longest line that ReadLine takes, 16 MB unless changed.
	LineLimit int
	// Announced, if set, lets a line pass LineLimit by as much as its format has
	// announced. It is given the line's start, and bounds the length in bytes.
	// A damaged file is thus refused before its line fills the memory.
	Announced func(start []byte) (least, most int64)
	// LastLine is the number of the line that EachLine has handed over.
	LastLine int64

	ctx    context.Context
	text   io.Reader
	buffer []byte
	unread []byte
	err    error // what ended the text
}

// NewCursor starts at the first line of some text. Reading ends with ctx.
func NewCursor(ctx context.Context, text io.Reader) *Cursor {
	return &Cursor{Place: Place{Line: 1}, LineLimit: 16 << 20, ctx: ctx, text: text}
}

// Over is a cursor with the same context and limit, on other text.
func (c *Cursor) Over(text io.Reader) *Cursor {
	other := NewCursor(c.ctx, text)
	other.LineLimit = c.LineLimit
	return other
}

// Reset turns to other text, which begins at the given place.
func (c *Cursor) Reset(text io.Reader, start Place) {
	c.Place = start
	c.text = text
	c.unread = nil
	c.err = nil
}

// ReadFile opens a file as Open does and hands it to read, whose error gains the file's name.
func ReadFile(ctx context.Context, path string, read func(*Cursor) error) error {
	text, err := Open(path)
	if err != nil {
		return err
	}
	defer text.Close()
	if err := read(NewCursor(ctx, text)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Peek returns the next bytes without consuming them: at least n, unless the
// text ends sooner. With none left it returns io.EOF.
func (c *Cursor) Peek(n int) ([]byte, error) {
	if len(c.unread) < n && c.err == nil {
		c.fill(max(n, BufferSize))
	}
	switch {
	case len(c.unread) >= n:
	case !errors.Is(c.err, io.EOF):
		return nil, Place{Line: c.Line + CountLines(c.unread)}.Errorf("%w", c.err)
	case len(c.unread) == 0:
		return nil, io.EOF
	}
	return c.unread, nil
}

func (c *Cursor) fill(size int) {
	c.buffer = slices.Grow(c.buffer[:0], size)[:size]
	filled := copy(c.buffer, c.unread)
	for c.err = c.ctx.Err(); filled < size && c.err == nil; {
		var n int
		n, c.err = c.text.Read(c.buffer[filled:])
		filled += n
	}
	c.unread = c.buffer[:filled]
}

// Buffered is what Peek could return without reading.
func (c *Cursor) Buffered() []byte { return c.unread }

// Advance consumes n of the bytes that Peek returned.
func (c *Cursor) Advance(n int) { c.Consume(n, CountLines(c.unread[:n])) }

// Consume is Advance for callers that have counted the line ends.
func (c *Cursor) Consume(n int, lines int64) {
	c.unread = c.unread[n:]
	c.Offset += int64(n)
	c.Line += lines
}

// ReadLine consumes a line and returns it without its "\n".
func (c *Cursor) ReadLine() ([]byte, error) {
	limit := c.LineLimit
	for searched := 0; ; {
		if end := bytes.IndexByte(c.unread[searched:], '\n'); end >= 0 {
			line := c.unread[:searched+end]
			c.Consume(len(line)+1, 1)
			return line, nil
		}
		searched = len(c.unread)
		if searched >= limit {
			var err error
			limit, err = c.longerLimit()
			if err != nil {
				return nil, err
			}
		}
		ahead, err := c.Peek(min(2*searched+1, limit))
		if err != nil {
			return nil, err
		}
		if len(ahead) == searched {
			c.Consume(searched, 0)
			return ahead, nil
		}
	}
}

// longerLimit is the limit for the unfinished line that is buffered, if that may go on.
func (c *Cursor) longerLimit() (int, error) {
	if c.Announced == nil {
		return 0, c.Errorf("the line is longer than %d MB", c.LineLimit>>20)
	}
	least, most := c.Announced(c.unread)
	limit := int(min(int64(c.LineLimit)+most, maxLine))
	switch {
	case max(least, int64(len(c.unread))) >= maxLine:
		return 0, c.Errorf("the line is longer than %d MB: split the sequence into shorter pieces", maxLine>>20)
	case len(c.unread) >= limit:
		return 0, c.Errorf("the line is longer than %d MB, far more than the file announces: is it damaged?", limit>>20)
	}
	return limit, nil
}

// EachLine hands every remaining line that is not blank to use, without the
// white space around it. An error from use gains the line's number.
func (c *Cursor) EachLine(use func(line []byte) error) error {
	for {
		at := c.Place
		line, err := c.ReadLine()
		if err != nil {
			return EndOfText(err)
		}
		line = Trim(line)
		if len(line) == 0 {
			continue
		}
		c.LastLine = at.Line
		if err := use(line); err != nil {
			return at.Errorf("%w", err)
		}
	}
}

// Rest consumes all that is left. Size is a guess at its length.
func (c *Cursor) Rest(size int) ([]byte, error) {
	for want := max(size, len(c.unread)) + 1; ; want *= 2 {
		ahead, err := c.Peek(want)
		if len(ahead) < want {
			c.Consume(len(ahead), 0)
			return ahead, EndOfText(err)
		}
	}
}

// EndOfText turns io.EOF into success.
func EndOfText(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
