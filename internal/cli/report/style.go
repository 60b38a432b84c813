package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Style is what a user can set of the figures of a history. The zero value chooses everything from the results.
type Style struct {
	// Formats are written besides SVG, for every figure.
	Formats                              []string
	TimeRange, SizeRange, MigrationRange Range
	// Labels gives other names to runs and populations.
	Labels                      Labels
	Title, TimeLabel, SizeLabel string
	Width, Height               Length
	FontSize                    float64
}

// Validate reports every setting that is wrong whatever the runs.
func (s *Style) Validate() error {
	const (
		leastFont, mostFont = 4, 36
		// An axis with its labels needs this many times the font's size.
		leastRoom = 15
	)
	var problems []error
	for _, format := range s.Formats {
		if !slices.Contains(chart.Formats, format) {
			problems = append(problems, fmt.Errorf("--format takes %s, not %q", strings.Join(chart.Formats, ", "), format))
		}
	}
	font := cmp.Or(s.FontSize, chart.FontSize)
	if !(font >= leastFont && font <= mostFont) {
		problems = append(problems, fmt.Errorf("--font-size must be from %d to %d points, not %g", leastFont, mostFont, font))
	} else if float64(cmp.Or(s.Width, figureWidth)) < leastRoom*font {
		problems = append(problems, fmt.Errorf("the figure is too narrow for letters of %g points: raise --width or lower --font-size", font))
	}
	return errors.Join(problems...)
}

// checkLabels refuses a label for a name that the figures do not have.
func (s *Style) checkLabels(names []string) error {
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--label: no run or population is called %q; the names are %s", name, textio.List(names))
		}
	}
	return nil
}

func (s *Style) label(name string) string { return cmp.Or(s.Labels[name], name) }

// figure stacks panels that share their x axis.
func (s *Style) figure(file, title, caption string, panels ...*chart.Panel) figure {
	sheet := chart.Sheet{
		Rows: slices.Collect(slices.Chunk(panels, 1)), Title: s.Title,
		Width: vg.Length(cmp.Or(s.Width, figureWidth)), Height: vg.Length(s.Height), FontSize: vg.Length(s.FontSize),
	}
	return figure{file: file, Title: title, Caption: caption, sheet: sheet, svg: sheet.SVG()}
}
