// Package configs holds the example data, run files and workflow that are built into coalswarm.
package configs

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

//go:embed *.yaml example.* aml/*.yaml aml/*.py models/*.yaml snakemake/Snakefile snakemake/config.yaml
var files embed.FS

// Write copies the examples to a folder, which must be new or empty, since a
// user may have edited an earlier copy.
func Write(folder string) error {
	if entries, err := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", folder)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(path, 0o777)
		}
		content, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		return renameio.WriteFile(path, content, 0o666)
	})
}
