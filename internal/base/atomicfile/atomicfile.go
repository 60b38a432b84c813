// Package atomicfile writes an output file that appears only once it is whole,
// and decides which files an output may replace and who may read it.
package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// The permissions of a new file, before the umask.
const (
	Public  fs.FileMode = 0o666
	Private fs.FileMode = 0o600
)

// Write opens the file before it calls write, so that a bad path shows before any
// long work. It replaces any regular file: a user's path goes through a Guard.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if err := checkRegular(path); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(mode))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer file.Cleanup() //nolint:errcheck // it only removes what a failure left
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func checkRegular(path string) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, so it is not replaced", path)
	}
	return nil
}
