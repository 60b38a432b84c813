package report

import (
	"html/template"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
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
	svg            string
}

// newFigure stacks panels that share their x axis.
func newFigure(file, title, caption string, panels ...*chart.Panel) figure {
	rows := slices.Collect(slices.Chunk(panels, 1))
	return figure{file: file, Title: title, Caption: caption, svg: chart.SVG(figureWidth, rows...)}
}

// Inline is the drawing as an element of a page. Plot has escaped its text.
func (f figure) Inline() template.HTML {
	_, element, _ := strings.Cut(f.svg, "<svg")
	return template.HTML("<svg" + element)
}
