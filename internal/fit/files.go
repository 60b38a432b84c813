package fit

import (
	"github.com/coalswarm/coalswarm/internal/runfolder"
	"github.com/coalswarm/coalswarm/search"
)

// Files lists what a fit leaves in its folder.
func (r *Result) Files() ([]runfolder.File, error) {
	result, err := r.JSON()
	return []runfolder.File{
		{Name: "estimates.tsv", Content: r.estimatesTable()},
		{Name: "trace.tsv", Content: r.traceTable()},
		{Name: runfolder.ResultFile, Content: result},
	}, err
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
