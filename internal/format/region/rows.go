package region

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Condition chooses the rows of a mask by a column beyond the third.
type Condition struct {
	text     string
	file     string // empty for every file
	column   int    // from 0
	operator string
	words    []string
	number   float64
}

var conditionPattern = regexp.MustCompile(`^(?:([^=<>~]+):)?\s*(\d{1,3})\s*(<=|>=|!=|[=<>~])\s*(\S.*?)\s*$`)

// ParseConditions reads texts such as 4=PASS,CALLABLE, 4>=10 or 5~a,b. Each may start with FILE: to suit only that file.
func ParseConditions(texts []string) (conditions []Condition, err error) {
	for _, text := range texts {
		parts := conditionPattern.FindStringSubmatch(text)
		if parts == nil {
			return nil, fmt.Errorf("%q must give a column's number, one of = != < <= > >= ~ and a value, as in 4=PASS or '4>=10' (in quotes)", text)
		}
		column, _ := strconv.Atoi(parts[2]) // the pattern has checked it
		if column <= bedColumns {
			return nil, fmt.Errorf("%q must choose rows by column 4 or a later one", text)
		}
		c := Condition{text: text, file: parts[1], column: column - 1, operator: parts[3]}
		c.words = strings.Split(strings.ReplaceAll(parts[4], " ", ""), ",")
		if c.isNumeric() {
			c.number, err = strconv.ParseFloat(parts[4], 64)
		}
		if err != nil {
			return nil, fmt.Errorf("%q must compare with a number", text)
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// suits compares base names, so that a mask can move.
func (c *Condition) suits(path string) bool {
	matched, _ := filepath.Match(filepath.Base(c.file), filepath.Base(path)) // a bad pattern matches nothing
	return c.file == "" || matched
}

func (c *Condition) isNumeric() bool { return strings.ContainsAny(c.operator, "<>") }

func (c *Condition) holds(cells [][]byte) (bool, error) {
	if c.column >= len(cells) {
		return false, fmt.Errorf("the row has no column %d, which %q asks for", c.column+1, c.text)
	}
	cell := string(cells[c.column])
	switch c.operator {
	case "=":
		return c.names(cell), nil
	case "!=":
		return !c.names(cell), nil
	case "~":
		// Without tabs, a list's commas have made further cells.
		members := strings.Split(string(bytes.Join(cells[c.column:], []byte{','})), ",")
		return !slices.ContainsFunc(c.words, func(word string) bool { return !slices.Contains(members, word) }), nil
	}
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return false, fmt.Errorf("column %d is %q, but %q needs a number: choose labels as with %d=LABEL,LABEL",
			c.column+1, cell, c.text, c.column+1)
	}
	if value == c.number {
		return strings.HasSuffix(c.operator, "="), nil
	}
	return (value < c.number) == strings.HasPrefix(c.operator, "<"), nil
}

// names reports whether a cell is one of the words, in any case, or the same number as one.
func (c *Condition) names(cell string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool {
		if strings.EqualFold(word, cell) {
			return true
		}
		wanted, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return false
		}
		value, err := strconv.ParseFloat(cell, 64)
		return err == nil && value == wanted
	})
}

func allHold(conditions []Condition, cells [][]byte) (bool, error) {
	for i := range conditions {
		if holds, err := conditions[i].holds(cells); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}
