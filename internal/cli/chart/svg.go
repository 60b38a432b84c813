package chart

import (
	"cmp"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Sizes are in points.
const (
	// KeyRow is the height of a line of text.
	KeyRow    = 15
	keySample = 18
	margin    = 6
)

// SVG draws rows of panels under a key to their marks. A row has the height of its first panel.
func SVG(width vg.Length, rows ...[]*Panel) string {
	key, keyHeight := layKey(width, slices.Concat(rows...))
	top := vg.Length(margin)
	for _, row := range rows {
		top += row[0].Height
	}
	svg := vgsvg.New(width, top+keyHeight+margin)
	canvas := draw.New(svg)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	for _, entry := range key {
		entry.draw(canvas)
	}
	// The data of panels that stand one above another start and end together.
	type column struct{ index, of int }
	left := map[column]vg.Length{}
	right := map[column]vg.Length{}
	areas := map[*Panel]draw.Canvas{}
	for _, row := range rows {
		each := width / vg.Length(len(row))
		for i, c := range row {
			from, in := each*vg.Length(i), column{i, len(row)}
			areas[c] = draw.Crop(canvas, from+margin, from+each-width-margin, top-row[0].Height, top-margin-canvas.Max.Y)
			data := c.plot().DataCanvas(areas[c])
			left[in], right[in] = max(left[in], data.Min.X), min(cmp.Or(right[in], width), data.Max.X)
		}
		top -= row[0].Height
	}
	for _, row := range rows {
		for i, c := range row {
			p, in := c.plot(), column{i, len(row)}
			data := p.DataCanvas(areas[c])
			p.Draw(draw.Crop(areas[c], left[in]-data.Min.X, right[in]-data.Max.X, 0, 0))
		}
	}
	var text strings.Builder
	_, _ = svg.WriteTo(&text) // a Builder does not fail
	// Not every reader has the font that the layout was measured with.
	const family = `style="font-family:Liberation Sans`
	return strings.ReplaceAll(text.String(), family, family+",Arial,Helvetica,sans-serif")
}

// keyEntry is a mark's sample, and its offset from the top left corner.
type keyEntry struct {
	Mark
	offset vg.Point
}

func layKey(figureWidth vg.Length, panels []*Panel) (key []keyEntry, height vg.Length) {
	x := figureWidth
	for _, c := range panels {
		for _, m := range c.Marks {
			if m.Key == "" || slices.ContainsFunc(key, func(e keyEntry) bool { return e.Key == m.Key }) {
				continue
			}
			width := keySample + 2*margin + letters(draw.XLeft).Width(m.Key)
			if x+width > figureWidth {
				x, height = margin, height+KeyRow
			}
			key = append(key, keyEntry{m, vg.Point{X: x, Y: height}})
			x += width
		}
	}
	return key, height
}

func (e keyEntry) draw(canvas draw.Canvas) {
	left := e.offset.X
	right := e.offset.X + keySample - 4
	y := canvas.Max.Y - e.offset.Y + 4
	places := []vg.Point{{X: left, Y: y}, {X: right, Y: y}}
	switch e.Shape {
	case Dots:
		places = []vg.Point{{X: (left + right) / 2, Y: y}}
	case Area:
		places = []vg.Point{{X: left, Y: y - 4}, {X: right, Y: y - 4}, {X: right, Y: y + 4}, {X: left, Y: y + 4}}
	}
	e.Label = ""
	e.Mark.draw(canvas, places)
	canvas.FillText(letters(draw.XLeft), vg.Point{X: left + keySample, Y: y}, e.Key)
}

// Fitted makes a user's name printable and cuts it to a width.
func Fitted(name string, width vg.Length) string {
	const longest = 200
	runes := []rune(textio.Printable(name))
	for text := string(runes); ; text = string(runes) + "…" {
		if len(runes) <= longest && letters(draw.XLeft).Width(text) <= width {
			return text
		}
		runes = runes[:min(len(runes)-1, longest)]
	}
}
