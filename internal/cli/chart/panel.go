// Package chart draws panels of lines, dots, areas and arrows as SVG, in one style.
package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var lettering = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}

// Ink and Grey are for what belongs to no series. The palette is Okabe and Ito's,
// which colour-blind readers can tell apart.
var (
	Ink     = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	Grey    = color.NRGBA{0x88, 0x88, 0x88, 0xff}
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	}
)

// Colour is that of a numbered series.
func Colour(number int) color.NRGBA { return palette[number%len(palette)] }

// Pale lets what lies beneath show through.
func Pale(c color.NRGBA) color.NRGBA {
	c.A = 0x38
	return c
}

// Shape is how a mark joins its points.
type Shape int

// The shapes.
const (
	Line Shape = iota
	Dashes
	Dots
	Area
	// An Arrow goes from its first point to its second.
	Arrow
)

// Point is an x and a y.
type Point [2]float64

// Mark is something drawn on a chart, in the units of its axes.
type Mark struct {
	Shape  Shape
	Colour color.NRGBA
	Points []Point
	// Key, if set, names the mark in the figure's key. Label is written above an arrow.
	Key, Label string
}

// Panel is one pair of axes of a figure.
type Panel struct {
	X, Y   Axis
	Height vg.Length
	Marks  []Mark
}

// Add appends a mark.
func (c *Panel) Add(s Shape, colour color.NRGBA, key string, points ...Point) {
	c.Marks = append(c.Marks, Mark{Shape: s, Colour: colour, Points: points, Key: key})
}

// Coordinates lists the x and the y of every mark's points.
func (c *Panel) Coordinates() (xs, ys []float64) {
	for _, m := range c.Marks {
		for _, p := range m.Points {
			xs = append(xs, p[0])
			ys = append(ys, p[1])
		}
	}
	return xs, ys
}

func (c *Panel) plot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	c.X.apply(&p.X)
	c.Y.apply(&p.Y)
	p.Add(c)
	return p
}

// Plot implements plot.Plotter.
func (c *Panel) Plot(canvas draw.Canvas, _ *plot.Plot) {
	for _, m := range c.Marks {
		places := make([]vg.Point, len(m.Points))
		for i, p := range m.Points {
			places[i] = vg.Point{X: canvas.X(c.X.Share(p[0])), Y: canvas.Y(c.Y.Share(p[1]))}
		}
		m.draw(canvas, places)
	}
}

func (m *Mark) draw(canvas draw.Canvas, places []vg.Point) {
	stroke := draw.LineStyle{Color: m.Colour, Width: 1.5}
	switch m.Shape {
	case Dashes:
		stroke.Dashes = []vg.Length{5, 4}
		fallthrough
	case Line:
		canvas.StrokeLines(stroke, places)
	case Dots:
		for _, place := range places {
			canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: m.Colour, Radius: 2.5, Shape: draw.CircleGlyph{}}, place)
		}
	case Area:
		canvas.FillPolygon(m.Colour, places)
	case Arrow:
		tail, tip := places[0], places[1]
		base := tip.X - vg.Length(math.Copysign(6, float64(tip.X-tail.X)))
		canvas.StrokeLine2(stroke, tail.X, tail.Y, base, tip.Y)
		canvas.FillPolygon(m.Colour, []vg.Point{tip, {X: base, Y: tip.Y + 3}, {X: base, Y: tip.Y - 3}})
		canvas.FillText(letters(draw.XCenter), vg.Point{X: (tail.X + tip.X) / 2, Y: tip.Y + 8}, m.Label)
	}
}

func letters(align draw.XAlignment) text.Style {
	return text.Style{Color: Ink, Font: lettering, XAlign: align, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}

// Outline goes along one edge and back along the other.
func Outline(there, back []Point) []Point {
	points := slices.Concat(there, back)
	slices.Reverse(points[len(there):])
	return points
}
