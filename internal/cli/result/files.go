package result

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/model/demes"
	"github.com/coalswarm/coalswarm/search"
)

// EstimatesFile is the name of the table of estimates.
const EstimatesFile = "estimates.tsv"

// HistoryFile is the name of the table of curves.
const HistoryFile = "history.tsv"

// TraceFile is the name of the table of the search's rounds.
const TraceFile = "trace.tsv"

// DemesFile is the name of the fitted history in Demes, which needs a mutation rate.
const DemesFile = "model.demes.yaml"

// Files lists what a fit leaves in its folder, but for the report.
func (r *Result) Files() ([]runfolder.File, error) {
	files := append(r.FilesInUnits(), r.traceTable().File(TraceFile))
	if len(r.Resamples) > 0 {
		files = append(files, ResamplesFile(r.Order[:len(r.Resamples[0])], r.Resamples))
	}
	if profiled := r.Names(func(e *Estimate) bool { return e.Profile != nil }); len(profiled) > 0 {
		files = append(files, r.profilesTable(profiled).File("profile.tsv"))
	}
	if r.Spectrum != nil {
		files = append(files, r.NamedSpectrum().table().File(SpectrumFile))
	}
	result, err := JSON(r)
	return append(files, runfolder.File{Name: runfolder.ResultFile, Content: result}), err
}

// FilesInUnits lists those of Files that other units would change. If Demes
// cannot describe the history, it says why in the notes.
func (r *Result) FilesInUnits() []runfolder.File {
	const noDemes = "There is no model.demes.yaml: "
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, noDemes) })
	history := NewTable(HistoryColumns...)
	r.AddHistory(history)
	files := []runfolder.File{r.estimatesTable().File(EstimatesFile), history.File(HistoryFile)}
	if r.Draws != nil {
		files = append(files, r.drawsTable().File(PosteriorFile))
	}
	if r.Settings.Mu == 0 {
		return files
	}
	graph, err := demes.Encode(r.History, r.Populations, r.Settings.Mu, r.Settings.GenerationTime)
	if err != nil {
		r.Notes = append(r.Notes, noDemes+err.Error())
		return files
	}
	return append(files, runfolder.File{Name: DemesFile, Content: graph})
}

// OwnsDemesFile reports whether a DemesFile in the run's folder is derived from it.
// A fit without a mutation rate wrote none, but an earlier report may have.
func (r *Result) OwnsDemesFile(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, DemesFile))
	return r.Settings.Mu != 0 || bytes.Contains(text, []byte("\n  sampled_demes: [")) // a key that Demes itself lacks
}

// CutShort reports whether the fit was stopped, or lost its workers after the search, and so can be resumed.
func (r *Result) CutShort() bool {
	return r.Stop == search.TimeLimit.String() || r.Stop == search.Interrupted.String() || r.Stop == search.Failed.String()
}
