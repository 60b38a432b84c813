package amlrun

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Files returns what a run saves.
func (r *Result) Files() ([]runfolder.File, error) {
	text, err := result.JSON(r)
	files := []runfolder.File{
		{Name: runfolder.ResultFile, Content: text},
		r.estimatesTable().File(result.EstimatesFile),
		r.traceTable().File(result.TraceFile),
	}
	if r.Bootstrap != nil {
		files = append(files, result.ResamplesFile(r.Free, r.Refits))
	}
	return files, err
}

func (r *Result) estimatesTable() *result.Table {
	table := result.NewTable("parameter", "estimate", "low", "high", "status")
	for _, name := range r.Order {
		e := r.Parameters[name]
		low, high := e.Ends()
		table.Row([]string{name, result.Exact(e.Estimate), low, high, e.Status()})
	}
	return table
}

func (r *Result) traceTable() *result.Table {
	table := result.NewTable(append([]string{"run", "stage", "simulations"}, r.Free...)...)
	for i, run := range r.Runs {
		for _, step := range run.Trace {
			table.Row([]string{strconv.Itoa(i + 1), step.Stage, strconv.Itoa(step.Simulations)}, step.Values...)
		}
	}
	return table
}

// Summarise writes the estimates for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "Model %s", r.Model)
	if len(r.Predictions) > 0 {
		fmt.Fprintf(w, "; summaries: %d", len(r.Predictions))
	}
	if s := r.Sample; s != nil {
		fmt.Fprintf(w, "; haplotypes: %s; loci: %d", strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Haplotypes), "[]"), " ", "+"), s.Loci)
	}
	header := "parameter\testimate"
	if r.Bootstrap != nil {
		header += "\t95% interval"
	}
	fmt.Fprintf(w, "\n\n%s\n", header)
	for _, name := range r.Order {
		fmt.Fprintf(w, "%s\t%s\n", name, inWords(r.Parameters[name]))
	}
	outcome := "Converged"
	if r.Interrupted {
		outcome = "Interrupted"
	} else if !r.Converged {
		outcome = "NOT converged"
	}
	fmt.Fprintf(w, "\n%s after %s simulations; %d of %d runs agree. Method %s maximised the %s.\n",
		outcome, humanize.Comma(int64(r.Simulations)), r.Modes[0].Runs, len(r.Runs), r.Options.Method, r.Target)
	return w.Flush()
}

func inWords(e *result.Estimate) string {
	text := fmt.Sprintf("%.4g\t", e.Estimate)
	if e.Interval != nil {
		text += fmt.Sprintf("%.4g to %.4g  ", e.Low, e.High)
	}
	if status := e.Status(); status != "fitted" {
		text += "(" + status + ")  "
	}
	if i := slices.IndexFunc(scaling.Units, func(unit scaling.Unit) bool { return e.Scaled[unit] != 0 }); i >= 0 {
		text += fmt.Sprintf("%s = %.4g", scaling.Units[i], e.Scaled[scaling.Units[i]])
	}
	return strings.TrimSpace(text)
}
