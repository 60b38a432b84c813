package region

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	// sampledRows bounds the rows kept for the judgement: the first of the file, and
	// the first with each of a few labels, since a table may be sorted by them.
	sampledRows         = 20_000
	sampledLabels       = 16
	sampledRowsPerLabel = 5000
	// sampledColumns are those after the third that can hold a row's value.
	sampledColumns = 2
)

// tiling tells a table that describes the whole genome, piece by piece, from a list of regions.
type tiling struct {
	rows    []tile
	byLabel map[string]int
}

// tile is a row with the columns that follow its interval.
type tile struct {
	contig string
	Interval
	values [sampledColumns]string
}

func (t *tiling) add(contig string, interval Interval, extra [][]byte) {
	if len(extra) == 0 {
		return
	}
	if t.byLabel == nil {
		t.byLabel = map[string]int{}
	}
	count, known := t.byLabel[string(extra[0])]
	if (known || len(t.byLabel) < sampledLabels) && count < sampledRowsPerLabel {
		t.byLabel[string(extra[0])]++
	} else if len(t.rows) >= sampledRows {
		return
	}
	row := tile{contig: contig, Interval: interval}
	for i := range min(len(extra), sampledColumns) {
		row.values[i] = string(extra[i])
	}
	t.rows = append(t.rows, row)
}

// check refuses a table whose rows are parted by their values, and not by gaps.
func (t *tiling) check(kind *maskKind) error {
	slices.SortFunc(t.rows, func(a, b tile) int { return cmp.Or(cmp.Compare(a.contig, b.contig), cmp.Compare(a.Start, b.Start)) })
	for column := range sampledColumns {
		if t.namesRows(column) || !t.tiles(column, kind) {
			continue
		}
		var values []string
		for _, row := range t.rows {
			if len(values) < 5 && !slices.Contains(values, row.values[column]) {
				values = append(values, row.values[column])
			}
		}
		number := bedColumns + column + 1
		return doubt.Masks.Errorf("the rows tile the genome with a value in column %d (such as %s), but a mask takes every row, good or bad: "+
			"choose some, as with %s-rows %[1]d=LABEL,LABEL or '%[1]d>=10', or '5~A,B' for a list that holds the samples A and B",
			number, textio.List(values), kind.flag)
	}
	return nil
}

// tiles compares the neighbours that touch but differ in a column with those that a gap parts.
func (t *tiling) tiles(column int, kind *maskKind) bool {
	var changes, gaps, covered, uncovered float64
	for i := 1; i < len(t.rows); i++ {
		before, row := &t.rows[i-1], &t.rows[i]
		if row.contig != before.contig {
			continue
		}
		covered += float64(row.End - row.Start)
		// A table that counts from 1 leaves one base between its rows.
		switch distance := row.Start - before.End; {
		case distance > 1:
			gaps++
			uncovered += float64(distance)
		case distance >= 0 && row.values[column] != before.values[column]:
			changes++
		}
	}
	return changes > gaps && (uncovered < kind.mostUncovered*covered || kind.includes && changes > 9*gaps)
}

// namesRows reports whether a column only names its rows, as in win_1, win_2 or 1, 2.
func (t *tiling) namesRows(column int) bool {
	const many = 20
	distinct, stems := map[string]bool{}, map[string]bool{}
	counts, numeric := true, true
	previous := 0.0
	for i, row := range t.rows {
		value := row.values[column]
		number, err := strconv.ParseFloat(value, 64)
		restarts := i == 0 || row.contig != t.rows[i-1].contig
		numeric = numeric && err == nil
		counts = counts && (restarts || number == previous+1)
		previous = number
		distinct[row.contig+"\t"+value] = true
		stems[strings.Map(keepLetters, value)] = true
	}
	if numeric {
		return counts && len(t.rows) > 2
	}
	return len(distinct) == len(t.rows) && (len(t.rows) >= many || len(stems) == 1 && !stems[""])
}

func keepLetters(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}
