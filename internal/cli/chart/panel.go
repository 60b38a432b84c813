// Package chart draws panels of lines, dots, areas and arrows in one style, as SVG, PDF or PNG.
package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var lettering = font.Font{Typeface: "Liberation", Variant: "Sans", Size: FontSize}

// Ink and Grey are for what belongs to no series. The palette is Okabe and Ito's,
// which colour-blind readers can tell apart.
var (
	Ink     = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	Grey    = color.NRGBA{0x88, 0x88, 0x88, 0xff}
	palette = [Colours]color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	}
)

// Colours is how many series can differ in colour.
const Colours = 6

// Colour is that of a numbered series.
func Colour(number int) color.NRGBA { return palette[number%len(palette)] }

// Pale lets what lies beneath show through.
func Pale(c color.NRGBA) color.NRGBA {
	c.A = 0x38
	return c
}

// Faded keeps a share of a colour's opacity.
func Faded(c color.NRGBA, share float64) color.NRGBA {
	c.A = uint8(math.Round(float64(c.A) * share))
	return c
}

// Shape is how a mark joins its points.
type Shape int

// The shapes.
const (
	Line Shape = iota
	Dashes
	// ShortDashes let Dashes show through.
	ShortDashes
	Dots
	Area
	// An Arrow is level, and goes from its first point to its second. A TwoWayArrow goes back too.
	Arrow
	TwoWayArrow
)

var dashes = map[Shape][]vg.Length{Dashes: {5, 4}, ShortDashes: {2.5, 6.5}}

// Point is an x and a y.
type Point [2]float64

// Mark is something drawn on a chart, in the units of its axes.
type Mark struct {
	Shape  Shape
	Colour color.NRGBA
	Points []Point
	// Width, unless 0, is that of a line, a dot or an arrow's shaft.
	Width vg.Length
	// Key, if set, names the mark in the figure's key. Label is written above an arrow.
	Key, Label string
}

// Panel is one pair of axes of a figure.
type Panel struct {
	X, Y   Axis
	Height vg.Length
	Marks  []Mark
	// Clipped lets a line leave the panel, where it would otherwise run along the edge.
	Clipped bool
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

func (c *Panel) plot(area draw.Canvas) *plot.Plot {
	// The y axis and the last label take about this much of the width.
	const beside = 70
	p := plot.New()
	p.BackgroundColor = nil
	c.X.spaced(area.Size().X - beside).apply(&p.X)
	c.Y.apply(&p.Y)
	p.Add(c)
	return p
}

// Plot implements plot.Plotter.
func (c *Panel) Plot(canvas draw.Canvas, _ *plot.Plot) {
	for _, m := range c.Marks {
		if len(m.Points) == 0 { // it is only for the key
			continue
		}
		clipped := c.Clipped && (m.Shape == Line || dashes[m.Shape] != nil)
		share := Axis.Share
		if clipped {
			share = Axis.shareBeyond
		}
		places := make([]vg.Point, len(m.Points))
		for i, p := range m.Points {
			places[i] = vg.Point{X: canvas.X(share(c.X, p[0])), Y: canvas.Y(share(c.Y, p[1]))}
		}
		parts := [][]vg.Point{places}
		if clipped {
			parts = canvas.ClipLinesXY(places)
		}
		for _, part := range parts {
			m.draw(canvas, part)
		}
	}
}

func (m *Mark) draw(canvas draw.Canvas, places []vg.Point) {
	stroke := draw.LineStyle{Color: m.Colour, Width: cmp.Or(m.Width, 1.5), Dashes: dashes[m.Shape]}
	switch m.Shape {
	case Line, Dashes, ShortDashes:
		canvas.StrokeLines(stroke, places)
	case Dots:
		for _, place := range places {
			canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: m.Colour, Radius: cmp.Or(m.Width, 5) / 2, Shape: draw.CircleGlyph{}}, place)
		}
	case Area:
		canvas.FillPolygon(m.Colour, places)
	case Arrow, TwoWayArrow:
		tail, tip := places[0], places[1]
		above := vg.Point{X: (tail.X + tip.X) / 2, Y: tip.Y + 7 + stroke.Width/2}
		end := m.drawHead(canvas, stroke.Width, tail, tip)
		if m.Shape == TwoWayArrow {
			tail = m.drawHead(canvas, stroke.Width, tip, tail)
		}
		canvas.StrokeLines(stroke, []vg.Point{tail, end})
		canvas.FillText(letters(draw.XCenter), above, m.Label)
	}
}

// drawHead returns where the shaft meets the head.
func (m *Mark) drawHead(canvas draw.Canvas, shaft vg.Length, tail, tip vg.Point) vg.Point {
	half := 2 + 0.8*shaft
	base := tip.X - vg.Length(math.Copysign(float64(2*half), float64(tip.X-tail.X)))
	canvas.FillPolygon(m.Colour, []vg.Point{tip, {X: base, Y: tip.Y + half}, {X: base, Y: tip.Y - half}})
	return vg.Point{X: base, Y: tip.Y}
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
