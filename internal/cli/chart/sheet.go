package chart

import (
	"cmp"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes are in points.
const (
	// KeyRow is the height of a line of text.
	KeyRow = 15
	// FontSize is that of all lettering, unless a Sheet says otherwise.
	FontSize = 11
	margin   = 6
)

// Sheet is a figure: rows of panels, each under a key to the marks that no
// earlier row has. A row has the height of its first panel; any other may be nil, for a gap.
type Sheet struct {
	Rows  [][]*Panel
	Width vg.Length
	// Height, unless 0, stretches the rows to fill it, or shrinks them as far as their labels allow.
	Height vg.Length
	// FontSize, unless 0, scales the lettering and the lines together.
	FontSize vg.Length
	Title    string
}

// layout places a sheet's parts at the usual font size. The sheet is that enlarged by zoom.
type layout struct {
	width, height vg.Length
	zoom          float64
	title         string
	rows          []placedRow
}

type placedRow struct {
	panels                 []*Panel
	key                    []keyEntry
	gap, keyHeight, height vg.Length
}

func (s Sheet) layout() layout {
	zoom := cmp.Or(s.FontSize, FontSize) / FontSize
	l := layout{width: s.Width / zoom, zoom: float64(zoom)}
	lettered := vg.Length(2 * margin)
	if s.Title != "" {
		l.title = Fitted(s.Title, l.width-2*margin)
		lettered += KeyRow
	}
	var drawn vg.Length
	named := map[string]bool{}
	for _, panels := range s.Rows {
		row := placedRow{panels: panels, height: panels[0].Height}
		row.key, row.keyHeight = layKey(l.width, panels, named)
		if len(l.rows) > 0 && len(row.key) > 0 { // it must not seem to belong to the row above
			row.gap = margin
		}
		l.rows = append(l.rows, row)
		lettered += row.gap + row.keyHeight
		drawn += row.height
	}
	l.height = lettered + drawn
	if s.Height == 0 {
		return l
	}
	// A lower row would have no room for the label of its y axis.
	const lowest = 130
	stretch := (s.Height/zoom - lettered) / drawn
	l.height = lettered
	for i := range l.rows {
		row := &l.rows[i]
		row.height = max(row.height*stretch, min(row.height, lowest))
		l.height += row.height
	}
	return l
}

// draw is the one drawing of every format.
func (l layout) draw(target vg.Canvas) {
	canvas := draw.NewCanvas(target, l.width, l.height)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	top := l.height - margin
	if l.title != "" {
		canvas.FillText(letters(draw.XCenter), vg.Point{X: l.width / 2, Y: top - margin}, l.title)
		top -= KeyRow
	}
	// The data of panels that stand one above another start and end together.
	type column struct{ index, of int }
	left := map[column]vg.Length{}
	right := map[column]vg.Length{}
	areas := map[*Panel]draw.Canvas{}
	for _, row := range l.rows {
		top -= row.gap
		for _, entry := range row.key {
			entry.draw(canvas, top)
		}
		top -= row.keyHeight
		each := l.width / vg.Length(len(row.panels))
		for i, c := range row.panels {
			if c == nil {
				continue
			}
			from, in := each*vg.Length(i), column{i, len(row.panels)}
			areas[c] = draw.Crop(canvas, from+margin, from+each-l.width-margin, top-row.height, top-margin-l.height)
			data := c.plot(areas[c]).DataCanvas(areas[c])
			left[in], right[in] = max(left[in], data.Min.X), min(cmp.Or(right[in], l.width), data.Max.X)
		}
		top -= row.height
	}
	for _, row := range l.rows {
		for i, c := range row.panels {
			if c == nil {
				continue
			}
			p, in := c.plot(areas[c]), column{i, len(row.panels)}
			data := p.DataCanvas(areas[c])
			p.Draw(draw.Crop(areas[c], left[in]-data.Min.X, right[in]-data.Max.X, 0, 0))
		}
	}
}
