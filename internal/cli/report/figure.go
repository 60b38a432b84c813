package report

import (
	"html/template"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// Sizes are in points. At this width the lettering can be read on a phone.
const (
	figureWidth = 340
	tall        = 230
	short       = 140
)

// figure is a drawing with its words.
type figure struct {
	// file is the name under figures/. It never holds a user's text.
	file           string
	Title, Caption string
	Failed         bool
	sheet          chart.Sheet
	svg            string
}

// newFigure stacks panels in the usual style.
func newFigure(file, title, caption string, panels ...*chart.Panel) figure {
	return new(Style).figure(file, title, caption, panels...)
}

// files has the figure as SVG, and in some other formats.
func (f figure) files(formats []string) ([]runfolder.File, error) {
	files := []runfolder.File{{Name: "figures/" + f.file + ".svg", Content: []byte(f.svg)}}
	for _, format := range chart.Formats {
		if format == "svg" || !slices.Contains(formats, format) {
			continue
		}
		content, err := f.sheet.Encode(format)
		if err != nil {
			return nil, err
		}
		files = append(files, runfolder.File{Name: "figures/" + f.file + "." + format, Content: content})
	}
	return files, nil
}

// Inline is the drawing as an element of a page. Plot has escaped its text.
func (f figure) Inline() template.HTML {
	_, element, _ := strings.Cut(f.svg, "<svg")
	return template.HTML("<svg" + element)
}
