package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var lettering = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}

// The palette is Okabe and Ito's, which colour-blind readers can tell apart.
var (
	ink     = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	grey    = color.NRGBA{0x88, 0x88, 0x88, 0xff}
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	}
)

func colour(number int) color.NRGBA { return palette[number%len(palette)] }

func pale(c color.NRGBA) color.NRGBA { c.A = 0x38; return c }

type shape int

const (
	line shape = iota
	dashes
	dots
	area
	// An arrow goes from its first point to its second.
	arrow
)

type point struct{ x, y float64 }

// mark is something drawn on a chart, in the units of its axes.
type mark struct {
	shape  shape
	colour color.NRGBA
	points []point
	// key, if set, names the mark in the figure's key. Label is written above an arrow.
	key, label string
}

// chart is one panel of a figure.
type chart struct {
	x, y   axis
	height vg.Length
	marks  []mark
}

func (c *chart) add(s shape, colour color.NRGBA, key string, points ...point) {
	c.marks = append(c.marks, mark{shape: s, colour: colour, points: points, key: key})
}

// coordinates lists the x and the y of every mark's points.
func (c *chart) coordinates() (xs, ys []float64) {
	for _, m := range c.marks {
		for _, p := range m.points {
			xs, ys = append(xs, p.x), append(ys, p.y)
		}
	}
	return xs, ys
}

func (c *chart) plot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	c.x.apply(&p.X)
	c.y.apply(&p.Y)
	p.Add(c)
	return p
}

// Plot implements plot.Plotter.
func (c *chart) Plot(canvas draw.Canvas, _ *plot.Plot) {
	for _, m := range c.marks {
		places := make([]vg.Point, len(m.points))
		for i, p := range m.points {
			places[i] = vg.Point{X: canvas.X(c.x.share(p.x)), Y: canvas.Y(c.y.share(p.y))}
		}
		m.draw(canvas, places)
	}
}

func (m *mark) draw(canvas draw.Canvas, places []vg.Point) {
	stroke := draw.LineStyle{Color: m.colour, Width: 1.5}
	switch m.shape {
	case dashes:
		stroke.Dashes = []vg.Length{5, 4}
		fallthrough
	case line:
		canvas.StrokeLines(stroke, places)
	case dots:
		for _, place := range places {
			canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: m.colour, Radius: 2.5, Shape: draw.CircleGlyph{}}, place)
		}
	case area:
		canvas.FillPolygon(m.colour, places)
	case arrow:
		tail, tip := places[0], places[1]
		base := tip.X - vg.Length(math.Copysign(6, float64(tip.X-tail.X)))
		canvas.StrokeLine2(stroke, tail.X, tail.Y, base, tip.Y)
		canvas.FillPolygon(m.colour, []vg.Point{tip, {X: base, Y: tip.Y + 3}, {X: base, Y: tip.Y - 3}})
		canvas.FillText(letters(draw.XCenter), vg.Point{X: (tail.X + tip.X) / 2, Y: tip.Y + 8}, m.label)
	}
}

func letters(align draw.XAlignment) text.Style {
	return text.Style{Color: ink, Font: lettering, XAlign: align, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}
