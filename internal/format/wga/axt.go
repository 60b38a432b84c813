package wga

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// AXT has no names for its genomes, so its rows are given these.
const (
	Target = "target"
	Query  = "query"
)

// BeginsAXT reports whether a line is the summary of an AXT block. Its score may be absent.
func BeginsAXT(line []byte) bool {
	fields := bytes.Fields(line)
	return (len(fields) == 8 || len(fields) == 9) && textio.IsDigit(line[0]) && (string(fields[7]) == "+" || string(fields[7]) == "-")
}

// ScanAXT is ScanMAF for AXT. A reversed Query row has no forward Start, as
// the format gives no contig lengths, so only Target can serve as the reference.
func ScanAXT(c *textio.Cursor, use func([]Row) error) error {
	texts := 0 // of the current block
	add := func(b *block, line []byte) error {
		if len(b.rows) == 0 {
			return b.addSummary(line)
		}
		if texts == len(b.rows) {
			return errors.New("a third sequence line follows the summary")
		}
		texts++
		return b.setText(&b.rows[texts-1], line)
	}
	return scan(c, func(line []byte) bool { return textio.IsDigit(line[0]) }, add, func(rows []Row) error {
		if texts < len(rows) {
			return errors.New("the block lacks a sequence line: is the file truncated?")
		}
		texts = 0
		return use(rows)
	})
}

func (b *block) addSummary(line []byte) error {
	if !BeginsAXT(line) {
		return fmt.Errorf("%s is not an AXT summary: number, contig, start, end, contig, start, end, strand, score", textio.Excerpt(line))
	}
	fields := bytes.Fields(line)[1:]
	for _, genome := range []string{Target, Query} {
		first, err := textio.ParseCount("start", fields[1], 1)
		if err != nil {
			return err
		}
		last, err := textio.ParseCount("end", fields[2], first-1)
		if err != nil {
			return err
		}
		row := b.newRow()
		row.Source = append(append(append(row.Source[:0], genome...), '.'), fields[0]...)
		row.Start = first - 1
		row.Size = last - first + 1
		fields = fields[3:]
	}
	return nil
}
