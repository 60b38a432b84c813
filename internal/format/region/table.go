package region

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Lengths gives the length of each contig.
type Lengths map[string]int64

// Of is a contig's length, or 0 if it is not known.
func (l Lengths) Of(contig string) int64 { return l[key(contig)] }

// Set records a contig's length.
func (l Lengths) Set(contig string, length int64) { l[key(contig)] = length }

// ReadLengths reads the first two columns of a .fai or chrom.sizes file.
func ReadLengths(ctx context.Context, path string) (Lengths, error) {
	lengths := Lengths{}
	return lengths, textio.ReadFile(ctx, path, func(c *textio.Cursor) error {
		return eachRow(c, 2, "a row has a contig and its length", func(cells [][]byte) error {
			length, err := textio.ParseClaim("length", cells[1])
			lengths.Set(string(cells[0]), length)
			return err
		})
	})
}

// eachRow hands over the rows of a table whose second column is a number. It
// skips comments, browser lines and, before the first row, titles and column names.
func eachRow(c *textio.Cursor, columns int, shape string, use func(cells [][]byte) error) error {
	return eachRowUnderHeader(c, columns, shape, func(_, cells [][]byte) error { return use(cells) })
}

// eachRowUnderHeader is eachRow, and also hands over the last line of titles or names, if there is one.
func eachRowUnderHeader(c *textio.Cursor, columns int, shape string, use func(header, cells [][]byte) error) error {
	const maxHeadings = 5
	rows, headings := 0, 0
	var header [][]byte
	err := c.EachLine(func(line []byte) error {
		if bytes.IndexByte(line, '\r') >= 0 {
			return textio.ErrBareCarriageReturn
		}
		cells := textio.Cells(line)
		if len(cells) == 0 || cells[0][0] == '#' ||
			bytes.EqualFold(cells[0], []byte("track")) || bytes.EqualFold(cells[0], []byte("browser")) {
			return nil
		}
		if rows == 0 && featureRow.Match(line) {
			return errFeatures
		}
		isNumber := func(cell []byte) bool { return textio.IsDigit(cell[0]) }
		if rows == 0 && headings < maxHeadings && !slices.ContainsFunc(cells[1:min(len(cells), columns)], isNumber) && !isRange.Match(cells[0]) {
			headings, header = headings+1, textio.Cells(bytes.Clone(line))
			return nil
		}
		if rows == 0 {
			if err := checkHeader(header, cells); err != nil {
				return err
			}
		}
		rows++
		if len(cells) < columns {
			return fmt.Errorf("%s has too few columns: %s", textio.Excerpt(line), shape)
		}
		if len(cells) > columns && bytes.ContainsAny(line, ", \u00a0") && groupedDigits.Match(line) {
			return fmt.Errorf("%s has separators within its numbers: write digits only", textio.Excerpt(line))
		}
		return use(header, cells)
	})
	if err == nil && rows == 0 {
		err = fmt.Errorf("the file has no rows: %s", shape)
	}
	return err
}

// checkHeader refuses a row that the line before the data shows not to be BED's.
func checkHeader(header, row [][]byte) error {
	start := slices.IndexFunc(header, startHeading.Match)
	switch {
	case len(header) > 0 && header[0][0] == '@':
		return errors.New("this is a Picard interval list, which counts from 1: convert it, as with IntervalListToBed")
	case start < 0 || start+1 == len(header) || !endHeading.Match(header[start+1]):
		return nil
	case start != 1 || len(row) == len(header)+1 && len(row) > 3 && textio.IsDigit(row[0][0]) && textio.IsDigit(row[3][0]):
		return errors.New("the header does not put the contig, start and end first: " +
			"remove other columns before them, such as the row numbers of R or pandas")
	}
	return nil
}

var (
	startHeading = regexp.MustCompile(`(?i)start$`)
	endHeading   = regexp.MustCompile(`(?i)(end|stop)$`)
	// groupedDigits finds a second or third column such as 1,000 that Cells has cut in two.
	groupedDigits = regexp.MustCompile(`^[^\s,;]+(?:[ ;]+(?:\d+[ ;]+)?\d+,\d|,(?:"?\d+"?,)?"\d+,\d|\t(?:\d+\t)?\d{1,3}[ \x{a0}]\d{3}\b)`)
)
