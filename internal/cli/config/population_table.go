package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	maxTitles       = 5
	maxTableSamples = 1_000_000
	// separators is in the order of trial.
	separators = "\t;,|"
	// headerAdvice spells out sampleHeading and populationHeading.
	headerAdvice = "a header must call one column sample, individual, ind, haplotype, ID, IID or name, " +
		"and another population, pop, group, deme, species or cluster"
)

var (
	sampleHeading     = regexp.MustCompile(`^(?i)#?\s*((sample|individual|indiv|ind|haplotype)s?[ _.-]?(id|name)?|id|iid|name)$`)
	populationHeading = regexp.MustCompile(`^(?i)#?\s*(population|pop|group|deme|species|cluster)s?[ _.-]?(id|name|code)?$`)
	maskHeading       = regexp.MustCompile(`^(?i)#?\s*(mask|callable)s?[ _.-]?(file|path|bed)?$`)
)

// noMask is how tables write an empty cell.
var noMask = []string{"", ".", "-", "NA"}

// populationTable takes samples and populations from the first two columns, or
// from those that a header names. What comes before a header is a title.
type populationTable struct {
	path               string
	populations        Populations
	numbers            map[string]int    // of the populations, by populationKey
	lines              map[string]int64  // by sample
	masks              map[string]string // by sample
	sample, population int               // the columns
	mask               int               // its column, or -1
	columns            int               // in the header, or 0 without one
	rows               int
	separator          string // of the last row, or empty for spaces
	// repeats counts the rows that give one name twice and then more, as PLINK's do.
	repeats int
	// isChosenFrom is true if --pop names some of the populations.
	isChosenFrom bool
}

// start forgets what came before a header with the given columns.
func (t *populationTable) start(sample, population, mask, columns int) {
	*t = populationTable{
		path: t.path, numbers: map[string]int{}, lines: map[string]int64{}, masks: map[string]string{},
		sample: sample, population: population, mask: mask, columns: columns,
	}
}

func (t *populationTable) read(c *textio.Cursor) error {
	t.start(0, 1, -1, 0)
	var doubt error // about a first line that may prove to be a title
	err := c.EachLine(func(line []byte) error {
		err := t.addLine(line, c.LastLine)
		if t.columns > 0 {
			doubt = nil
		} else if err != nil && t.rows <= maxTitles {
			doubt, err = cmp.Or(doubt, textio.Place{Line: c.LastLine}.Errorf("%w", err)), nil
		}
		return err
	})
	switch {
	case t.columns == 0 && t.repeats > 0 && t.repeats == t.rows:
		return errors.New("column 2 repeats column 1, so it cannot be the population: " +
			"add a header that names the columns, such as FID IID CLUSTER for PLINK's clusters")
	case len(t.populations) == 0:
		return cmp.Or(doubt, err, errors.New("the table has no rows of a sample and its population"))
	}
	return cmp.Or(doubt, err)
}

func (t *populationTable) addLine(line []byte, number int64) error {
	if bytes.IndexByte(line, '\r') >= 0 {
		return textio.ErrBareCarriageReturn
	}
	cells, separator := tableCells(string(line), t.separator)
	sample := slices.IndexFunc(cells, sampleHeading.MatchString)
	population := slices.IndexFunc(cells, populationHeading.MatchString)
	if sample >= 0 && population >= 0 && t.columns == 0 && t.rows <= maxTitles {
		t.start(sample, population, slices.IndexFunc(cells, maskHeading.MatchString), len(cells))
		return nil
	}
	if strings.Join(cells, "") == "" || strings.HasPrefix(cells[0], "#") {
		return nil
	}
	t.rows++
	if len(cells) > t.columns && bytes.IndexByte(line, '\t') >= 0 {
		cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }) // tabs typed to line up
	}
	if len(cells) > 2 && cells[0] == cells[1] && cells[2] != "" {
		t.repeats++
	}
	first := t.rows == 1 && t.columns == 0
	words := !bytes.ContainsAny(line, separators) && len(cells) > max(t.columns, 2)
	switch {
	case words && len(cells) > 3 && first: // a title
		return nil
	case first && sample >= 0 && len(cells) > 1:
		return fmt.Errorf("%s looks like a header, but names no column of populations: %s", textio.Excerpt(line), headerAdvice)
	case words:
		return fmt.Errorf("%s has too many words: part the columns with tabs or commas, or put # before a title", textio.Excerpt(line))
	case len(cells) <= max(t.sample, t.population) || cells[t.sample] == "" || cells[t.population] == "":
		return fmt.Errorf("%s does not give a sample and its population (if it is a title, put # before it)", textio.Excerpt(line))
	}
	t.separator = separator
	if 0 <= t.mask && t.mask < len(cells) && !slices.Contains(noMask, cells[t.mask]) {
		t.masks[cells[t.sample]] = cells[t.mask]
	}
	return t.add(cells[t.sample], cells[t.population], number)
}

func (t *populationTable) add(sample, population string, line int64) error {
	switch {
	case strings.ContainsFunc(population, unicode.IsControl):
		return fmt.Errorf("the population %q has a control character in its name", population)
	case t.lines[sample] > 0 && t.columns == 0:
		return fmt.Errorf("sample %q is listed twice; if the samples are in another column, %s", sample, headerAdvice)
	case t.lines[sample] > 0:
		return fmt.Errorf("sample %q is listed twice", sample)
	case len(t.lines) == maxTableSamples:
		return fmt.Errorf("more than %d samples: list only those to compare", maxTableSamples)
	}
	t.lines[sample] = line
	key := populationKey(population)
	if _, known := t.numbers[key]; !known {
		t.numbers[key] = len(t.populations)
		t.populations = append(t.populations, align.Population{Name: population})
	}
	own := &t.populations[t.numbers[key]]
	own.Members = append(own.Members, sample)
	return nil
}

// populationKey drops what a reader of the table would not see as a difference.
func populationKey(name string) string {
	visible := strings.FieldsFunc(name, func(r rune) bool { return unicode.Is(unicode.Cf, r) })
	return strings.ToLower(norm.NFKC.String(strings.TrimSuffix(strings.Join(visible, ""), ".")))
}

// tableCells splits at spaces only if a row has no other separator, as names may hold them.
// It tries the table's usual separator first, so that a stray tab does not split a row of commas.
func tableCells(row, usual string) (cells []string, separator string) {
	cells = strings.Fields(row)
	for _, candidate := range strings.Split(usual+separators, "") {
		if strings.Contains(row, candidate) {
			cells, separator = strings.Split(row, candidate), candidate
			break
		}
	}
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " \t\u00a0\"")
	}
	return cells, separator
}
