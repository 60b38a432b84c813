package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// ModeFor gives the permissions of a file that holds what some others hold. It is
// Public only if every user can read them all. A pipe may come from anywhere, and
// the new file's group may be another, so all else is Private.
func ModeFor(sources []string) fs.FileMode {
	for _, path := range sources {
		if !isPublic(path) {
			return Private
		}
	}
	return Public
}

func isPublic(path string) bool {
	const readable, searchable = 0o044, 0o011
	info, err := os.Stat(path)
	if path == textio.Stdin || err != nil || !info.Mode().IsRegular() || info.Mode()&readable != readable {
		return false
	}
	path, err = realPath(path)
	if err != nil {
		return false
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if folder, err := os.Stat(path); err != nil || folder.Mode()&searchable != searchable {
			return false
		}
	}
	return true
}

// realPath is absolute and free of links.
func realPath(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.EvalSymlinks(path)
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	// Join would cancel "..", which is wrong after a symbolic link.
	return filepath.EvalSymlinks(here + string(filepath.Separator) + path)
}
