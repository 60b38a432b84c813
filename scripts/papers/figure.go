package main

import (
	"bytes"
	"image/color"
	"math"
	"os"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// colours has one for each series, from the palette of Okabe and Ito.
var colours = []color.Color{
	color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff}, color.Black,
}

var (
	lettering = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	dashes    = draw.LineStyle{Color: color.Gray{0x70}, Width: 1, Dashes: []vg.Length{4, 3}}
)

// axis fits its range to the data, unless it has ticks. Values beyond those are drawn at the edge.
type axis struct {
	label     string
	log       bool
	ticks     plot.ConstantTicks
	low, high float64
}

func (a axis) marked(ticks ...float64) axis {
	a.low, a.high = ticks[0], ticks[len(ticks)-1]
	for _, tick := range ticks {
		a.ticks = append(a.ticks, plot.Tick{Value: a.place(tick), Label: humanize.Commaf(tick)})
	}
	return a
}

func logarithmic(label string, ticks ...float64) axis {
	return axis{label: label, log: true}.marked(ticks...)
}

func categories(label string, names []string) axis {
	a := axis{label: label, low: -0.5, high: float64(len(names)) - 0.5}
	for i, name := range names {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: name})
	}
	return a
}

// dodge sets the series of one category side by side.
func dodge(category, series, of int) float64 {
	return float64(category) + 0.6*((float64(series)+0.5)/float64(of)-0.5)
}

func (a axis) place(value float64) float64 {
	if a.ticks != nil {
		value = min(max(value, a.low), a.high)
	}
	if a.log {
		return math.Log10(value)
	}
	return value
}

func (a axis) apply(to *plot.Axis) {
	to.Label.Text, to.Label.TextStyle.Font, to.Tick.Label.Font = a.label, lettering, lettering
	if a.ticks != nil {
		to.Tick.Marker, to.Min, to.Max = a.ticks, a.place(a.low), a.place(a.high)
	} else if a.log {
		to.Tick.Marker = logarithmic("", 1e2, 1e3, 1e4, 1e5, 1e6).ticks
	}
}

// panel is a plot whose marks belong to numbered series.
type panel struct {
	*plot.Plot
	x, y axis
}

func newPanel(x, y axis) *panel {
	p := &panel{plot.New(), x, y}
	p.BackgroundColor = nil
	x.apply(&p.X)
	y.apply(&p.Y)
	return p
}

func (p *panel) place(x, y float64) plotter.XY { return plotter.XY{X: p.x.place(x), Y: p.y.place(y)} }

func glyph(series int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colours[series], Radius: 2, Shape: draw.CircleGlyph{}}
}

func (p *panel) dot(series int, x, y float64) {
	p.Add(&plotter.Scatter{XYs: plotter.XYs{p.place(x, y)}, GlyphStyle: glyph(series)})
}

func (p *panel) line(series int, path plotter.XYs) {
	line := &plotter.Line{LineStyle: draw.LineStyle{Color: colours[series], Width: 0.8}}
	for _, point := range path {
		line.XYs = append(line.XYs, p.place(point.X, point.Y))
	}
	p.Add(line)
}

// level draws a horizontal line for reference, and keeps it in view.
func (p *panel) level(y float64) {
	y = p.y.place(y)
	p.Y.Min, p.Y.Max = min(p.Y.Min, y), max(p.Y.Max, y)
	p.Add(&plotter.Function{F: func(float64) float64 { return y }, Samples: 2, LineStyle: dashes})
}

func (p *panel) diagonal() {
	p.Add(&plotter.Function{F: func(x float64) float64 { return x }, Samples: 2, LineStyle: dashes})
}

// figure is rows of panels under the names of their series.
type figure struct {
	key       []string
	rowHeight vg.Length
	rows      [][]*panel
}

func (f figure) save(path string) error {
	const width, keyHeight, keyStep, gap = 640, 24, 85, 8
	svg := vgsvg.New(width, keyHeight+f.rowHeight*vg.Length(len(f.rows)))
	canvas := draw.New(svg)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	words := draw.TextStyle{Color: color.Black, Font: lettering, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
	for series, name := range f.key {
		at := vg.Point{X: 60 + keyStep*vg.Length(series), Y: canvas.Max.Y - keyHeight/2}
		canvas.DrawGlyph(glyph(series), at)
		canvas.FillText(words, at.Add(vg.Point{X: gap}), name)
	}
	for y, row := range f.rows {
		tiles := draw.Tiles{Rows: len(f.rows), Cols: len(row), PadTop: keyHeight, PadBottom: gap, PadLeft: gap, PadRight: 2 * gap, PadX: 2 * gap, PadY: gap}
		for x, p := range row {
			p.Draw(tiles.At(canvas, x, y))
		}
	}
	var text bytes.Buffer
	_, _ = svg.WriteTo(&text) // a Buffer does not fail
	// Not every reader has the font that the layout was measured with.
	return os.WriteFile(path, bytes.ReplaceAll(text.Bytes(), []byte("Liberation Sans"), []byte("Liberation Sans,Arial,sans-serif")), 0o666)
}
