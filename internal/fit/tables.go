package fit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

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

// JSON is the content of result.json.
func (r *Result) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(r, "", "  ")
	return append(text, '\n'), err
}

func writeRow(table *bytes.Buffer, cells ...string) {
	table.WriteString(strings.Join(cells, "\t") + "\n")
}

// Status says in a word or two how the value came about.
func (e *Estimate) Status() string {
	switch {
	case e.Fixed:
		return "fixed"
	case e.Derived:
		return "derived"
	}
	return cmp.Or(e.Weakness(), "fitted")
}

func (r *Result) estimatesTable() []byte {
	var table bytes.Buffer
	header := []string{"parameter", "mle", "estimate", "low", "high", "status"}
	for _, unit := range scaling.Units {
		header = append(header, string(unit), string(unit)+"_low", string(unit)+"_high")
	}
	writeRow(&table, append(header, "open_below", "open_above", "model_check")...)
	check := "NA"
	if r.Check != nil {
		check = string(r.Check.Status)
	}
	for _, name := range r.Order {
		e := r.Parameters[name]
		row := []string{name, Exact(e.MLE), Exact(e.Estimate), "NA", "NA", e.Status()}
		openBelow, openAbove := "NA", "NA"
		if e.Interval != nil {
			row[3], row[4] = Exact(e.Low), Exact(e.High)
			openBelow, openAbove = strconv.FormatBool(e.OpenBelow), strconv.FormatBool(e.OpenAbove)
		}
		for _, unit := range scaling.Units {
			for _, scaled := range []map[scaling.Unit]float64{e.Scaled, e.ScaledLow, e.ScaledHigh} {
				cell := "NA"
				if value, known := scaled[unit]; known {
					cell = Exact(value)
				}
				row = append(row, cell)
			}
		}
		writeRow(&table, append(row, openBelow, openAbove, check)...)
	}
	return table.Bytes()
}

func (r *Result) resamplesTable() []byte {
	var table bytes.Buffer
	writeRow(&table, r.Order[:len(r.Resamples[0])]...)
	for _, values := range r.Resamples {
		writeRow(&table, exactly(values)...)
	}
	return table.Bytes()
}

// profilesTable is nil if there is no profile.
func (r *Result) profilesTable() []byte {
	var table bytes.Buffer
	for _, name := range r.Order {
		profile := r.Parameters[name].Profile
		if profile == nil {
			continue
		}
		if table.Len() == 0 {
			writeRow(&table, "parameter", "value", "log_likelihood", "scaled_drop")
		}
		for _, p := range profile.Points {
			writeRow(&table, name, Exact(p.Value), Exact(p.LogLikelihood), Exact(p.ScaledDrop))
		}
	}
	return table.Bytes()
}

func exactly(values []float64) (cells []string) {
	for _, value := range values {
		cells = append(cells, Exact(value))
	}
	return cells
}

func (r *Result) traceTable() []byte {
	var table bytes.Buffer
	writeRow(&table, append([]string{"stage", "iteration", "evaluations", "data", "log_likelihood"}, r.Order[:len(r.Trace[0].Values)]...)...)
	for _, round := range r.Trace {
		row := []string{round.Stage, strconv.Itoa(round.Iteration), strconv.Itoa(round.Evaluations), "all", Exact(round.LogLikelihood)}
		if round.Sampled {
			row[3] = "sample"
		}
		writeRow(&table, append(row, exactly(round.Values)...)...)
	}
	return table.Bytes()
}
