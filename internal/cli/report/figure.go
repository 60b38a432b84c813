package report

import (
	"html/template"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Sizes are in points. At this width the lettering can be read on a phone.
const (
	figureWidth, margin = 340, 6
	keyRow, keySample   = 15, 18
	tall, short         = 230, 140
)

// figure is a drawing with its words.
type figure struct {
	// file is the name under figures/. It never holds a user's text.
	file           string
	Title, Caption string
	Failed         bool
	svg            string
}

// newFigure stacks charts under a key to their marks.
func newFigure(file, title, caption string, charts ...*chart) figure {
	key, keyHeight := layKey(charts)
	top := vg.Length(margin)
	for _, c := range charts {
		top += c.height
	}
	svg := vgsvg.New(figureWidth, top+keyHeight+margin)
	canvas := draw.New(svg)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	for _, entry := range key {
		entry.draw(canvas)
	}
	// The charts share their x axis, so their data must start and end together.
	areas, left, right := make([]draw.Canvas, len(charts)), vg.Length(0), vg.Length(figureWidth)
	for i, c := range charts {
		areas[i] = draw.Crop(canvas, margin, -margin, top-c.height, top-margin-canvas.Max.Y)
		data := c.plot().DataCanvas(areas[i])
		top, left, right = top-c.height, max(left, data.Min.X), min(right, data.Max.X)
	}
	for i, c := range charts {
		p := c.plot()
		data := p.DataCanvas(areas[i])
		p.Draw(draw.Crop(areas[i], left-data.Min.X, right-data.Max.X, 0, 0))
	}
	var text strings.Builder
	_, _ = svg.WriteTo(&text) // a Builder does not fail
	const family = `style="font-family:Liberation Sans`
	return figure{file: file, Title: title, Caption: caption, svg: strings.ReplaceAll(text.String(), family, family+",Arial,Helvetica,sans-serif")}
}

// Inline is the drawing as an element of a page. Plot has escaped its text.
func (f figure) Inline() template.HTML {
	_, element, _ := strings.Cut(f.svg, "<svg")
	return template.HTML("<svg" + element)
}

// keyEntry is a mark's sample, and its offset from the top left corner.
type keyEntry struct {
	mark
	offset vg.Point
}

func layKey(charts []*chart) (key []keyEntry, height vg.Length) {
	x := vg.Length(figureWidth)
	for _, c := range charts {
		for _, m := range c.marks {
			if m.key == "" || slices.ContainsFunc(key, func(e keyEntry) bool { return e.key == m.key }) {
				continue
			}
			width := keySample + 2*margin + letters(draw.XLeft).Width(m.key)
			if x+width > figureWidth {
				x, height = margin, height+keyRow
			}
			key, x = append(key, keyEntry{m, vg.Point{X: x, Y: height}}), x+width
		}
	}
	return key, height
}

func (e keyEntry) draw(canvas draw.Canvas) {
	left, right, y := e.offset.X, e.offset.X+keySample-4, canvas.Max.Y-e.offset.Y+4
	places := []vg.Point{{X: left, Y: y}, {X: right, Y: y}}
	switch e.shape {
	case dots:
		places = []vg.Point{{X: (left + right) / 2, Y: y}}
	case area:
		places = []vg.Point{{X: left, Y: y - 4}, {X: right, Y: y - 4}, {X: right, Y: y + 4}, {X: left, Y: y + 4}}
	}
	e.label = ""
	e.mark.draw(canvas, places)
	canvas.FillText(letters(draw.XLeft), vg.Point{X: left + keySample, Y: y}, e.key)
}

// fitted makes a user's name printable and cuts it to a width.
func fitted(name string, width vg.Length) string {
	const longest = 200
	runes := []rune(textio.Printable(name))
	for text := string(runes); ; text = string(runes) + "…" {
		if len(runes) <= longest && letters(draw.XLeft).Width(text) <= width {
			return text
		}
		runes = runes[:min(len(runes)-1, longest)]
	}
}
