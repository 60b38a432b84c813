package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// thinned keeps at most a few hundred points of a line, and both its ends.
func thinned(points []chart.Point) (kept []chart.Point) {
	const most = 300
	for i := 0; i < len(points)-1; i += 1 + len(points)/most {
		kept = append(kept, points[i])
	}
	return append(kept, points[max(len(points)-1, 0):]...)
}

// progressFigure has a line for each stage. Stages score different samples of
// the data, so each is measured from its own best.
func progressFigure(trace []fit.Round) figure {
	const closest = 0.001
	name := func(round fit.Round) string {
		if round.Sampled {
			return chart.Fitted(round.Stage, 150) + " (sample)"
		}
		return chart.Fitted(round.Stage, 150)
	}
	c := &chart.Panel{Height: tall}
	var names []string
	for len(trace) > 0 {
		length, best := 1, trace[0].LogLikelihood
		for ; length < len(trace) && trace[length].Stage == trace[0].Stage && trace[length].Iteration > trace[length-1].Iteration; length++ {
			best = max(best, trace[length].LogLikelihood)
		}
		var points []chart.Point
		for _, round := range trace[:length] {
			points = append(points, chart.Point{float64(round.Evaluations), max(best-round.LogLikelihood, closest)})
		}
		stage := name(trace[0])
		if !slices.Contains(names, stage) {
			names = append(names, stage)
		}
		c.Add(chart.Line, chart.Colour(slices.Index(names, stage)), stage, thinned(points)...)
		c.Add(chart.Dots, chart.Colour(slices.Index(names, stage)), "", points[length-1])
		trace = trace[length:]
	}
	xs, ys := c.Coordinates()
	c.X = chart.Around("evaluations", false, xs...)
	c.Y = chart.Around("log-likelihood to go", true, append(ys, 1)...)
	c.X.Low = 0
	return newFigure("progress", "The optimiser's progress",
		"Each stage is measured from its own best, and ends at its dot. The last should close in by ever smaller steps.", c)
}

func profileFigure(name string, e *result.Estimate, number int) figure {
	root := distuv.UnitNormal.Quantile((1 + fit.Level) / 2)
	c := &chart.Panel{Height: tall}
	var points []chart.Point
	for _, p := range e.Profile.Points {
		points = append(points, chart.Point{p.Value, -p.ScaledDrop})
	}
	c.Add(chart.Line, chart.Colour(0), "", points...)
	c.Add(chart.Dots, chart.Colour(0), "profile", points...)
	xs, ys := c.Coordinates()
	c.X = chart.Around(chart.Fitted(name, 250), slices.Min(append(xs, 1)) > 0, xs...)
	c.Y = chart.Around("scaled log-likelihood", false, append(ys, 0, -root*root)...)
	threshold := -root * root / 2
	c.Add(chart.Dashes, chart.Grey, "95% threshold", chart.Point{c.X.Low, threshold}, chart.Point{c.X.High, threshold})
	caption := fmt.Sprintf("It allows the MLE, which is not corrected, to be %s to %s. The log-likelihood is divided by the sandwich factor, %.3g.",
		result.Rounded(e.Profile.Low), result.Rounded(e.Profile.High), e.Profile.Factor)
	return newFigure(fmt.Sprintf("profile-%d", number), "Profile of "+name, caption, c)
}
