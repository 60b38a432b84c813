package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// keySample is the room for a mark's sample, in points.
const keySample = 22

// keyEntry is a mark's sample, and its offset from the top left corner of its key.
type keyEntry struct {
	Mark
	offset vg.Point
}

// layKey lists the marks that are not yet named, in centred lines.
func layKey(figureWidth vg.Length, panels []*Panel, named map[string]bool) (key []keyEntry, height vg.Length) {
	var line []keyEntry
	var x vg.Length
	endLine := func() {
		if len(line) > 0 {
			height += KeyRow
		}
		for _, e := range line {
			e.offset = vg.Point{X: e.offset.X + (figureWidth-x)/2 + margin, Y: height}
			key = append(key, e)
		}
		line, x = nil, 0
	}
	for _, c := range panels {
		if c == nil {
			continue
		}
		for _, m := range c.Marks {
			if m.Key == "" || named[m.Key] {
				continue
			}
			named[m.Key] = true
			m.Key = cut(m.Key, figureWidth-keySample-2*margin)
			width := keySample + 2*margin + letters(draw.XLeft).Width(m.Key)
			if x+width > figureWidth {
				endLine()
			}
			line = append(line, keyEntry{m, vg.Point{X: x}})
			x += width
		}
	}
	endLine()
	return key, height
}

func (e keyEntry) draw(canvas draw.Canvas, top vg.Length) {
	left := e.offset.X
	right := e.offset.X + keySample - 4
	y := top - e.offset.Y + KeyRow/2
	places := []vg.Point{{X: left, Y: y}, {X: right, Y: y}}
	switch e.Shape {
	case Dots:
		e.Width = 0
		places = []vg.Point{{X: (left + right) / 2, Y: y}}
	case Area:
		places = []vg.Point{{X: left, Y: y - 4}, {X: right, Y: y - 4}, {X: right, Y: y + 4}, {X: left, Y: y + 4}}
	case Arrow, TwoWayArrow:
		e.Shape, e.Width = Arrow, 0
	}
	e.Label = ""
	e.Mark.draw(canvas, places)
	canvas.FillText(letters(draw.XLeft), vg.Point{X: left + keySample, Y: y}, e.Key)
}

// Fitted makes a user's name printable and cuts it to a width.
func Fitted(name string, width vg.Length) string { return cut(textio.Printable(name), width) }

func cut(whole string, width vg.Length) string {
	const longest = 200
	runes := []rune(whole)
	for text := whole; ; text = string(runes) + "…" {
		if len(runes) == 0 || len(runes) <= longest && letters(draw.XLeft).Width(text) <= width {
			return text
		}
		runes = runes[:min(len(runes)-1, longest)]
	}
}
