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
	"github.com/coalswarm/coalswarm/internal/textio"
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
	if err = lines.Err(); errors.Is(err, bufio.ErrTooLong) {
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
	parameters []Parameter
	separator  string // empty for white space
	columns    []int  // the parameter in each column; nil before the header
	points     [][]float64
}

func (t *pointTable) split(line string) []string {
	fields := strings.Fields(line)
	if t.separator != "" {
		fields = strings.Split(strings.TrimRight(line, t.separator+" \t"), t.separator)
	}
	for i := range fields {
		fields[i] = strings.Trim(fields[i], " \t\"'")
	}
	return fields
}

func (t *pointTable) addLine(line string) error {
	switch line = strings.TrimSpace(line); {
	case strings.Trim(line, ",; \t\"") == "":
		return nil
	case t.columns == nil:
		return t.readHeader(line)
	case line[0] == '#' && !spreadsheetError.MatchString(line):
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
	var columns []int
	var problems []error
	for _, name := range t.split(line) {
		switch i, err := t.model.Index(strings.ReplaceAll(name, "-", "_")); {
		case err != nil:
			problems = append(problems, err)
		case slices.Contains(columns, i):
			problems = append(problems, fmt.Errorf("%s has two columns", name))
		default:
			columns = append(columns, i)
		}
	}
	if columns == nil || comment && len(problems) > 0 {
		return nil
	}
	if len(problems) > 0 {
		return problems[0]
	}
	t.columns = columns
	return t.requireAll()
}

func (t *pointTable) requireAll() error {
	var absent []string
	for i, p := range t.parameters {
		if !p.HasValue && !slices.Contains(t.columns, i) {
			absent = append(absent, p.Name)
		}
	}
	if absent != nil {
		return fmt.Errorf("no value for %s; use --set name=value, or a column in --points", strings.Join(absent, ", "))
	}
	return nil
}

func (t *pointTable) addRow(fields []string) (err error) {
	if len(fields) != len(t.columns) {
		return fmt.Errorf("%d values under a header of %d names", len(fields), len(t.columns))
	}
	if len(t.points) == MaxPoints {
		return errors.New("the table has more than ten million rows")
	}
	point := make([]float64, len(t.parameters))
	for i, p := range t.parameters {
		point[i] = p.Value
	}
	for column, i := range t.columns {
		if point[i], err = parseNumber(t.parameters[i].Name, fields[column]); err != nil {
			return err
		}
	}
	t.points = append(t.points, point)
	_, err = t.model.Resolve(point)
	return err
}
