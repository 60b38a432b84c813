// Package atomicfile writes an output file that appears only once it is whole.
package atomicfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write opens the file before it calls write, so that a bad path shows before any long work.
func Write(path string, write func(io.Writer) error) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, so it is not replaced", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer file.Cleanup() //nolint:errcheck // it only removes what a failure left
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
