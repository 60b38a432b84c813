package align

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/ziphmm"
)

// listFiles gives the files to read and, for PairFiles, the kind of pair in each.
func (o *Options) listFiles(paths []string) (all []string, kinds [][2]int, err error) {
	if len(paths) > 0 && len(o.PairFiles) > 0 {
		return nil, nil, fmt.Errorf("%s has no kind of pair: with --pair-files, give every file that way, and quote each glob", paths[0])
	}
	for _, files := range o.PairFiles {
		kind := [2]int{slices.Min(files.Populations[:]), slices.Max(files.Populations[:])}
		if known := len(o.PopulationNames); kind[0] < 0 || known > 0 && kind[1] >= known {
			return nil, nil, fmt.Errorf("--pair-files %s: the model's populations are %s", kindName(kind), textio.List(o.PopulationNames))
		}
		found := ExpandFolders(files.Paths)
		all, kinds = append(all, found...), append(kinds, slices.Repeat([][2]int{kind}, len(found))...)
	}
	all = append(all, ExpandFolders(paths)...)
	if len(all) == 0 {
		return nil, nil, errors.New("no data files given")
	}
	return all, kinds, refuseRepeats(all)
}

// ExpandFolders replaces a folder of ZipHMM folders, such as Jocx makes, with
// those. The result is the paths of Dataset.Inputs.
func ExpandFolders(paths []string) (expanded []string) {
	for _, path := range paths {
		found := []string{path}
		if isFolder(path) {
			if folders := ziphmm.Find(path); len(folders) > 0 {
				found = folders
			}
		}
		expanded = append(expanded, found...)
	}
	return expanded
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path != textio.Stdin && err == nil && info.IsDir()
}

func kindName(kind [2]int) string { return fmt.Sprintf("%d%d", kind[0]+1, kind[1]+1) }

// refuseRepeats finds a file that is given twice, under any two names.
func refuseRepeats(paths []string) error {
	type file struct {
		path string
		info os.FileInfo
	}
	alike := map[[2]int64][]file{}
	for i, path := range paths {
		if path == textio.Stdin {
			if slices.Contains(paths[:i], path) {
				return errors.New("standard input (-) is given twice")
			}
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		key := [2]int64{info.Size(), info.ModTime().UnixNano()}
		for _, earlier := range alike[key] {
			if os.SameFile(earlier.info, info) {
				return fmt.Errorf("%s: the same file is given twice (first as %s)", path, earlier.path)
			}
		}
		alike[key] = append(alike[key], file{path, info})
	}
	return nil
}
