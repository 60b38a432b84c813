package report

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// flowing has genes that flow from B into A, ten times as fast as the other way.
func flowing(rate float64) *result.Result {
	r := resultOf(demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: []float64{1000, 1000}, Migration: [][]float64{{0, rate}, {rate / 10, 0}}},
		{Start: 0.001, CoalRates: []float64{1000}},
	}})
	r.Populations = []string{"A", "B"}
	r.Settings.Mu, r.Settings.GenerationTime = 1e-8, 10
	return r
}

func TestOnlyASplitThatIsSeenIsDrawn(t *testing.T) {
	smooth := flowing(100)
	smooth.Smooth = true
	for name, c := range map[string]struct {
		*result.Result
		drawn bool
	}{"apart": {flowing(100), true}, "mixed": {flowing(1e4), false}, "smooth": {smooth, false}} {
		panel := demographyFigure(c.Result, &Style{}).sheet.Rows[0][0]
		joined := slices.ContainsFunc(panel.Marks, func(m chart.Mark) bool { return m.Shape == chart.Line })
		if pastMerge := panel.Y.High > 1.000001e6; joined != c.drawn || pastMerge != c.drawn {
			t.Errorf("%s: the drawing ends %g years ago, and has a joint: %v", name, panel.Y.High, joined)
		}
	}
}

func TestStrongerMigrationHasAWiderArrow(t *testing.T) {
	marks := demographyFigure(flowing(100), &Style{}).sheet.Rows[0][0].Marks
	arrows := map[string]chart.Mark{}
	for _, m := range marks {
		if m.Shape == chart.Arrow {
			arrows[m.Label] = m
		}
	}
	strong, weak := arrows["1e-6"], arrows["1e-7"]
	if len(arrows) != 2 || strong.Width <= weak.Width || weak.Width == 0 || strong.Points[0][0] < strong.Points[1][0] {
		t.Errorf("the arrows are %+v", arrows)
	}
}

func TestAnOverlayKeepsEachRunsUnitsAndFadesWhatIsNotInformed(t *testing.T) {
	sizes := []fit.Curve{{Kind: fit.SizeCurve, Steps: []fit.Step{
		{End: 1e-5, Estimate: 1, Low: 1, High: 1},
		{Start: 1e-5, End: 1e-3, Estimate: 2e-4, Low: 1e-4, High: 4e-4, Informed: true},
	}}}
	slow, fast := flowing(0), flowing(0)
	slow.Curves, fast.Curves, fast.Settings.Mu = sizes, sizes, 2e-8
	style := &Style{Labels: Labels{"b": "fast"}}
	panel := newCurves(style, namedRun{slow, "a"}, namedRun{fast, "b"}).sizesPanel()
	near := func(got, want float64) bool { return math.Abs(got/want-1) < 1e-9 }
	if !near(panel.X.Low, 5000) || !near(panel.X.High, 1e6) || panel.Y.High > 1e5 {
		t.Errorf("the axes are %+v and %+v", panel.X, panel.Y)
	}
	for key, want := range map[string]chart.Point{"a": {1e6, 10_000}, "fast": {5e5, 5000}} {
		lines := slices.DeleteFunc(slices.Clone(panel.Marks), func(m chart.Mark) bool { return m.Key != key || m.Points == nil })
		last := lines[len(lines)-1]
		if end := last.Points[len(last.Points)-1]; !near(end[0], want[0]) || !near(end[1], want[1]) || last.Colour.A != 0xff {
			t.Errorf("%s ends at %v in %v, want %v", key, end, last.Colour, want)
		}
		if key == "a" && (len(lines) != 2 || lines[0].Colour.A > 0x80) {
			t.Errorf("its first step is not faded: %+v", lines)
		}
	}
}

func TestRangesAndLengths(t *testing.T) {
	for text, want := range map[string]Range{
		"10k:2M": {1e4, 2e6}, "5 kya:1.5Mya": {5e3, 1.5e6}, "1e-5:0.01": {1e-5, 0.01},
		"0:1M": {}, "2M:10k": {}, "10k": {}, "1:inf": {}, "1:1e999": {}, "1x:2x": {},
	} {
		var got Range
		if err := got.Set(text); got != want || (err != nil) != (want == Range{}) {
			t.Errorf("%q is %v, with the error %v", text, got, err)
		}
	}
	for text, want := range map[string]Length{"2in": 144, "25.4mm": 72, "2.54CM": 72, "100pt": 100, "85": 0, "1mm": 0, "9000mm": 0} {
		var got Length
		if err := got.Set(text); math.Abs(float64(got-want)) > 1e-9 || (err != nil) != (want == 0) {
			t.Errorf("%q is %v points, with the error %v", text, float64(got), err)
		}
	}
}
