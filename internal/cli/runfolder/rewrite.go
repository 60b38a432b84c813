package runfolder

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
)

// Rewrite replaces some files of a saved run with those that derive makes from
// the others. It holds the folder meanwhile, so that no run can change it.
func Rewrite(path string, guard atomicfile.Guard, derive func() ([]File, error)) error {
	f := &Folder{Path: path}
	if err := f.claim(); err != nil {
		return err
	}
	defer f.Close()
	files, err := derive()
	if err != nil {
		return err
	}
	return f.writeChecked(files, guard.CheckOwn)
}

// Export writes files that were drawn from runs into a folder that holds no run,
// or into a new one if path is empty. It returns the folder.
func Export(path string, guard atomicfile.Guard, files []File) (string, error) {
	path, created, err := Create(path, "coalswarm-report")
	if err != nil {
		return "", err
	}
	f := &Folder{Path: path, created: created}
	if err := f.claim(); err != nil {
		return "", err
	}
	defer f.Close()
	if f.has(ResultFile) || f.has(openCheckpoint) {
		return "", fmt.Errorf("%s holds a run, whose own report would be lost; choose another --out", path)
	}
	return path, f.writeChecked(files, guard.Check)
}

// writeChecked writes nothing unless every file passes a check.
func (f *Folder) writeChecked(files []File, check func(path string) error) error {
	for _, file := range files {
		if err := check(f.pathOf(file.Name)); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := f.write(file); err != nil {
			return err
		}
	}
	return nil
}
