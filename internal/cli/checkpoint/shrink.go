package checkpoint

import (
	"fmt"
	"io"
	"os"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
)

// Shrink drops the answers from the checkpoint of a run that has finished. What is left still tells whether a
// command is the same run, and lets that run be computed again if its result is lost.
func Shrink(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := newReader(file)
	if err == nil {
		_, err = r.skipAnswers()
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return atomicfile.Write(path, atomicfile.Public, func(w io.Writer) error {
		if err := r.header.write(w); err != nil || r.best == nil {
			return err
		}
		_, err := w.Write(frameBest(r.best))
		return err
	})
}
