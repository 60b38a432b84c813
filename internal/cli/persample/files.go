package persample

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

var (
	notInName    = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	isFolderName = regexp.MustCompile(`^` + runfolder.SampleFolders + `$`).MatchString
)

// folderNames gives each diploid one that is safe in any shell, and its own on any file system.
func folderNames(diploids []align.Diploid) (folders []string) {
	const longest = 100
	taken := map[string]bool{}
	for _, who := range diploids {
		base := notInName.ReplaceAllString(who.Name, "_")
		base = cmp.Or(strings.Trim(base[:min(len(base), longest)], "_-"), "sample")
		name := base
		for number := 2; taken[strings.ToLower(name)]; number++ {
			name = fmt.Sprintf("%s-%d", base, number)
		}
		taken[strings.ToLower(name)] = true
		folders = append(folders, runfolder.SamplesFolder+"/"+name)
	}
	return folders
}

// Files lists what the run leaves in its folder, but for the reports.
func (r *Result) Files() ([]runfolder.File, error) {
	files, err := r.OfEach((*result.Result).Files)
	if err != nil {
		return nil, err
	}
	text, err := result.JSON(r)
	return append(files, r.History(), runfolder.File{Name: runfolder.ResultFile, Content: text}), err
}

// OfEach makes some files of each fit, and puts them in its folder. One that fails does not cost the others theirs.
func (r *Result) OfEach(filesOf func(*result.Result) ([]runfolder.File, error)) (all []runfolder.File, err error) {
	for _, s := range r.Fitted() {
		files, failure := filesOf(s.Fit)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.Folder, failure))
		}
		all = append(all, s.Place(files)...)
	}
	return all, err
}

// Place puts some files into the individual's folder.
func (s Sample) Place(files []runfolder.File) (placed []runfolder.File) {
	for _, file := range files {
		placed = append(placed, runfolder.File{Name: s.Folder + "/" + file.Name, Content: file.Content})
	}
	return placed
}

// History is the table of everyone's curves.
func (r *Result) History() runfolder.File {
	table := result.NewTable(append([]string{"sample", "sample_population"}, result.HistoryColumns...)...)
	for _, s := range r.Fitted() {
		s.Fit.AddHistory(table, result.PlainText(s.Name), cmp.Or(result.PlainText(s.Population), "NA"))
	}
	return table.File(result.HistoryFile)
}

// Read opens the run that is saved in a folder, with each individual's fit.
func Read(dir string) (*Result, error) {
	path := filepath.Join(dir, runfolder.ResultFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := &Result{Settings: config.Default()}
	if err := json.Unmarshal(text, r); err != nil || !r.Whole() {
		return nil, errors.Join(fmt.Errorf("%s: it is damaged", path), err)
	}
	for i, s := range r.Samples {
		if s.Folder == "" {
			continue
		}
		if r.Samples[i].Fit, err = result.Read(filepath.Join(dir, s.Folder)); err != nil {
			return nil, err
		}
	}
	return r, nil
}
