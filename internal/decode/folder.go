package decode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is where a decoding is saved. Its files wait in a hidden folder
// inside it, until all are whole.
type Folder struct {
	Path    string
	staging string
	created bool
	names   []string
}

// OpenFolder claims a folder that holds no decoding. If path is empty it makes a new one in the folder of the run.
func OpenFolder(path, run string) (f *Folder, err error) {
	f = &Folder{Path: path, created: true}
	if path == "" {
		f.Path = filepath.Join(run, "decode")
		err = os.Mkdir(f.Path, 0o777)
		for number := 2; errors.Is(err, fs.ErrExist); number++ {
			f.Path = filepath.Join(run, fmt.Sprintf("decode-%d", number))
			err = os.Mkdir(f.Path, 0o777)
		}
	} else {
		_, err = os.Stat(path)
		f.created, err = err != nil, os.MkdirAll(path, 0o777)
	}
	if err == nil {
		err = f.refuseToReplace(indexFile)
	}
	if err == nil {
		f.staging, err = os.MkdirTemp(f.Path, ".unfinished-")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --out", err)
	}
	return f, nil
}

func (f *Folder) refuseToReplace(name string) error {
	path := filepath.Join(f.Path, name)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and decode replaces no file", path)
	}
	return nil
}

func (f *Folder) create(name string) (*os.File, error) {
	if err := f.refuseToReplace(name); err != nil {
		return nil, err
	}
	f.names = append(f.names, name)
	return os.Create(filepath.Join(f.staging, name))
}

// commit moves the files into place, unless another decoding got there first.
func (f *Folder) commit() error {
	err := f.refuseToReplace(indexFile)
	for i := 0; i < len(f.names) && err == nil; i++ {
		err = os.Rename(filepath.Join(f.staging, f.names[i]), filepath.Join(f.Path, f.names[i]))
	}
	return err
}

// Close removes what is unfinished, and the folder too if it is new and empty.
func (f *Folder) Close() {
	os.RemoveAll(f.staging)
	if f.created {
		os.Remove(f.Path) // fails unless it is empty
	}
}
