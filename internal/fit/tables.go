package fit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/demography"
)

// Exact formats a number with the fewest digits that read back as the same bits.
func Exact(value float64) string {
	format := byte('g')
	if math.Abs(value) >= 1 && math.Abs(value) < 1e21 {
		format = 'f'
	}
	return strconv.FormatFloat(value, format, -1, 64)
}

// JSON is the content of result.json.
func (r *Result) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(r, "", "  ")
	return append(text, '\n'), err
}

func writeRow(table *bytes.Buffer, cells ...string) {
	table.WriteString(strings.Join(cells, "\t") + "\n")
}

func (e *Estimate) status() string {
	switch {
	case e.Fixed:
		return "fixed"
	case e.Derived:
		return "derived"
	case e.AtBound:
		return "at bound"
	}
	return "fitted"
}

func (r *Result) estimatesTable() []byte {
	var table bytes.Buffer
	header := []string{"parameter", "mle", "estimate", "status"}
	for _, unit := range Units {
		header = append(header, string(unit))
	}
	writeRow(&table, header...)
	for _, name := range r.Order {
		e := r.Parameters[name]
		row := []string{name, Exact(e.MLE), Exact(e.Estimate), e.status()}
		for _, unit := range Units {
			cell := "NA"
			if value, known := e.Scaled[unit]; known {
				cell = Exact(value)
			}
			row = append(row, cell)
		}
		writeRow(&table, row...)
	}
	return table.Bytes()
}

func (r *Result) traceTable() []byte {
	var table bytes.Buffer
	writeRow(&table, append([]string{"stage", "iteration", "evaluations", "data", "log_likelihood"}, r.Order[:len(r.Trace[0].Values)]...)...)
	for _, round := range r.Trace {
		row := []string{round.Stage, strconv.Itoa(round.Iteration), strconv.Itoa(round.Evaluations), "all", Exact(round.LogLikelihood)}
		if round.Sampled {
			row[3] = "sample"
		}
		for _, value := range round.Values {
			row = append(row, Exact(value))
		}
		writeRow(&table, row...)
	}
	return table.Bytes()
}

// Summarise writes the estimates for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "Model %s on %s called sites with %s differences\n\n", r.Model, humanize.Comma(r.Sites.Called()), humanize.Comma(r.Sites.Different))
	fmt.Fprintln(w, "parameter\testimate")
	for _, name := range r.Order {
		e := r.Parameters[name]
		notes := e.inWords()
		if status := e.status(); status != "fitted" {
			notes = strings.TrimSpace(notes + " (" + status + ")")
		}
		fmt.Fprintln(w, strings.TrimSpace(name+"\t"+rounded(e.Estimate)+"\t"+notes))
	}
	outcome := r.Stop
	if !r.Converged {
		outcome = "NOT converged (" + r.Stop + ")"
	}
	fmt.Fprintf(w, "\nLog-likelihood %.3f; %s after %s evaluations.\n", r.LogLikelihood, outcome, humanize.Comma(int64(r.Evaluations)))
	if r.Settings.Mu == 0 {
		fmt.Fprintln(w, "Times are in substitutions per site. Add --mu and --generation-time for years and Ne.")
	} else if r.MuPerYear > 0 {
		fmt.Fprintf(w, "These units imply %.3g mutations per site per year.\n", r.MuPerYear)
	}
	return w.Flush()
}

// inWords gives the estimate in the most familiar unit that is known.
func (e *Estimate) inWords() string {
	for _, unit := range Units {
		value, known := e.Scaled[unit]
		switch {
		case !known:
		case unit == DiploidSize:
			return "Ne = " + rounded(value)
		case unit == PerGeneration && e.Kind == demography.RecombRate:
			return rounded(value) + " per site per generation"
		default:
			return rounded(value) + " " + strings.ReplaceAll(string(unit), "_", " ")
		}
	}
	return ""
}

// rounded keeps four digits.
func rounded(value float64) string {
	text := strconv.FormatFloat(value, 'g', 4, 64)
	if whole, _ := strconv.ParseFloat(text, 64); whole >= 1e4 && whole < 1e15 {
		return humanize.Commaf(whole)
	}
	return text
}
