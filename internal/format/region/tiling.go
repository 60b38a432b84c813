package region

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	// valueColumns are those after the third that can hold a row's value.
	valueColumns = 8
	// spelledRows keep their values as text, to tell names from values and to quote some.
	spelledRows = 1000
	// earlyRows are judged at once, since a table of every base is too long to hold.
	earlyRows = 200_000
)

// tiling tells a table that describes the whole genome, piece by piece, from a list of regions.
type tiling struct {
	contigs map[string]int32
	tiles   []tile
	spelled []spelledRow
}

// tile is a row, with a short hash of each value.
type tile struct {
	Interval
	contig int32
	values [valueColumns]uint16
}

type spelledRow struct {
	contig string
	values [valueColumns]string
}

func (t *tiling) add(contig string, interval Interval, values [][]byte) {
	if t.contigs == nil {
		t.contigs = map[string]int32{}
	}
	number, known := t.contigs[contig]
	if !known {
		number = int32(len(t.contigs))
		t.contigs[contig] = number
	}
	values = values[:min(len(values), valueColumns)]
	row := tile{Interval: interval, contig: number}
	for i, value := range values {
		row.values[i] = uint16(xxhash.Sum64(value))
	}
	t.tiles = append(t.tiles, row)
	if len(t.spelled) < spelledRows {
		spelled := spelledRow{contig: contig}
		copy(spelled.values[:], strings.Split(string(bytes.Join(values, []byte{'\t'})), "\t"))
		t.spelled = append(t.spelled, spelled)
	}
}

// check refuses a table whose rows are parted by their values, and not by gaps.
func (t *tiling) check(kind *maskKind) error {
	slices.SortFunc(t.tiles, func(a, b tile) int { return cmp.Or(cmp.Compare(a.contig, b.contig), cmp.Compare(a.Start, b.Start)) })
	n := t.countNeighbours()
	for column := range valueColumns {
		coversAll := n.touching[column]+n.overlapping[column] > n.gaps && float64(n.uncovered) < kind.mostUncovered*float64(n.covered)
		if !coversAll && (!kind.includes || n.touching[column] <= 9*n.gaps) || t.namesRows(column) {
			continue
		}
		var values []string
		for _, row := range t.spelled {
			if len(values) < 5 && !slices.Contains(values, row.values[column]) {
				values = append(values, row.values[column])
			}
		}
		return doubt.Masks.Errorf("the rows tile the genome with a value in column %d (such as %s), but a mask takes every row, good or bad: "+
			"choose some, as with %s-rows %[1]d=LABEL,LABEL or '%[1]d>=10', or '5~A,B' for a list that holds the samples A and B",
			bedColumns+column+1, textio.List(values), kind.flag)
	}
	return nil
}

// neighbours counts how each row meets the next: with another value in a column, or across a gap.
type neighbours struct {
	touching, overlapping [valueColumns]int
	gaps                  int
	covered, uncovered    int64 // bases
}

func (t *tiling) countNeighbours() (n neighbours) {
	var end int64
	for i, row := range t.tiles {
		if i == 0 || row.contig != t.tiles[i-1].contig {
			end = row.End
			continue
		}
		distance := row.Start - end
		n.covered += max(row.End-max(row.Start, end), 0)
		end = max(end, row.End)
		// A table that counts from 1 leaves one base between its rows.
		if distance > 1 {
			n.gaps++
			n.uncovered += distance
			continue
		}
		counts := &n.touching
		if distance < 0 {
			counts = &n.overlapping
		}
		for column, value := range row.values {
			if value != t.tiles[i-1].values[column] {
				counts[column]++
			}
		}
	}
	return n
}

// namesRows reports whether a column only names its rows, as in win_1, win_2 or 1, 2.
func (t *tiling) namesRows(column int) bool {
	const many = 20
	distinct, stems := map[string]bool{}, map[string]bool{}
	counts, numeric := true, true
	previous := 0.0
	for i, row := range t.spelled {
		value := row.values[column]
		number, err := strconv.ParseFloat(value, 64)
		restarts := i == 0 || row.contig != t.spelled[i-1].contig
		numeric = numeric && err == nil
		counts = counts && (restarts || number == previous+1)
		previous = number
		distinct[row.contig+"\t"+value] = true
		stems[strings.Map(keepLetters, value)] = true
	}
	if numeric {
		return counts && len(t.spelled) > 2
	}
	return len(distinct) == len(t.spelled) && (len(t.spelled) >= many || len(stems) == 1 && !stems[""])
}

func keepLetters(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}
