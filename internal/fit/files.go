package fit

import (
	"slices"

	"github.com/coalswarm/coalswarm/internal/demes"
	"github.com/coalswarm/coalswarm/internal/runfolder"
	"github.com/coalswarm/coalswarm/search"
)

// Files lists what a fit leaves in its folder.
func (r *Result) Files() ([]runfolder.File, error) {
	files := []runfolder.File{{Name: "estimates.tsv", Content: r.estimatesTable()}, {Name: "trace.tsv", Content: r.traceTable()}}
	if len(r.Resamples) > 0 {
		files = append(files, runfolder.File{Name: "bootstrap.tsv", Content: r.resamplesTable()})
	}
	if table := r.profilesTable(); table != nil {
		files = append(files, runfolder.File{Name: "profile.tsv", Content: table})
	}
	if r.Settings.Mu != 0 {
		graph, err := demes.Encode(r.History, r.Populations, r.Settings.Mu, r.Settings.GenerationTime)
		if err == nil {
			files = append(files, runfolder.File{Name: "model.demes.yaml", Content: graph})
		} else if note := "There is no model.demes.yaml: " + err.Error(); !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	result, err := r.JSON()
	return append(files, runfolder.File{Name: runfolder.ResultFile, Content: result}), err
}

// CutShort reports whether the fit was stopped from outside, and so can be resumed.
func (r *Result) CutShort() bool {
	return r.Stop == search.TimeLimit.String() || r.Stop == search.Interrupted.String()
}

// Save writes the result's files.
func (r *Result) Save(folder *runfolder.Folder) error {
	files, err := r.Files()
	switch {
	case err != nil:
		return err
	case r.CutShort():
		return folder.SaveUnfinished(files)
	}
	return folder.Save(files)
}
