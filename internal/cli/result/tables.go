package result

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Exact formats a number with the fewest digits that read back as the same bits.
func Exact(value float64) string {
	format := byte('g')
	if math.Abs(value) >= 1 && math.Abs(value) < 1e21 {
		format = 'f'
	}
	return strconv.FormatFloat(value, format, -1, 64)
}

// JSON is the content of the result.json of any verb.
func JSON(result any) ([]byte, error) {
	text, err := json.MarshalIndent(result, "", "  ")
	return append(text, '\n'), err
}

// missing fills a cell that has no value.
const missing = "NA"

// Table is tab-separated text.
type Table struct{ text bytes.Buffer }

// NewTable starts a table.
func NewTable(header ...string) *Table {
	t := &Table{}
	t.Row(header)
	return t
}

// Row adds some cells, and then some numbers in full.
func (t *Table) Row(cells []string, numbers ...float64) {
	cells = slices.Clip(cells)
	for _, number := range numbers {
		cells = append(cells, Exact(number))
	}
	t.text.WriteString(strings.Join(cells, "\t") + "\n")
}

// File names the table.
func (t *Table) File(name string) runfolder.File {
	return runfolder.File{Name: name, Content: t.text.Bytes()}
}

// ResamplesFile is the table of a bootstrap's refits.
func ResamplesFile(names []string, refits [][]float64) runfolder.File {
	table := NewTable(names...)
	for _, values := range refits {
		table.Row(nil, values...)
	}
	return table.File("bootstrap.tsv")
}

func (r *Result) estimatesTable() *Table {
	header := []string{"parameter", "mle", "estimate", "low", "high", "status"}
	for _, unit := range scaling.Units {
		header = append(header, string(unit), string(unit)+"_low", string(unit)+"_high")
	}
	table := NewTable(append(header, "open_below", "open_above", "model_check", "effective")...)
	check := missing
	if r.Check != nil {
		check = string(r.Check.Status)
	}
	for _, name := range r.Order {
		e := r.Parameters[name]
		low, high := e.Ends()
		row := []string{name, Exact(e.MLE), Exact(e.Estimate), low, high, e.Status()}
		openBelow, openAbove := missing, missing
		if e.Interval != nil {
			openBelow, openAbove = strconv.FormatBool(e.OpenBelow), strconv.FormatBool(e.OpenAbove)
		}
		for _, unit := range scaling.Units {
			for _, scaled := range []map[scaling.Unit]float64{e.Scaled, e.ScaledLow, e.ScaledHigh} {
				cell := missing
				if value, known := scaled[unit]; known {
					cell = Exact(value)
				}
				row = append(row, cell)
			}
		}
		table.Row(append(row, openBelow, openAbove, check, strconv.FormatBool(e.Effective)))
	}
	return table
}

func (r *Result) profilesTable(names []string) *Table {
	table := NewTable("parameter", "value", "log_likelihood", "scaled_drop")
	for _, name := range names {
		for _, p := range r.Parameters[name].Profile.Points {
			table.Row([]string{name}, p.Value, p.LogLikelihood, p.ScaledDrop)
		}
	}
	return table
}

func (r *Result) traceTable() *Table {
	header := []string{"stage", "iteration", "evaluations", "data", "log_likelihood"}
	table := NewTable(append(header, r.Order[:len(r.Trace[0].Values)]...)...)
	for _, round := range r.Trace {
		data := "all"
		if round.Sampled {
			data = "sample"
		}
		cells := []string{round.Stage, strconv.Itoa(round.Iteration), strconv.Itoa(round.Evaluations), data}
		table.Row(append(cells, Exact(round.LogLikelihood)), round.Values...)
	}
	return table
}
