package align

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/coalswarm/coalswarm/internal/textio"
)

// source is a file as a reader meets it, with the cursor on its first line of data.
type source struct {
	*cursor
	path  string
	opts  Options
	spool *os.File // the text of a pipe that must be read twice
}

// contigName names the one sequence of a format that has no contig names.
func (s *source) contigName() string { return filepath.Base(s.path) }

// allowRereading must precede reread. It copies what is left of a pipe to a
// temporary file, which release frees.
func (s *source) allowRereading() (release func(), err error) {
	if info, err := os.Stat(s.path); s.path != textio.Stdin && err == nil && info.Mode().IsRegular() {
		return func() {}, nil
	}
	if s.spool, err = os.CreateTemp("", "coalswarm-*"); err != nil {
		return nil, fmt.Errorf("a pipe of this format needs a temporary file: %w", err)
	}
	release = func() { s.spool.Close() }
	start := s.place
	// Without a name, the file cannot outlive the process.
	if err := errors.Join(os.Remove(s.spool.Name()), s.fillSpool()); err != nil {
		release()
		return nil, err
	}
	s.cursor = s.rereadSpool(start)
	return release, nil
}

func (s *source) fillSpool() error {
	for {
		ahead, err := s.peek(1)
		if err != nil {
			return endOfText(err)
		}
		if _, err := s.spool.WriteAt(ahead, s.offset); err != nil {
			return fmt.Errorf("copying the pipe to a temporary file: %w", err)
		}
		s.advance(len(ahead))
	}
}

func (s *source) rereadSpool(start place) *cursor {
	return newCursor(s.ctx, io.NewSectionReader(s.spool, start.offset, math.MaxInt64-start.offset), start)
}

// reread calls use with a second cursor, set at a place that the first has passed.
func (s *source) reread(start place, use func(*cursor) error) error {
	if s.spool != nil {
		return use(s.rereadSpool(start))
	}
	text, err := textio.Open(s.path)
	if err != nil {
		return err
	}
	defer text.Close()
	if _, err := io.CopyN(io.Discard, text, start.offset); err != nil {
		return start.errorf("reading the file again: %w", err)
	}
	return use(newCursor(s.ctx, text, start))
}
