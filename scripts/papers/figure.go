package main

import (
	"os"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// marked is an axis that runs from its first tick to its last.
func marked(label string, log bool, ticks ...float64) chart.Axis {
	a := chart.Axis{Label: label, Log: log, Low: ticks[0], High: ticks[len(ticks)-1]}
	for _, tick := range ticks {
		a.Ticks = append(a.Ticks, plot.Tick{Value: tick, Label: humanize.Commaf(tick)})
	}
	return a
}

func categories(label string, names []string) chart.Axis {
	a := chart.Axis{Label: label, Low: -0.5, High: float64(len(names)) - 0.5}
	for i, name := range names {
		a.Ticks = append(a.Ticks, plot.Tick{Value: float64(i), Label: name})
	}
	return a
}

// dodge sets the series of one category side by side.
func dodge(category, series, of int) float64 {
	return float64(category) + 0.6*((float64(series)+0.5)/float64(of)-0.5)
}

// dot adds a point of one of some named series.
func dot(p *chart.Panel, names []string, series int, x, y float64) {
	p.Add(chart.Dots, chart.Colour(series), names[series], chart.Point{x, y})
}

// level draws a horizontal line for reference.
func level(p *chart.Panel, y float64) {
	p.Add(chart.Dashes, chart.Grey, "", chart.Point{p.X.Low, y}, chart.Point{p.X.High, y})
}

// figure is rows of panels.
type figure [][]*chart.Panel

func (f figure) save(path string) {
	const width = 720
	script.Require(os.WriteFile(path, []byte(chart.SVG(width, f...)), 0o666))
}
