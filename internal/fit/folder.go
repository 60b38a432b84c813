package fit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const (
	defaultFolder = "coalswarm-run"
	resultFile    = "result.json"
	lockFile      = ".lock"
)

// Folder is the output folder of a run, locked against other runs.
type Folder struct {
	Path    string
	lock    *flock.Flock
	created bool
}

// OpenFolder claims a folder that holds no run, or makes a new one if path is empty.
func OpenFolder(path string) (*Folder, error) {
	f := &Folder{Path: path}
	if err := f.create(); err != nil {
		return nil, err
	}
	f.lock = flock.New(filepath.Join(f.Path, lockFile))
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", f.Path, err)
	} else if !locked {
		return nil, fmt.Errorf("another run is using %s; choose another --out", f.Path)
	}
	if _, err := os.Stat(filepath.Join(f.Path, resultFile)); err == nil {
		f.Close()
		return nil, fmt.Errorf("%s already holds a result; choose another --out, or remove it", f.Path)
	}
	return f, nil
}

func (f *Folder) create() error {
	if f.Path != "" {
		_, err := os.Stat(f.Path)
		f.created = err != nil
		return os.MkdirAll(f.Path, 0o777)
	}
	f.Path, f.created = defaultFolder, true
	err := os.Mkdir(f.Path, 0o777)
	for number := 2; errors.Is(err, fs.ErrExist); number++ {
		f.Path = fmt.Sprintf("%s-%d", defaultFolder, number)
		err = os.Mkdir(f.Path, 0o777)
	}
	return err
}

// Save writes each file whole or not at all, and result.json last.
func (f *Folder) Save(r *Result) error {
	result, err := r.JSON()
	for _, file := range []struct {
		name    string
		content []byte
	}{{"estimates.tsv", r.estimatesTable()}, {"trace.tsv", r.traceTable()}, {resultFile, result}} {
		if err == nil {
			err = renameio.WriteFile(filepath.Join(f.Path, file.name), file.content, 0o666, renameio.WithTempDir(f.Path))
		}
	}
	return err
}

// Close releases the folder, and removes it if this run made it and left nothing there.
func (f *Folder) Close() {
	os.Remove(f.lock.Path())
	f.lock.Close()
	if f.created {
		os.Remove(f.Path) // fails unless it is empty
	}
}
