package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/coalswarm/coalswarm/internal/base/homedir"
)

// Path is the value of a flag that names a file or folder. In a run file it is relative to that file.
type Path string

// Set implements pflag.Value.
func (p *Path) Set(text string) error {
	*p = Path(homedir.Expand(text))
	return nil
}

func (p *Path) String() string { return string(*p) }

// Type implements pflag.Value.
func (*Path) Type() string { return "string" }

// Expand lists the files that a path or glob names, relative to dir.
func Expand(dir, pattern string) ([]string, error) {
	if home, rest, found := homedir.Cut(pattern); found {
		dir, pattern = home, "./"+rest
	}
	if path := relativeTo(dir, pattern); exists(path) {
		return []string{path}, nil
	}
	escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(dir)
	paths, err := filepath.Glob(relativeTo(escaped, pattern))
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("no file matches %s", relativeTo(dir, pattern))
	}
	return paths, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func relativeTo(dir, path string) string {
	path = homedir.Expand(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
