package wga

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

var mafPattern = regexp.MustCompile(`^(?i)a(\s+\w+=.*)?$`)

// BeginsMAF reports whether a line can be the first of a MAF file's first block.
func BeginsMAF(line []byte) bool { return mafPattern.Match(line) }

// lineKind is a line's first field in lower case, if that is one letter, and otherwise 0.
func lineKind(line []byte) byte {
	if len(line) > 1 && !textio.IsSpace(line[1]) {
		return 0
	}
	return line[0] | 0x20
}

// ScanMAF hands use the rows of each block, and overwrites them afterwards.
func ScanMAF(c *textio.Cursor, use func([]Row) error) error {
	return scan(c, func(line []byte) bool { return lineKind(line) == 'a' }, (*block).addMAFLine, use)
}

// cutRow splits an s line into its source, start, size, strand and source size, and its text.
func cutRow(line []byte) (fields [5][]byte, text []byte) {
	_, text = textio.CutField(line)
	for i := range fields {
		fields[i], text = textio.CutField(text)
	}
	return fields, textio.Trim(text)
}

// mafRowSize is the number of bases that a line announces, or 0 if it is no row.
func mafRowSize(line []byte) int64 {
	fields, _ := cutRow(line)
	if strand := string(fields[3]); strand != "+" && strand != "-" {
		return 0
	}
	size, _ := textio.Count(fields[2])
	return size
}

// addMAFLine passes over the kinds of line that it does not know, as the format
// allows, but not over what can only be the remains of a row.
func (b *block) addMAFLine(line []byte) error {
	switch kind := lineKind(line); {
	case kind == 's':
		return b.addMAFRow(line)
	case kind == 'a', kind == 'i', kind == 'e', kind == 'q', bytes.HasPrefix(line, []byte("track")):
		return nil
	case kind < 'a' || kind > 'z' || len(line) == 1:
		return fmt.Errorf("%s is not a MAF line, which starts with a letter for its kind and a space", textio.Excerpt(line))
	case mafRowSize(line) > 0:
		return fmt.Errorf("%s has the fields of a row, but does not start with s", textio.Excerpt(line))
	}
	return nil
}

func (b *block) addMAFRow(line []byte) error {
	fields, text := cutRow(line)
	if len(text) == 0 {
		return errors.New("the s line lacks some of source, start, size, strand, source size and text: is the file truncated?")
	}
	row := b.newRow()
	row.Source, row.Reverse = append(row.Source[:0], fields[0]...), string(fields[3]) == "-"
	start, startErr := textio.ParseCount("start", fields[1], 0)
	size, sizeErr := textio.ParseCount("size", fields[2], 0)
	length, lengthErr := textio.ParseCount("source size", fields[4], 0)
	switch {
	case startErr != nil || sizeErr != nil || lengthErr != nil:
		return errors.Join(startErr, sizeErr, lengthErr)
	case !row.Reverse && string(fields[3]) != "+":
		return fmt.Errorf("the strand is %s, not + or -", textio.Excerpt(fields[3]))
	case row.Reverse && start+size > length:
		return fmt.Errorf("the row ends at %d, beyond its source size of %d", start+size, length)
	case row.Reverse:
		start = length - start - size
	}
	row.Start, row.Size = start, size
	return b.setText(row, text)
}
