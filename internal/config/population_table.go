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

var (
	sampleHeading     = regexp.MustCompile(`^(?i)#?\s*((sample|individual|indiv|ind|haplotype)s?[ _.-]?(id|name)?|id|iid|name)$`)
	populationHeading = regexp.MustCompile(`^(?i)#?\s*(population|pop|group|deme|species|cluster)s?[ _.-]?(id|name|code)?$`)
)

// ReadPopulationTable turns --pop-table into Populations, unless --pop has set them.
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

// readTable takes samples and populations from the first two columns, or from
// those that a header names. What comes before a header is a title.
func (p *Populations) readTable(c *textio.Cursor) error {
	const maxTitles = 5
	sampleColumn, populationColumn, rows := 0, 1, 0
	var samples map[string]bool
	err := c.EachLine(func(line []byte) error {
		if bytes.IndexByte(line, '\r') >= 0 {
			return textio.ErrBareCarriageReturn
		}
		cells := tableCells(string(line))
		sample, population := slices.IndexFunc(cells, sampleHeading.MatchString), slices.IndexFunc(cells, populationHeading.MatchString)
		if rows++; sample >= 0 && population >= 0 && rows <= maxTitles+1 {
			*p, samples, sampleColumn, populationColumn, rows = nil, nil, sample, population, maxTitles+1
			return nil
		}
		filled := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" }))
		switch {
		case filled == 0 || strings.HasPrefix(cells[0], "#"):
			rows--
			return nil
		case filled == 1 && len(samples) == 0 && rows <= maxTitles && strings.Contains(cells[0], " "):
			return nil
		case len(cells) <= max(sampleColumn, populationColumn) || cells[sampleColumn] == "" || cells[populationColumn] == "":
			return fmt.Errorf("%s does not give a sample and its population", textio.Excerpt(line))
		case samples[cells[sampleColumn]]:
			return fmt.Errorf("sample %q is listed twice", cells[sampleColumn])
		case samples == nil:
			samples = map[string]bool{}
		}
		samples[cells[sampleColumn]] = true
		name := cells[populationColumn]
		for _, earlier := range *p {
			if strings.EqualFold(earlier.Name, name) {
				name = earlier.Name
			}
		}
		p.addMembers(name, cells[sampleColumn])
		if len(samples) > maxTableSamples {
			return fmt.Errorf("more than %d samples: list only those to compare", maxTableSamples)
		}
		return nil
	})
	if err == nil && len(*p) == 0 {
		err = errors.New("the table has no rows of a sample and its population")
	}
	return err
}

const maxTableSamples = 10_000

// tableCells splits at spaces only if a row has no other separator, as names may hold them.
func tableCells(row string) []string {
	cells := strings.Fields(row)
	for _, separator := range []string{"\t", ";", ",", "|"} {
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
