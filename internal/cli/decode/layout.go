package decode

import (
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

const afterSplitColumn = "p_after_split"

// The values of a window, for a pair and for a triple. A topology is named by the two that coalesce first.
var (
	pairColumns   = []string{"mean", "low", "high", afterSplitColumn}
	tripleColumns = []string{"p_ab", "p_ac", "p_bc", afterSplitColumn}
)

// Columns names all that a bedGraph can show.
var Columns = slices.Concat(pairColumns, tripleColumns[:decoding.TimeColumns])

func columnKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

// layout names a pair's files and their columns.
type layout struct {
	decoding.Layout
	// unit is the most familiar one that the run allows, or empty for substitutions per site.
	unit scaling.Unit
}

func newLayout(j *Job, hasSplit bool) *layout {
	if j.MeansOnly {
		return &layout{Layout: decoding.Layout{MeansOnly: true, Digits: j.Digits}}
	}
	l := &layout{Layout: decoding.Layout{Digits: j.Digits, HasSplit: hasSplit, Topologies: j.Data.HoldsTriples()}}
	if unit := j.Scale.TimeUnit(); unit != "" && !l.Topologies {
		l.unit, l.PerSubstitution = unit, j.Scale.Time(1)
	}
	for i, column := range l.columns() {
		if slices.ContainsFunc(j.BedGraphs, func(name string) bool { return columnKey(name) == column }) {
			l.Graphs = append(l.Graphs, i)
		}
	}
	return l
}

func (l *layout) columns() []string {
	columns := pairColumns
	if l.Topologies {
		columns = tripleColumns
	}
	if l.HasSplit {
		return columns
	}
	return columns[:decoding.TimeColumns]
}

// scaledName is a column's name in the familiar unit.
func (l *layout) scaledName(column int) string {
	if l.unit == "" || column >= decoding.TimeColumns {
		return l.columns()[column]
	}
	return l.columns()[column] + "_" + string(l.unit)
}

func (l *layout) suffixes() []string {
	if l.MeansOnly {
		return []string{".means.f32", ".means.bed"}
	}
	suffixes := []string{".tsv"}
	for _, column := range l.Graphs {
		suffixes = append(suffixes, "."+l.scaledName(column)+".bedgraph")
	}
	if l.HasSplit {
		suffixes = append(suffixes, ".tracts.bed")
	}
	return suffixes
}

func (l *layout) header() string {
	if l.MeansOnly {
		return ""
	}
	names := append([]string{"contig", "start", "end", "called", "different"}, l.columns()...)
	for column := 0; column < decoding.TimeColumns && l.unit != ""; column++ {
		names = append(names, l.scaledName(column))
	}
	return strings.Join(names, "\t") + "\n"
}
