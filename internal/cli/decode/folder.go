package decode

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// Folder is where a decoding is saved. Its files wait in a hidden folder
// inside it, until all are whole.
type Folder struct {
	Path    string
	guard   atomicfile.Guard
	mode    fs.FileMode
	staging string
	created bool
	names   []string
}

// OpenFolder claims a folder for files of some mode. If path is empty it makes a new one in the folder of the run.
func OpenFolder(path, run string, guard atomicfile.Guard, mode fs.FileMode) (f *Folder, err error) {
	f = &Folder{guard: guard, mode: mode}
	f.Path, f.created, err = runfolder.Create(path, filepath.Join(run, "decode"))
	if err == nil {
		f.staging, err = os.MkdirTemp(f.Path, ".unfinished-")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --out", err)
	}
	if err := f.check(indexFile); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// check refuses a name that the decoding may not take.
func (f *Folder) check(name string) error { return f.guard.Check(filepath.Join(f.Path, name)) }

func (f *Folder) create(name string) (*os.File, error) {
	f.names = append(f.names, name)
	return os.OpenFile(filepath.Join(f.staging, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode)
}

// commit moves the files into place, unless others got there first.
func (f *Folder) commit() error {
	for _, name := range f.names {
		if err := f.check(name); err != nil {
			return err
		}
	}
	for _, name := range f.names {
		if err := os.Rename(filepath.Join(f.staging, name), filepath.Join(f.Path, name)); err != nil {
			return err
		}
	}
	return nil
}

// Close removes what is unfinished, and the folder too if it is new and empty.
func (f *Folder) Close() {
	os.RemoveAll(f.staging)
	if f.created {
		os.Remove(f.Path) // fails unless it is empty
	}
}
