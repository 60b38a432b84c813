package decode

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

const (
	afterSplitColumn = "p_after_split"
	// timeColumns is the number of Columns, from the first, that hold times.
	timeColumns = 3
	mostDigits  = 15
)

// Columns names the values of a window.
var Columns = []string{"mean", "low", "high", afterSplitColumn}

func columnKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

// layout says how a pair's windows become text: a table, and then some bedGraph files.
type layout struct {
	digits   int
	hasSplit bool
	// unit is the most familiar one that the run allows, or empty for substitutions per site.
	unit            scaling.Unit
	perSubstitution float64
	// graphs holds the index in Columns of each bedGraph.
	graphs []int
}

func newLayout(j *Job, hasSplit bool) *layout {
	l := &layout{digits: j.Digits, hasSplit: hasSplit}
	factors := j.Scale.Convert(demography.Time, 1)
	if i := slices.IndexFunc(scaling.Units, func(unit scaling.Unit) bool { return factors[unit] > 0 }); i >= 0 {
		l.unit, l.perSubstitution = scaling.Units[i], factors[scaling.Units[i]]
	}
	for i, column := range l.columns() {
		if slices.ContainsFunc(j.BedGraphs, func(name string) bool { return columnKey(name) == column }) {
			l.graphs = append(l.graphs, i)
		}
	}
	return l
}

func (l *layout) columns() []string {
	if l.hasSplit {
		return Columns
	}
	return Columns[:timeColumns]
}

// scaledName is a column's name in the familiar unit.
func (l *layout) scaledName(column int) string {
	if l.unit == "" || column >= timeColumns {
		return Columns[column]
	}
	return Columns[column] + "_" + string(l.unit)
}

func (l *layout) suffixes() []string {
	suffixes := []string{".tsv"}
	for _, column := range l.graphs {
		suffixes = append(suffixes, "."+l.scaledName(column)+".bedgraph")
	}
	if l.hasSplit {
		suffixes = append(suffixes, ".tracts.bed")
	}
	return suffixes
}

func (l *layout) header() string {
	names := append([]string{"contig", "start", "end", "called", "different"}, l.columns()...)
	for column := 0; column < timeColumns && l.unit != ""; column++ {
		names = append(names, l.scaledName(column))
	}
	return strings.Join(names, "\t") + "\n"
}

// page is the text of some consecutive windows, for each of a layout's files.
type page struct {
	texts   [][]byte
	windows int64
	// tracts holds the page's own; the first and last may go on in other pages.
	tracts []tract

	contig *align.Contig
	name   string // of contig, as text
}

func (l *layout) add(p *page, w *Window) {
	if p.contig != w.Contig {
		p.contig, p.name = w.Contig, result.PlainText(w.Contig.Name)
	}
	table := p.texts[0]
	rowStart := len(table)
	table = appendCounts(append(table, p.name...), w.Start, w.End)
	place := table[rowStart:]
	table = appendCounts(table, w.Called, w.Different)

	var cells [timeColumns + 1][]byte
	addCell := func(column int, value float64) {
		start := len(table)
		table = strconv.AppendFloat(append(table, '\t'), value, 'g', l.digits, 64)
		cells[column] = table[start:]
	}
	times := [timeColumns]float64{w.Mean, w.Low, w.High}
	for column, time := range times {
		addCell(column, time)
	}
	if l.hasSplit {
		// A probability has so many decimals, since smaller digits may be rounding noise.
		addCell(timeColumns, math.Round(w.AfterSplit*math.Pow10(l.digits))/math.Pow10(l.digits))
	}
	for column := 0; column < timeColumns && l.unit != ""; column++ {
		addCell(column, times[column]*l.perSubstitution)
	}
	p.texts[0] = append(table, '\n')
	for i, column := range l.graphs {
		p.texts[i+1] = append(append(append(p.texts[i+1], place...), cells[column]...), '\n')
	}
	p.windows++
}

func appendCounts(text []byte, counts ...int64) []byte {
	for _, count := range counts {
		text = strconv.AppendInt(append(text, '\t'), count, 10)
	}
	return text
}
