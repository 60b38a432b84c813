package report

import (
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// spectrumRoom is about the length of the axis of cells, in points.
const spectrumRoom = figureWidth - 70

func spectrumSection(r *result.Result, style *Style) section {
	spectrum := r.NamedSpectrum()
	s := section{
		Title: "Site-frequency spectrum",
		Text: []string{"The spectrum stands in for the pairs between individuals. It has " + spectrum.Describe() + ". " +
			"That multiplies its log-likelihood, which would otherwise count linked sites as independent. " + result.SpectrumFile + " has every cell."},
		Figures: []figure{spectrumFigure("spectrum", "Observed and expected spectrum", spectrum, style)},
	}
	if r.SpectrumMisfits() {
		s.Alerts = r.SpectrumVerdict()
	} else {
		s.Text = append(s.Text, r.SpectrumVerdict()...)
	}
	return s
}

// spectrumFigure lays the cells side by side, with their sites above and observed over expected below.
func spectrumFigure(file, title string, s result.Spectrum, style *Style) figure {
	const (
		// A ratio beyond this is drawn at the edge, and one to fewer sites than fewest says nothing.
		widestRatio, fewest = 8, 0.5
		largestDot          = 5
	)
	sites, ratios := &chart.Panel{Height: short + 2*chart.KeyRow}, &chart.Panel{Height: short + chart.KeyRow}
	axis, runs := cellAxis(s, style)
	sites.X, ratios.X = axis, axis
	sites.X.Label = ""
	ratios.Height += chart.KeyRow * vg.Length(strings.Count(axis.Label, "\n"))
	counts, quotients := []float64{}, []float64{1 / (1 + 2*result.MisfitShare), 1 + 2*result.MisfitShare}
	for _, c := range s.Cells {
		counts = append(counts, max(c.Observed, fewest), max(c.Expected, fewest))
		for _, end := range []float64{c.Observed - 2*c.StandardError, c.Observed + 2*c.StandardError} {
			if max(c.Observed, c.Expected) >= fewest {
				quotients = append(quotients, min(max(end/max(c.Expected, fewest), 1.0/widestRatio), widestRatio))
			}
		}
	}
	sites.Y, ratios.Y = chart.Around("sites", true, counts...), chart.Around("observed / expected", true, quotients...)
	ratios.Y.Ticks = ratioTicks(ratios.Y)
	shadeRuns(sites, runs)
	shadeRuns(ratios, runs)
	ratios.Add(chart.Line, chart.Colour(0), "", chart.Point{axis.Low, 1}, chart.Point{axis.High, 1})

	dot := vg.Length(min(max(0.75*spectrumRoom/float64(len(s.Cells)), 2), largestDot))
	misfits := s.Misfits()
	for i, c := range s.Cells {
		x := float64(i)
		sites.Add(chart.Line, chart.Colour(0), "expected", chart.Point{x - 0.5, c.Expected}, chart.Point{x + 0.5, c.Expected})
	}
	for i, c := range s.Cells {
		mark := chart.Mark{Shape: chart.Dots, Colour: chart.Ink, Key: "observed", Width: dot}
		if slices.Contains(misfits, i) {
			mark.Colour, mark.Key = chart.Colour(1), "clear misfit"
		}
		addCell(sites, mark, i, c, 1)
		if max(c.Observed, c.Expected) >= fewest {
			addCell(ratios, mark, i, c, max(c.Expected, fewest))
		}
	}

	caption := "Expected at the MLE, with the observed total."
	if s.Judged() {
		caption += " Bars reach two standard errors to either side."
	}
	if len(runs) > 0 {
		caption += " Each stripe has one count in the first population; within it, the other counts rise, the last one fastest."
	}
	f := newFigure(file, title, caption, sites, ratios)
	f.Failed = len(misfits) > 0
	return f
}

// ratioTicks lie on both sides of 1, where round numbers would leave the lower side bare.
func ratioTicks(axis chart.Axis) (ticks []plot.Tick) {
	values := []float64{0.125, 0.25, 0.5, 1, 2, 4, 8}
	switch span := axis.High / axis.Low; {
	case span < 2:
		values = []float64{0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5}
	case span < 6:
		values = []float64{0.25, 0.5, 0.7, 1, 1.4, 2, 4}
	}
	for _, value := range values {
		if value >= axis.Low && value <= axis.High {
			ticks = append(ticks, plot.Tick{Value: value, Label: chart.Brief(value)})
		}
	}
	return ticks
}

// addCell draws what was observed, in some unit, as a dot with its bar.
func addCell(panel *chart.Panel, dot chart.Mark, place int, c fit.SpectrumCell, unit float64) {
	at := func(errors float64) chart.Point {
		return chart.Point{float64(place), (c.Observed + errors*c.StandardError) / unit}
	}
	bar := chart.Mark{Shape: chart.Line, Colour: dot.Colour, Width: dot.Width / 4, Points: []chart.Point{at(-2), at(2)}}
	dot.Points = []chart.Point{at(0)}
	panel.Marks = append(panel.Marks, bar, dot)
}

// cellAxis labels each cell if there is room. Otherwise it labels the runs of cells
// that share the first population's count, and gives the first cell of each.
func cellAxis(s result.Spectrum, style *Style) (axis chart.Axis, runs []int) {
	const letter, gap = 5.5, 5 // in points
	sampled := s.Sampled()
	axis = chart.Axis{Low: -0.5, High: float64(len(s.Cells)) - 0.5}
	var names []string
	for _, number := range sampled {
		names = append(names, chart.Fitted(style.label(s.Name(number)), 150/vg.Length(len(sampled))))
	}
	perCell := spectrumRoom / float64(len(s.Cells))
	axis.Label = "rarer allele's count in " + strings.Join(names, ", ")
	if len(sampled) > 1 && perCell < letter*float64(2*len(sampled)-1) {
		sampled = sampled[:1]
		axis.Label = "rarer allele's count in " + names[0] + "\nwithin a stripe, rising in " + strings.Join(names[1:], ", ")
	}
	var labels []string
	for i, c := range s.Cells {
		var counts []string
		for _, number := range sampled {
			counts = append(counts, strconv.Itoa(c.Counts[number]))
		}
		if label := strings.Join(counts, ","); i == 0 || label != labels[len(labels)-1] {
			labels, runs = append(labels, label), append(runs, i)
		}
	}
	free := -float64(spectrumRoom)
	for k, end := range append(slices.Clone(runs[1:]), len(s.Cells)) {
		tick := plot.Tick{Value: float64(runs[k]+end-1) / 2}
		half := letter * float64(len(strings.ReplaceAll(labels[k], ",", ""))) / 2
		if middle := tick.Value * perCell; middle-half >= free {
			tick.Label, free = labels[k], middle+half+gap
		}
		axis.Ticks = append(axis.Ticks, tick)
	}
	if len(runs) == len(s.Cells) {
		return axis, nil
	}
	return axis, runs
}

// shadeRuns puts a stripe behind every other run of cells.
func shadeRuns(panel *chart.Panel, runs []int) {
	for k := 1; k < len(runs); k += 2 {
		left, right := float64(runs[k])-0.5, panel.X.High
		if k+1 < len(runs) {
			right = float64(runs[k+1]) - 0.5
		}
		low, high := panel.Y.Low, panel.Y.High
		panel.Add(chart.Area, chart.Faded(chart.Grey, 0.15), "", chart.Point{left, low}, chart.Point{right, low}, chart.Point{right, high}, chart.Point{left, high})
	}
}
