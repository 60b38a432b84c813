package runfolder

import "github.com/coalswarm/coalswarm/internal/base/atomicfile"

// Rewrite replaces some files of a saved run with those that derive makes from
// the others. It holds the folder meanwhile, so that no run can change it.
func Rewrite(path string, guard atomicfile.Guard, derive func() ([]File, error)) error {
	f := &Folder{Path: path}
	if err := f.claim(); err != nil {
		return err
	}
	defer f.Close()
	files, err := derive()
	for i := 0; i < len(files) && err == nil; i++ {
		err = guard.CheckOwn(f.pathOf(files[i].Name))
	}
	for i := 0; i < len(files) && err == nil; i++ {
		err = f.write(files[i])
	}
	return err
}
