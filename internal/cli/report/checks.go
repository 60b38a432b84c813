package report

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

func checksSection(check *modelcheck.Result, populations []string, binSize int64) section {
	s := section{Title: "Model checks", Text: []string{result.CheckVerdict(check)}}
	if check.Status == modelcheck.Skipped {
		return s
	}
	s.Text = append(s.Text, fmt.Sprintf(
		"The check simulated %s called bases, in %s, at the estimates and under the data's mask. A curve fails at p ≤ %g, which allows for all the curves together. "+
			"Short data pass almost any model. Long real data can fail over a small misfit, so weigh its size too. The lower panels show observed over simulated.",
		humanize.Comma(check.CalledSites*binSize), count(check.Regions, "region"), modelcheck.Level))
	if len(check.Curves) > 0 && check.Curves[0].DeadTime > 0 {
		s.Text = append(s.Text, fmt.Sprintf("The simulations have the fit's nuisances. In them and in the data alike, the %d bases after each difference are passed over.",
			check.Curves[0].DeadTime))
	}
	if misfits := misfitTable(check, populations); len(misfits.Rows) > 0 {
		s.Tables = []table{misfits}
		s.Notes = []string{fmt.Sprintf("The misfit is observed over simulated, less 1. A class is well filled if chance alone would keep that under %g%%.",
			100*modelcheck.Resolution)}
	} else {
		s.Notes = []string{fmt.Sprintf("No class was measured to within %g%%, so the misfit has no bound here. The captions give the classes that are furthest out.",
			100*modelcheck.Resolution)}
	}
	for i := range check.Curves {
		if check.Curves[i].Statistic != modelcheck.Patterns { // those have a table
			s.Figures = append(s.Figures, curveFigure(&check.Curves[i], i+1, populations))
		}
	}
	return s
}

// misfitTable has a row for each curve with enough values to measure the misfit that remains.
func misfitTable(check *modelcheck.Result, populations []string) table {
	t := table{Of: "curves", Header: []string{"Curve", "Largest misfit that remains", "Well-filled classes"}}
	for i := range check.Curves {
		curve := &check.Curves[i]
		if size, class := result.CurveMisfit(curve); size != "" {
			t.Rows = append(t.Rows, []cell{
				{Text: result.CurveTitle(curve, populations)},
				{size, class},
				{fmt.Sprintf("%d of %d", curve.Misfit.Judged, len(curve.Classes)), fmt.Sprintf("with %.0f%% of the values", 100*curve.Misfit.Share)},
			})
		}
	}
	return t
}

// curveFigure shows the two distributions, and below them their ratio.
func curveFigure(curve *modelcheck.Curve, number int, populations []string) figure {
	// A ratio to fewer simulated cases than this is mostly noise.
	const fewest = 5
	counts, ratios := &chart.Panel{Height: short}, &chart.Panel{Height: short + chart.KeyRow}
	var observed, simulated, ratio, low, high []chart.Point
	for i, class := range curve.Classes {
		x := middle(curve, i)
		width := 1.0 // spacings' classes are even on their log axis
		if curve.Statistic == modelcheck.Windows {
			width = 2*(x-float64(class.From)) + 1
		}
		observed = append(observed, chart.Point{x, class.Observed / width})
		simulated = append(simulated, chart.Point{x, class.Simulated / width})
		if class.Simulated >= fewest {
			ratio = append(ratio, chart.Point{x, class.Observed / class.Simulated})
			low = append(low, chart.Point{x, class.Low / class.Simulated})
			high = append(high, chart.Point{x, class.High / class.Simulated})
		}
	}
	counts.Add(chart.Line, chart.Colour(0), "simulated", simulated...)
	counts.Add(chart.Dots, chart.Ink, "observed", observed...)
	xs, ys := counts.Coordinates()
	label, unit := "called bases between differences", "spacings in class"
	if curve.Statistic == modelcheck.Windows {
		label, unit = "differences in "+humanize.Comma(curve.Window)+" called bases", "windows per value"
	}
	counts.X = chart.Around("", curve.Statistic == modelcheck.Spacing, xs...)
	counts.Y = chart.Around(unit, false, append(ys, 0, 1)...)
	ratios.X = counts.X
	ratios.X.Label, counts.Y.Low = label, 0

	ratios.Add(chart.Area, chart.Pale(chart.Colour(0)), "95% range", chart.Outline(low, high)...)
	ratios.Add(chart.Line, chart.Colour(0), "", chart.Point{ratios.X.Low, 1}, chart.Point{ratios.X.High, 1})
	ratios.Add(chart.Dots, chart.Ink, "", ratio...)
	_, ys = ratios.Coordinates()
	ratios.Y = chart.Around("ratio", false, append(ys, 0.9, 1.1)...)

	caption := "Passed. Furthest out: " + result.CurveFinding(curve) + "."
	if curve.Failed() {
		caption = "Failed: " + result.CurveFinding(curve) + "."
	}
	// The file under figures/ has no caption to say whose curve it is.
	titled := Style{Title: "pairs " + result.DescribeKind(curve.Populations, populations)}
	if curve.Triple {
		titled.Title = "among the three populations"
	}
	f := titled.figure(fmt.Sprintf("check-%d", number), result.CurveTitle(curve, populations), caption, counts, ratios)
	f.Failed = curve.Failed()
	return f
}

// middle places a class on its axis. The last has no end, and stands a little past its start.
func middle(curve *modelcheck.Curve, class int) float64 {
	from := float64(curve.Classes[class].From)
	switch last := class+1 == len(curve.Classes); {
	case last && curve.Statistic == modelcheck.Spacing:
		return from * math.Sqrt2
	case last:
		return from * 1.1
	}
	return (from + float64(curve.Classes[class+1].From-1)) / 2
}
