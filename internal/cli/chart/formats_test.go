package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"os/exec"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// banded is 4 by 2 inches, with a band over the whole panel and a line above it.
func banded(key string) Sheet {
	axis := Axis{Low: 0, High: 1}
	panel := &Panel{X: axis, Y: axis, Height: 100, Clipped: true}
	panel.Add(Area, Pale(Colour(0)), key, Point{0, 0}, Point{1, 0}, Point{1, 1}, Point{0, 1})
	panel.Add(Line, color.NRGBA{R: 0xff, A: 0xff}, "", Point{0, 2}, Point{1, 2})
	return Sheet{Rows: [][]*Panel{{panel}}, Width: 4 * vg.Inch, Height: 2 * vg.Inch, FontSize: 8.8}
}

func bitmapOf(t *testing.T, sheet Sheet, format string) image.Image {
	t.Helper()
	file := testenv.Must(sheet.Encode(format))
	if format == "pdf" {
		poppler := exec.CommandContext(t.Context(), testenv.Program(t, "pdftoppm"), "-png", "-r", "300")
		poppler.Stdin = bytes.NewReader(file)
		file = testenv.Must(poppler.Output())
	}
	return testenv.Must(png.Decode(bytes.NewReader(file)))
}

// inked gives the box around the dark pixels in the top eighth of a bitmap, where its key is.
func inked(bitmap image.Image) (box image.Rectangle) {
	for y := range bitmap.Bounds().Dy() / 8 {
		for x := range bitmap.Bounds().Dx() {
			if red, _, _, _ := bitmap.At(x, y).RGBA(); red < 0x8000 {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestFormatsShowTheSameSheet(t *testing.T) {
	sheet := banded("Yorùbá, Ω")
	if svg := sheet.SVG(); !strings.Contains(svg, `width="288pt" height="144pt"`) || !strings.Contains(svg, "Yorùbá, Ω") {
		t.Errorf("the SVG lacks its size or its key:\n%.400s", svg)
	}
	key := inked(bitmapOf(t, sheet, "png"))
	for _, format := range []string{"png", "pdf"} {
		t.Run(format, func(t *testing.T) {
			bitmap := bitmapOf(t, sheet, format)
			if size := bitmap.Bounds().Size(); size != image.Pt(1200, 600) {
				t.Fatalf("at 300 dots an inch it has %v", size)
			}
			// 22% of #0072b2 on white.
			got := color.NRGBAModel.Convert(bitmap.At(700, 300)).(color.NRGBA)
			if off := math.Hypot(float64(got.G)-224, float64(got.B)-238); off > 3 || math.Abs(float64(got.R)-199) > 2 {
				t.Errorf("the band is %v", got)
			}
			if box := inked(bitmap); box.Empty() || !box.In(key.Inset(-4)) || !key.In(box.Inset(-4)) {
				t.Errorf("the key's letters fill %v, but %v in the PNG", box, key)
			}
			for y := range 600 {
				if red, green, _, _ := bitmap.At(700, y).RGBA(); red > 2*green {
					t.Fatalf("the line above the axis shows at height %d", y)
				}
			}
		})
	}
}
