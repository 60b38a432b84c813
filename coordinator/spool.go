package coordinator

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// spoolBytes is the most of one output that waits in memory. With mostUnderWay, that makes 1 GiB in all.
const spoolBytes = 8 << 20

// spool holds an attempt's output until it is read. Making the worker wait for
// the reader instead could block the slot that an earlier job needs.
type spool struct {
	pieces [][]byte
	size   int
	// file has no name, so nobody else can open it and it cannot be left behind.
	file *os.File
}

// add keeps a piece, which must not change afterwards.
func (s *spool) add(piece []byte) error {
	s.pieces, s.size = append(s.pieces, piece), s.size+len(piece)
	if s.size <= spoolBytes {
		return nil
	}
	if err := s.moveToFile(); err != nil {
		return fmt.Errorf("keeping a worker's output in a temporary file; TMPDIR chooses the folder: %w", err)
	}
	return nil
}

func (s *spool) moveToFile() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "coalswarm-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	for _, piece := range s.pieces {
		if _, err := s.file.Write(piece); err != nil {
			return err
		}
	}
	s.pieces = nil
	return nil
}

// open hands over all that was added.
func (s *spool) open() (io.ReadCloser, error) {
	if s.file != nil {
		_, err := s.file.Seek(0, io.SeekStart)
		return s.file, err
	}
	readers := make([]io.Reader, len(s.pieces))
	for i, piece := range s.pieces {
		readers[i] = bytes.NewReader(piece)
	}
	return io.NopCloser(io.MultiReader(readers...)), nil
}

func (s *spool) discard() {
	if s.file != nil {
		s.file.Close()
	}
	*s = spool{}
}
