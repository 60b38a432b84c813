package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
)

const figuresFolder = "figures"

// SamplesFolder holds a folder for each individual of fit --per-sample, and the pattern SampleFolders matches those.
const (
	SamplesFolder = "per-sample"
	SampleFolders = SamplesFolder + `/[A-Za-z0-9_-]+`
)

// isOutput matches all that any verb saves in the folder of a run. A run saves
// under no other name, so a clash shows before the work starts.
var isOutput = regexp.MustCompile(`^(` + SampleFolders + `/)?(result\.json|report\.html|model\.demes\.yaml|` +
	`(estimates|history|trace|bootstrap|profile|spectrum|posterior)\.tsv|` + figuresFolder +
	`/(history|sizes|cross-coalescence|shared-ancestry|migration|demography|ratios|progress|spectrum|posterior-pairs|` +
	`(progress|profile|check|spectrum|posterior)-[0-9]+)` +
	`\.(svg|pdf|png))$`).MatchString

// subfolders lists the prefixes of the names that a run saves under, each after those that it lies in.
func (f *Folder) subfolders() []string {
	prefixes := []string{"", figuresFolder + "/"}
	samples, _ := os.ReadDir(f.pathOf(SamplesFolder)) // most runs have none
	for _, sample := range samples {
		if own := SamplesFolder + "/" + sample.Name() + "/"; !sample.Type().IsRegular() && isOutput(own+ResultFile) {
			prefixes = append(prefixes, own, own+figuresFolder+"/")
		}
	}
	return prefixes
}

// outputs lists the files in the folder that have such names.
func (f *Folder) outputs() (names []string, err error) {
	for _, prefix := range f.subfolders() {
		entries, err := os.ReadDir(f.pathOf(prefix))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("a run cannot be saved in %s: %w", f.Path, err)
		}
		for _, entry := range entries {
			if name := prefix + entry.Name(); isOutput(name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// checkNames refuses a folder in which the run would replace what it must not.
func (f *Folder) checkNames() error {
	names, err := f.outputs()
	if err != nil {
		return err
	}
	// A run that has kept a checkpoint here has passed this check before.
	resuming := f.has(f.checkpoint) && !f.replacing
	var problems []error
	for _, name := range append(names, openCheckpoint, finishedCheckpoint, earlierCheckpoint, lockFile) {
		check := f.guard.Check
		if resuming || !isOutput(name) {
			check = f.guard.CheckOwn
		}
		problems = append(problems, check(f.pathOf(name)))
	}
	return errors.Join(problems...)
}

// removeStale removes what the run that is being replaced saved, and this one does not.
func (f *Folder) removeStale(files []File) error {
	names, err := f.outputs()
	for _, name := range names {
		if !slices.ContainsFunc(files, func(file File) bool { return file.Name == name }) {
			err = errors.Join(err, f.remove(name))
		}
	}
	for _, prefix := range slices.Backward(append([]string{SamplesFolder}, f.subfolders()...)) {
		if info, absent := os.Lstat(f.pathOf(prefix)); absent == nil && info.IsDir() && strings.HasPrefix(prefix, SamplesFolder) {
			os.Remove(f.pathOf(prefix)) // fails unless it is empty
		}
	}
	return err
}

func (f *Folder) remove(name string) error {
	if err := os.Remove(f.pathOf(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
