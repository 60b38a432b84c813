// Package homedir expands ~ where no shell has: in run files, within quotes and after --flag=.
package homedir

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// Expand replaces a leading ~ or ~user by that home folder.
func Expand(path string) string {
	if home, rest, found := Cut(path); found {
		return filepath.Join(home, rest)
	}
	return path
}

// Cut splits a path into the home folder that it starts with and the rest. It
// finds none if the user is unknown, since a file's name may start with ~ too.
func Cut(path string) (home, rest string, found bool) {
	first, rest, _ := strings.Cut(path, "/")
	name, found := strings.CutPrefix(first, "~")
	if !found {
		return "", "", false
	}
	if name == "" {
		home, err := os.UserHomeDir()
		return home, rest, err == nil
	}
	owner, err := user.Lookup(name)
	if err != nil {
		return "", "", false
	}
	return owner.HomeDir, rest, true
}
