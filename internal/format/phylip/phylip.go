// Package phylip reads PHYLIP alignments of DNA. A file does not say whether
// its names are strict or relaxed, nor whether it is sequential or interleaved,
// so all four readings are tried, and those that fit must agree.
package phylip

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	// maxText limits one alignment, which is held in memory.
	maxText     = 1 << 31
	strictWidth = 10
	// dna is IUPAC's codes, gaps, and the dot that repeats the first row.
	dna = "ACGTNRYSWKMBDHVUXacgtnryswkmbdhvux?-."
)

// Alignment is one data set. Its rows are of equal length, with dots resolved.
type Alignment struct {
	Names []string
	Rows  [][]byte
}

var headerPattern = regexp.MustCompile(`^(\d+)\s+(\d+)(?:\s+[ISis])?$`)

// Begins reports whether a line can be a header. Two digits up to 2 are more
// likely 0/1/2 text.
func Begins(line []byte) bool {
	parts := headerPattern.FindSubmatch(line)
	return parts != nil && parts[1][0] != '0' && (len(parts[1])+len(parts[2]) > 2 || max(parts[1][0], parts[2][0]) > '2')
}

// text is a data set as the file has it.
type text struct {
	header        textio.Place
	taxa, columns int64
	content       []byte // the lines that are not blank, each ending in "\n"
}

// Scan hands use each data set in turn.
func Scan(c *textio.Cursor, use func(*Alignment) error) error {
	var current *text
	c.Announced = func([]byte) (least, most int64) {
		if current == nil {
			return 0, 0
		}
		return 0, 2 * current.columns // the bases may have spaces between them
	}
	finish := func() error {
		if current == nil {
			return nil
		}
		alignment, err := current.parse()
		if err == nil {
			err = use(alignment)
		}
		if err != nil {
			return current.header.Errorf("%w", err)
		}
		return nil
	}
	for {
		at := c.Place
		line, err := c.ReadLine()
		if err != nil {
			if err := textio.EndOfText(err); err != nil {
				return err
			}
			return finish()
		}
		switch trimmed := textio.Trim(line); {
		case len(trimmed) == 0 || trimmed[0] == '#':
		case textio.IsDigit(trimmed[0]) && len(trimmed) < 100 && headerPattern.Match(trimmed):
			next, headerErr := parseHeader(trimmed, at)
			if err := errors.Join(finish(), headerErr); err != nil {
				return err
			}
			current = next
		case current == nil:
			return at.Errorf("%s is not a PHYLIP header: the numbers of taxa and of columns", textio.Excerpt(line))
		case int64(len(current.content)+len(line)) > maxText:
			return at.Errorf("a PHYLIP alignment is limited to 2 GB: save it as FASTA")
		default:
			current.content = append(append(current.content, line...), '\n')
		}
	}
}

func parseHeader(line []byte, at textio.Place) (*text, error) {
	parts := headerPattern.FindSubmatch(line)
	taxa, _ := textio.Count(parts[1])
	columns, _ := textio.Count(parts[2])
	if taxa < 2 || columns < 1 || taxa > maxText/columns {
		return nil, at.Errorf("the header claims %s taxa of %s columns, but a PHYLIP alignment needs two taxa and is limited to 2 GB",
			parts[1], parts[2])
	}
	return &text{header: at, taxa: taxa, columns: columns}, nil
}

func (t *text) parse() (*Alignment, error) {
	var chosen, notDNA *Alignment
	for _, strict := range []bool{false, true} {
		for _, interleaved := range []bool{false, true} {
			switch reading := t.read(strict, interleaved); {
			case reading == nil:
			case reading.checkDNA() != nil:
				notDNA = reading
			case chosen == nil:
				chosen = reading
			case !slices.EqualFunc(chosen.Rows, reading.Rows, bytes.Equal):
				return nil, errors.New("the alignment fits several PHYLIP dialects, which read it differently: save it as FASTA")
			}
		}
	}
	switch {
	case chosen != nil:
		return chosen, errors.Join(chosen.checkNames(), chosen.resolveDots())
	case notDNA != nil:
		return nil, notDNA.checkDNA()
	}
	return nil, fmt.Errorf("the lines after the header do not make %d taxa of %d columns in any PHYLIP dialect: is the file truncated?",
		t.taxa, t.columns)
}

// read tries one dialect, and gives nil if the rows do not come out as stated.
func (t *text) read(strict, interleaved bool) *Alignment {
	a := &Alignment{}
	row, number := -1, int64(0)
	for line := range bytes.Lines(t.content) {
		named := row < 0 || int64(len(a.Rows[row])) == t.columns
		if interleaved {
			named, row = number < t.taxa, int(number%t.taxa)
			number++
		}
		if named {
			if int64(len(a.Rows)) == t.taxa {
				return nil
			}
			name, rest := textio.CutField(line)
			if width := min(strictWidth, len(line)); strict {
				name, rest = textio.Trim(line[:width]), line[width:]
			}
			row, line = len(a.Rows), rest
			a.Names, a.Rows = append(a.Names, string(name)), append(a.Rows, nil)
		}
		for word := range bytes.FieldsSeq(line) {
			a.Rows[row] = append(a.Rows[row], word...)
		}
		if int64(len(a.Rows[row])) > t.columns {
			return nil
		}
	}
	if int64(len(a.Rows)) != t.taxa || slices.ContainsFunc(a.Rows, func(row []byte) bool { return int64(len(row)) != t.columns }) {
		return nil
	}
	return a
}

func (a *Alignment) checkDNA() error {
	for i, row := range a.Rows {
		if rest := bytes.TrimLeft(row, dna); len(rest) > 0 {
			return fmt.Errorf("taxon %q has %q in column %d, which is not DNA: protein is not read", a.Names[i], rest[:1], len(row)-len(rest)+1)
		}
	}
	return nil
}

func (a *Alignment) checkNames() error {
	seen := map[string]bool{}
	for _, name := range a.Names {
		if seen[name] || name == "" {
			return fmt.Errorf("the taxon name %q is empty or used twice", name)
		}
		seen[name] = true
	}
	return nil
}

func (a *Alignment) resolveDots() error {
	first := a.Rows[0]
	if column := bytes.IndexByte(first, '.'); column >= 0 {
		return fmt.Errorf(`the first taxon has "." in column %d, but a dot means "as in the first taxon"`, column+1)
	}
	for _, row := range a.Rows[1:] {
		for column, c := range row {
			if c == '.' {
				row[column] = first[column]
			}
		}
	}
	return nil
}
