package chart

import (
	"image/color"
	"strings"
	"unicode"

	imagefont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas mends two faults of plot's PDF.
type pdfCanvas struct{ vg.Canvas }

// SetColor undoes the multiplication by opacity, which would make every band grey.
func (c pdfCanvas) SetColor(colour color.Color) {
	if straight, ok := colour.(color.NRGBA); ok {
		colour = color.RGBA(straight)
	}
	c.Canvas.SetColor(colour)
}

// FillString draws text beyond ASCII as outlines, since plot would garble it.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	em := fixed.I(int(face.Face.UnitsPerEm()))
	length := func(units fixed.Int26_6) vg.Length { return face.Font.Size * vg.Length(units) / vg.Length(em) }
	place := func(p fixed.Point26_6) vg.Point { return vg.Point{X: at.X + length(p.X), Y: at.Y - length(p.Y)} }
	var path vg.Path
	for _, r := range text {
		// The font is built in, and has a box for any letter that it lacks.
		glyph, _ := face.Face.GlyphIndex(nil, r)
		segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil)
		advance, _ := face.Face.GlyphAdvance(nil, glyph, em, imagefont.HintingNone)
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(place(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(place(s.Args[0]))
			default: // TrueType's curves are all quadratic
				path.QuadTo(place(s.Args[0]), place(s.Args[1]))
			}
		}
		at.X += length(advance)
	}
	c.Fill(path)
}
