package config

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	headed             bool
	rows               int
}

func (p *Populations) readTable(c *textio.Cursor) error {
	t := tableReader{samples: map[string]bool{}, population: 1}
	if err := c.EachLine(t.addLine); err != nil {
		return err
	}
	if *p = t.populations; len(*p) == 0 {
		return errors.New("the table has no rows of a sample and its population")
	}
	return nil
}

func (t *tableReader) addLine(line []byte) error {
	if bytes.IndexByte(line, '\r') >= 0 {
		return textio.ErrBareCarriageReturn
	}
	cells := tableCells(string(line))
	sample, population := slices.IndexFunc(cells, sampleHeading.MatchString), slices.IndexFunc(cells, populationHeading.MatchString)
	if sample >= 0 && population >= 0 && !t.headed && t.rows <= maxTitles {
		*t = tableReader{samples: map[string]bool{}, sample: sample, population: population, headed: true}
		return nil
	}
	if strings.Join(cells, "") == "" || strings.HasPrefix(cells[0], "#") {
		return nil
	}
	t.rows++
	// Without a header, only a first line can be a title, and it must not look like a row.
	words := !bytes.ContainsAny(line, separators) && len(cells) > 2
	isTitle := words || len(cells) > 1 && cells[1] == "" && strings.Contains(cells[0], " ")
	switch {
	case isTitle && !t.headed && t.rows == 1:
		return nil
	case words && !t.headed:
		return fmt.Errorf("%s has over two words: part the columns with tabs or commas, or add the header \"sample population\"", textio.Excerpt(line))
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
		if strings.EqualFold(earlier.Name, population) {
			population = earlier.Name
		}
	}
	t.populations.addMembers(population, sample)
	return nil
}

// tableCells splits at spaces only if a row has no other separator, as names may hold them.
func tableCells(row string) []string {
	cells := strings.Fields(row)
	for _, separator := range strings.Split(separators, "") {
		if strings.Contains(row, separator) {
			cells = strings.Split(row, separator)
			if separator == "\t" {
				cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }) // tabs typed to line up
			}
			break
		}
	}
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " \u00a0\"")
	}
	return cells
}
