package report

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/amlrun"
	"github.com/coalswarm/coalswarm/internal/cli/compare"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Redraw draws the run that is saved in a folder. Where the scale has a 0, the
// run's own value holds. The files are only those that follow from result.json, trace.tsv and any draws.
func Redraw(dir string, scale scaling.Scale, style *Style) ([]runfolder.File, error) {
	r, err := result.Read(dir)
	switch {
	case errors.Is(err, result.ErrPerSample):
		return redrawSamples(dir, scale, style)
	case errors.Is(err, result.ErrOtherVerb):
		return redrawOtherVerb(dir, scale, style.Formats, err)
	case err != nil:
		return nil, err
	}
	if err := readDraws(dir, r); err != nil {
		return nil, err
	}
	saved := units{r.Settings.Scale()}
	if err := errors.Join(restate(r, scale), style.checkLabels(populationNames(r))); err != nil {
		return nil, err
	}
	// Without this file, the report has no figure of the search.
	err = readTable(filepath.Join(dir, result.TraceFile), func(row *tableRow) {
		r.Trace = append(r.Trace, fit.Round{
			Stage: row.text("stage"), Iteration: int(row.number("iteration")), Evaluations: int(row.number("evaluations")),
			Sampled: row.text("data") == "sample", LogLikelihood: row.number("log_likelihood"),
		})
	})
	if err != nil {
		return nil, err
	}
	tables := r.FilesInUnits()
	drawn, err := render(func() page { return fitPage(r, saved, style) }, style.Formats...)
	return append(tables, drawn...), err
}

// readDraws gives a saved fit its posterior draws in the model's units, if its folder still has them.
func readDraws(dir string, r *result.Result) error {
	if r.Posterior == nil {
		return nil
	}
	path := filepath.Join(dir, result.PosteriorFile)
	err := readTable(path, func(row *tableRow) {
		if len(row.header) < len(r.Order) || !slices.Equal(row.header[:len(r.Order)], r.Order) {
			row.err = errors.New("the first columns are not the run's parameters")
			return
		}
		draw := make([]float64, len(r.Order))
		for k := range draw {
			draw[k] = row.numberAt(k)
		}
		r.Draws = append(r.Draws, draw)
	})
	if err == nil && r.Draws != nil && len(r.Draws) != r.Posterior.Draws {
		return fmt.Errorf("%s has %d draws, but the run made %d; move it away to redraw the rest", path, len(r.Draws), r.Posterior.Draws)
	}
	return err
}

// restate gives a saved fit the units of a scale, except where that has a 0.
func restate(r *result.Result, by scaling.Scale) error {
	scale, err := r.Settings.Scale().Overridden(by)
	if err != nil {
		return err
	}
	r.Settings.SetScale(scale)
	r.Rescale(scale)
	return nil
}

func populationNames(r *result.Result) (names []string) {
	for _, c := range r.CurvesOf(fit.SizeCurve) {
		names = append(names, r.PopulationName(c.Populations[0]))
	}
	return names
}

// redrawOtherVerb returns notFit if the result is neither compare's nor aml's.
func redrawOtherVerb(dir string, scale scaling.Scale, formats []string, notFit error) ([]runfolder.File, error) {
	path := filepath.Join(dir, runfolder.ResultFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var kind struct{ Verb string }
	if err := json.Unmarshal(text, &kind); err != nil {
		return nil, fmt.Errorf("%s: it is damaged: %w", path, err)
	}
	switch kind.Verb {
	case compare.Verb:
		return redrawCompare(path, text, scale, formats)
	case "aml":
		return redrawAML(path, text, scale, formats)
	}
	return nil, notFit
}

// redrawAML takes the text of the result.json at a path.
func redrawAML(path string, text []byte, scale scaling.Scale, formats []string) ([]runfolder.File, error) {
	var r struct {
		amlrun.Result
		// The other settings are written to be read by people.
		Settings scaling.Scale `json:"settings"`
	}
	if err := json.Unmarshal(text, &r); err != nil || r.Result.Result == nil {
		return nil, errors.Join(fmt.Errorf("%s: it is damaged", path), err)
	}
	saved := units{r.Settings}
	scale, err := saved.Overridden(scale)
	if err != nil {
		return nil, err
	}
	err = readTable(filepath.Join(filepath.Dir(path), result.TraceFile), func(row *tableRow) {
		step := aml.Step{Simulations: int(row.number("simulations"))}
		// By place, since a parameter may have the name of an earlier column.
		for k := range r.Free {
			step.Values = append(step.Values, row.numberAt(len(row.cells)-len(r.Free)+k))
		}
		if run := int(row.number("run")); run >= 1 && run <= len(r.Runs) {
			r.Runs[run-1].Trace = append(r.Runs[run-1].Trace, step)
		}
	})
	if err != nil {
		return nil, err
	}
	return render(func() page { return amlPage(&r.Result, units{scale}, saved) }, formats...)
}

// tableRow is a row of a saved table. It keeps its first fault.
type tableRow struct {
	header, cells []string
	err           error
}

func (r *tableRow) text(column string) string { return r.textAt(slices.Index(r.header, column)) }

func (r *tableRow) number(column string) float64 { return r.numberAt(slices.Index(r.header, column)) }

func (r *tableRow) textAt(column int) string {
	if column < 0 {
		r.err = errors.New("a column is missing")
		return ""
	}
	return r.cells[column]
}

func (r *tableRow) numberAt(column int) float64 {
	value, err := strconv.ParseFloat(r.textAt(column), 64)
	if r.err == nil && (err != nil || math.IsNaN(value) || math.IsInf(value, 0)) {
		r.err = fmt.Errorf("%.40q is not a number", r.cells[column])
	}
	return value
}

// readTable visits the rows of a table. One that is missing has none.
func readTable(path string, visit func(*tableRow)) error {
	file, err := textio.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	var row tableRow
	for row.header, err = reader.Read(); err == nil; {
		row.cells, err = reader.Read()
		if err != nil {
			break
		}
		visit(&row)
		if row.err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("%s:%d: %w", path, line, row.err)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}
