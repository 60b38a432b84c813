package config

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/coalswarm/coalswarm/internal/textio"
)

const (
	maxTitles       = 5
	maxTableSamples = 10_000
	// separators is in the order of trial.
	separators = "\t;,|"
)

var (
	sampleHeading     = regexp.MustCompile(`^(?i)#?\s*((sample|individual|indiv|ind|haplotype)s?[ _.-]?(id|name)?|id|iid|name)$`)
	populationHeading = regexp.MustCompile(`^(?i)#?\s*(population|pop|group|deme|species|cluster)s?[ _.-]?(id|name|code)?$`)
)

// ReadPopulationTable turns --pop-table into Populations, once.
func (in *Input) ReadPopulationTable(ctx context.Context) error {
	path := in.PopulationTable
	if path == "" {
		return nil
	}
	if len(in.Populations) > 0 {
		return errors.New("give --pop or --pop-table, not both")
	}
	in.PopulationTable = ""
	return textio.ReadFile(ctx, path, in.Populations.readTable)
}

// tableReader takes samples and populations from the first two columns, or
// from those that a header names. What comes before a header is a title.
type tableReader struct {
	populations        Populations
	samples            map[string]bool
	sample, population int // the columns
	columns            int // in the header, or 0 without one
	rows               int
}

func (p *Populations) readTable(c *textio.Cursor) error {
	t := tableReader{samples: map[string]bool{}, population: 1}
	var doubt error // about a first line that may prove to be a title
	err := c.EachLine(func(line []byte) error {
		err := t.addLine(line)
		if t.columns > 0 {
			doubt = nil
		} else if err != nil && t.rows <= maxTitles {
			doubt, err = cmp.Or(doubt, textio.Place{Line: c.LastLine}.Errorf("%w", err)), nil
		}
		return err
	})
	if *p = t.populations; len(*p) == 0 {
		return cmp.Or(doubt, err, errors.New("the table has no rows of a sample and its population"))
	}
	return cmp.Or(doubt, err)
}

func (t *tableReader) addLine(line []byte) error {
	if bytes.IndexByte(line, '\r') >= 0 {
		return textio.ErrBareCarriageReturn
	}
	cells := tableCells(string(line))
	sample, population := slices.IndexFunc(cells, sampleHeading.MatchString), slices.IndexFunc(cells, populationHeading.MatchString)
	if sample >= 0 && population >= 0 && t.columns == 0 && t.rows <= maxTitles {
		*t = tableReader{samples: map[string]bool{}, sample: sample, population: population, columns: len(cells)}
		return nil
	}
	if strings.Join(cells, "") == "" || strings.HasPrefix(cells[0], "#") {
		return nil
	}
	t.rows++
	if len(cells) > t.columns && bytes.IndexByte(line, '\t') >= 0 {
		cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }) // tabs typed to line up
	}
	words := !bytes.ContainsAny(line, separators) && len(cells) > max(t.columns, 2)
	switch {
	case words && len(cells) > 3 && t.rows == 1 && t.columns == 0: // a title
		return nil
	case words:
		return fmt.Errorf("%s has too many words: part the columns with tabs or commas, or put # before a title", textio.Excerpt(line))
	case len(cells) <= max(t.sample, t.population) || cells[t.sample] == "" || cells[t.population] == "":
		return fmt.Errorf("%s does not give a sample and its population (if it is a title, put # before it)", textio.Excerpt(line))
	}
	return t.add(cells[t.sample], cells[t.population])
}

func (t *tableReader) add(sample, population string) error {
	switch {
	case t.samples[sample]:
		return fmt.Errorf("sample %q is listed twice", sample)
	case len(t.samples) == maxTableSamples:
		return fmt.Errorf("more than %d samples: list only those to compare", maxTableSamples)
	}
	t.samples[sample] = true
	for _, earlier := range t.populations {
		if strings.EqualFold(plainName(earlier.Name), plainName(population)) {
			population = earlier.Name
		}
	}
	t.populations.addMembers(population, sample)
	return nil
}

// plainName drops what a reader of the table would not see as a difference.
func plainName(name string) string { return norm.NFKC.String(strings.TrimSuffix(name, ".")) }

// tableCells splits at spaces only if a row has no other separator, as names may hold them.
func tableCells(row string) []string {
	cells := strings.Fields(row)
	for _, separator := range strings.Split(separators, "") {
		if strings.Contains(row, separator) {
			cells = strings.Split(row, separator)
			break
		}
	}
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " \u00a0\"")
	}
	return cells
}
