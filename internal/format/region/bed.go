package region

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// bedColumns are the contig, the start and the end.
const bedColumns = 3

// maskKind is how the files of one flag are read.
type maskKind struct {
	flag     string
	includes bool
	// mostUncovered is what a table may leave out, over what it covers, and still tile the genome.
	mostUncovered float64
	conditions    []Condition
	trust         doubt.Trust
}

// readBED reads a BED file, whose intervals may overlap and come in any order.
func readBED(ctx context.Context, path string, kind *maskKind) (set *Set, err error) {
	err = textio.ReadFile(ctx, path, func(c *textio.Cursor) error {
		set, err = parseBED(c, kind)
		return err
	})
	if err != nil {
		return nil, err
	}
	set.Source = path
	return set, nil
}

// bedReader gathers the rows of one file.
type bedReader struct {
	*maskKind
	set    Set
	contig string
	tiling tiling
	// rows counts those chosen, and empty those of them that cover no base.
	rows, empty int
}

func parseBED(c *textio.Cursor, kind *maskKind) (*Set, error) {
	r := bedReader{maskKind: kind}
	if err := eachRow(c, bedColumns, "a BED row has a contig, a start and an end", r.addRow); err != nil {
		return nil, err
	}
	r.set.tidy()
	switch {
	case r.rows == 0:
		return nil, fmt.Errorf("no row meets %s-rows; a condition is for one file alone if it starts with its name, as in depth.bed:4>=10",
			kind.flag)
	case kind.trust.Has(doubt.Masks):
		return &r.set, nil
	case r.empty == r.rows, r.empty > 1 && 4*r.empty > r.rows:
		return nil, doubt.Masks.Errorf("%d of the %d rows end where they start, and so cover nothing: "+
			"BED counts from 0 and excludes the end, so the site at position P is the row from P-1 to P", r.empty, r.rows)
	}
	return &r.set, r.tiling.check(kind)
}

func (r *bedReader) addRow(cells [][]byte) error {
	start, startErr := parsePosition("start", cells[1])
	end, endErr := parsePosition("end", cells[2])
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	if end < start {
		return fmt.Errorf("the interval ends at %d, before its start at %d: is this a table of single sites, and not BED?", end, start)
	}
	if r.contig != string(cells[0]) {
		r.set.severalContigs = r.contig != "" && (r.set.severalContigs || key(r.contig) != key(string(cells[0])))
		r.contig = string(cells[0])
	}
	switch {
	case len(cells) == bedColumns:
	case len(r.conditions) > 0:
		r.set.chosenByRows = true
		if chosen, err := allHold(r.conditions, cells); err != nil || !chosen {
			return err
		}
	case !r.trust.Has(doubt.Masks):
		r.tiling.add(r.contig, Interval{start, end}, cells[bedColumns:])
		if len(r.tiling.tiles) == earlyRows {
			if err := r.tiling.check(r.maskKind); err != nil {
				return err
			}
		}
	}
	r.rows++
	if start == end {
		r.empty++
	}
	r.set.add(r.contig, Interval{start, end})
	return nil
}

// exactFloat is a whole number as R or pandas writes it. A spreadsheet's 1.23E+08 has lost digits.
var exactFloat = regexp.MustCompile(`^(\d+\.0|\d(\.\d+)?e\+\d\d|\dE\+\d\d)$`)

func parsePosition(what string, text []byte) (int64, error) {
	position, err := textio.ParseCount(what, text, 0)
	if err != nil && exactFloat.Match(text) {
		value, _ := strconv.ParseFloat(string(text), 64) // the pattern has checked it
		return textio.ParseCount(what, strconv.AppendFloat(nil, value, 'f', -1, 64), 0)
	}
	return position, err
}

// featureRow is a row of GFF or GTF: two words come between its contig and its start.
var featureRow = regexp.MustCompile(`^\S+\t[^\t]+\t[^\t\d][^\t]*\t\d+\t\d+\t\S+\t[-+.?]\t[012.](\t|$)`)

var errFeatures = errors.New("this is GFF or GTF, not BED: convert it, as with " +
	`awk -F'\t' -v OFS='\t' '!/^#/ && NF > 7 {print $1, $4 - 1, $5}'`)
