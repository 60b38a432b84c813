package chart

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats lists the kinds of file that a sheet can be, by their extensions.
var Formats = []string{"svg", "pdf", "png"}

// dotsPerInch is the resolution that journals ask of a bitmap.
const dotsPerInch = 300

// SVG draws rows of panels at a width.
func SVG(width vg.Length, rows ...[]*Panel) string { return Sheet{Rows: rows, Width: width}.SVG() }

// SVG draws the sheet with its lettering as text.
func (s Sheet) SVG() string {
	l := s.layout()
	svg := vgsvg.New(l.size())
	l.drawZoomed(svg)
	var text strings.Builder
	_, _ = svg.WriteTo(&text) // a Builder does not fail
	// Not every reader has the font that the layout was measured with.
	const family = `style="font-family:Liberation Sans`
	return strings.ReplaceAll(text.String(), family, family+",Arial,Helvetica,sans-serif")
}

// Encode draws the sheet in one of Formats.
func (s Sheet) Encode(format string) ([]byte, error) {
	var drawn io.WriterTo
	switch format {
	case "svg":
		return []byte(s.SVG()), nil
	case "pdf":
		l := s.layout()
		pdf := vgpdf.New(l.size())
		l.drawZoomed(pdfCanvas{pdf})
		drawn = pdf
	case "png":
		// A bitmap's lines and letters do not follow Scale, so it is zoomed by its resolution.
		l := s.layout()
		image := vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(int(math.Round(dotsPerInch*l.zoom))))
		l.draw(image)
		drawn = vgimg.PngCanvas{Canvas: image}
	default:
		return nil, fmt.Errorf("a figure can be %s, not %q", strings.Join(Formats, ", "), format)
	}
	var file bytes.Buffer
	_, err := drawn.WriteTo(&file)
	return file.Bytes(), err
}

func (l layout) size() (width, height vg.Length) {
	return l.width * vg.Length(l.zoom), l.height * vg.Length(l.zoom)
}

func (l layout) drawZoomed(canvas vg.Canvas) {
	canvas.Push()
	defer canvas.Pop()
	canvas.Scale(l.zoom, l.zoom)
	l.draw(canvas)
}
