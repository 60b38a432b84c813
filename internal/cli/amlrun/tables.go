package amlrun

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Files returns what a run saves.
func (r *Result) Files() ([]runfolder.File, error) {
	text, err := json.MarshalIndent(r, "", "  ")
	files := []runfolder.File{
		{Name: runfolder.ResultFile, Content: append(text, '\n')},
		{Name: "estimates.tsv", Content: r.estimatesTable()},
		{Name: "trace.tsv", Content: r.traceTable()},
	}
	if r.Bootstrap != nil {
		refits := newTable(r.Free...)
		for _, values := range r.Refits {
			refits.row(nil, values...)
		}
		files = append(files, runfolder.File{Name: "bootstrap.tsv", Content: refits.Bytes()})
	}
	return files, err
}

type table struct{ bytes.Buffer }

func newTable(header ...string) *table {
	t := &table{}
	t.row(header)
	return t
}

func (t *table) row(cells []string, numbers ...float64) {
	for _, number := range numbers {
		cells = append(cells, fit.Exact(number))
	}
	t.WriteString(strings.Join(cells, "\t") + "\n")
}

func (e *Estimate) status() string {
	states := []bool{e.Fixed, e.Derived, e.AtBound, true}
	return []string{"fixed", "derived", "at bound", "fitted"}[slices.Index(states, true)]
}

func (r *Result) estimatesTable() []byte {
	t := newTable("parameter", "estimate", "low", "high", "status")
	for _, name := range r.Order {
		e, low, high := r.Parameters[name], "NA", "NA"
		if e.Low != nil {
			low, high = fit.Exact(*e.Low), fit.Exact(*e.High)
		}
		t.row([]string{name, fit.Exact(e.Estimate), low, high, e.status()})
	}
	return t.Bytes()
}

func (r *Result) traceTable() []byte {
	t := newTable(append([]string{"run", "stage", "simulations"}, r.Free...)...)
	for i, run := range r.Runs {
		for _, step := range run.Trace {
			t.row([]string{strconv.Itoa(i + 1), step.Stage, strconv.Itoa(step.Simulations)}, step.Values...)
		}
	}
	return t.Bytes()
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
		fmt.Fprintf(w, "%s\t%s\n", name, r.Parameters[name].inWords())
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

func (e *Estimate) inWords() string {
	text := fmt.Sprintf("%.4g\t", e.Estimate)
	if e.Low != nil {
		text += fmt.Sprintf("%.4g to %.4g  ", *e.Low, *e.High)
	}
	if status := e.status(); status != "fitted" {
		text += "(" + status + ")  "
	}
	if i := slices.IndexFunc(scaling.Units, func(unit scaling.Unit) bool { return e.Scaled[unit] != 0 }); i >= 0 {
		text += fmt.Sprintf("%s = %.4g", scaling.Units[i], e.Scaled[scaling.Units[i]])
	}
	return strings.TrimSpace(text)
}
