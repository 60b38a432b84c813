package config

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// MaxPoints is the most rows that a table of points may have.
const MaxPoints = 10_000_000

const maxLineBytes = 1 << 20

// spreadsheetError matches a cell such as #DIV/0!, which is not a comment.
var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

// LoadPoints returns the rows of the --points table, or else the one point
// that the flags give. A parameter without a column takes its flag's value.
func (r *Run) LoadPoints(model *demography.Model, parameters []Parameter) ([][]float64, error) {
	table := pointTable{model: model, parameters: parameters}
	if r.Points == "" {
		if err := table.requireAll(); err != nil {
			return nil, err
		}
		err := table.addRow(nil)
		return table.points, err
	}
	reader, err := textio.Open(r.Points)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanAnyLines)
	for line := 1; lines.Scan(); line++ {
		if err := table.addLine(lines.Text()); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", r.Points, line, err)
		}
	}
	err = lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = errors.New("a line is longer than 1 MiB")
	} else if err == nil && len(table.points) == 0 {
		err = fmt.Errorf("no points; expected a header with names among %s, and then rows of numbers", strings.Join(model.Names(), ", "))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Points, err)
	}
	return table.points, nil
}

// scanAnyLines also ends a line at a lone carriage return, as Excel for Mac does.
func scanAnyLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

type pointTable struct {
	model      *demography.Model
	parameters modelfile.Space
	separator  string   // empty for white space
	columns    []column // nil before the header
	points     [][]float64
}

// column holds a parameter or, if its name is none, notes.
type column struct {
	name      string
	parameter int
	unknown   error // why the name is no parameter
}

func (c column) isNotes() bool { return c.unknown != nil }

func (t *pointTable) split(line string) []string {
	fields := strings.Fields(line)
	if t.separator != "" {
		quoted := false
		fields = strings.Split(strings.Map(func(r rune) rune {
			quoted = quoted != (r == '"')
			if !quoted && string(r) == t.separator {
				return '\n'
			}
			return r
		}, strings.TrimRight(line, t.separator+" \t")), "\n")
	}
	for i := range fields {
		fields[i] = strings.Trim(fields[i], " \u00a0\t\"'")
	}
	return fields
}

func (t *pointTable) addLine(line string) error {
	switch trimmed := strings.TrimSpace(line); {
	case strings.Trim(trimmed, ",; \t\"") == "":
		return nil
	case t.columns == nil:
		return t.readHeader(trimmed)
	case trimmed[0] == '#' && !spreadsheetError.MatchString(trimmed):
		return nil
	}
	return t.addRow(t.split(line))
}

// readHeader passes over a title: a line that names no parameter. A comment
// is the header if it holds nothing but names, as NumPy writes them.
func (t *pointTable) readHeader(line string) error {
	line, comment := strings.CutPrefix(line, "#")
	t.separator = ""
	if i := strings.IndexAny(line, ",;|"); i >= 0 {
		t.separator = line[i : i+1]
	}
	columns := t.findColumns(line)
	hasNotes := slices.ContainsFunc(columns, column.isNotes)
	if hasNotes && t.separator == "" && strings.Contains(line, "\t") {
		t.separator = "\t" // notes may hold spaces, or be empty
		columns = t.findColumns(line)
	}
	named := slices.DeleteFunc(slices.Clone(columns), column.isNotes)
	if len(named) == 0 || comment && hasNotes {
		return nil
	}
	for i, c := range named {
		if slices.ContainsFunc(named[:i], func(earlier column) bool { return earlier.parameter == c.parameter }) {
			return fmt.Errorf("%s has two columns", c.name)
		}
	}
	t.columns = columns
	err := t.requireAll()
	if err != nil && hasNotes { // probably the missing name, misspelt
		return fmt.Errorf("%w (%w)", err, columns[slices.IndexFunc(columns, column.isNotes)].unknown)
	}
	return err
}

func (t *pointTable) findColumns(header string) (columns []column) {
	for _, name := range t.split(header) {
		i, err := t.model.Index(strings.NewReplacer("-", "_", " ", "_").Replace(name))
		columns = append(columns, column{name, i, err})
	}
	return columns
}

func (t *pointTable) requireAll() error {
	var absent []string
	for i, p := range t.parameters {
		hasColumn := slices.ContainsFunc(t.columns, func(c column) bool { return !c.isNotes() && c.parameter == i })
		if !p.HasValue && !hasColumn {
			absent = append(absent, p.Name)
		}
	}
	if absent != nil {
		return fmt.Errorf("no value for %s; use --set name=value, or a column in --points", strings.Join(absent, ", "))
	}
	return nil
}

func (t *pointTable) addRow(fields []string) (err error) {
	// The last notes may be absent, or hold the separator.
	if n := len(t.columns); n > 0 && t.columns[n-1].isNotes() {
		for len(fields) < n && t.columns[len(fields)].isNotes() {
			fields = append(fields, "")
		}
		fields = fields[:min(len(fields), n)]
	}
	if len(fields) != len(t.columns) {
		return fmt.Errorf("%d values under a header of %d names", len(fields), len(t.columns))
	}
	if len(t.points) == MaxPoints {
		return errors.New("the table has more than ten million rows")
	}
	point := t.parameters.Values(nil)
	for i, c := range t.columns {
		if c.isNotes() {
			err = c.checkNote(fields[i])
		} else {
			point[c.parameter], err = parseNumber(t.parameters[c.parameter].Name, fields[i])
		}
		if err != nil {
			return err
		}
	}
	t.points = append(t.points, point)
	_, err = t.model.Resolve(point)
	return err
}

// checkNote refuses a number, which may be meant for a parameter whose name is
// misspelt. A column without a name holds the row numbers that R and pandas write.
func (c column) checkNote(note string) error {
	_, err := parseNumber(c.name, strings.ReplaceAll(note, ",", "."))
	if err == nil && c.name != "" {
		return fmt.Errorf("%w; column %q has the number %s, and only columns of words are passed over", c.unknown, c.name, note)
	}
	return nil
}
