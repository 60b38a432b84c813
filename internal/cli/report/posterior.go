package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// marginal is the draws of one parameter, in its most familiar unit.
type marginal struct {
	name   string
	unit   scaling.Unit
	values []float64
}

func posteriorSection(r *result.Result) section {
	const mostFigures = 24
	s := section{
		Title: "Posterior", Alerts: r.PosteriorAlerts(), Notes: r.PosteriorNotes(),
		Text: []string{result.PosteriorFile + " has " + r.Posterior.Describe() + "."},
	}
	if t := posteriorTable(r.PosteriorRows()); len(t.Rows) > 0 {
		s.Tables = []table{t}
	}
	if len(r.Draws) == 0 {
		s.Notes = append(s.Notes, "That file is missing from the run's folder, so there are no figures of the draws, and no values in your units.")
		return s
	}
	var marginals []marginal
	for _, name := range r.PosteriorNames() {
		unit := r.Parameters[name].FamiliarUnit()
		marginals = append(marginals, marginal{name, unit, r.DrawsOf(name, unit)})
	}
	if len(marginals) > mostFigures {
		s.Notes = append(s.Notes, fmt.Sprintf("Only the first %d parameters have a histogram.", mostFigures))
	}
	for _, m := range marginals[:min(len(marginals), mostFigures)] {
		s.Figures = append(s.Figures, marginalFigure(r, m))
	}
	if paired := choosePaired(r, marginals); len(paired) > 1 {
		s.Figures = append(s.Figures, pairsFigure(paired))
	}
	return s
}

func posteriorTable(rows []result.PosteriorRow) table {
	t := table{Of: "parameters", Header: []string{"Parameter", "Median, 95% range", "Prior"}}
	scaled := slices.ContainsFunc(rows, func(row result.PosteriorRow) bool { return row.MedianInUnits != "" })
	if scaled {
		t.Header = slices.Insert(t.Header, 2, "In your units")
	}
	for _, row := range rows {
		cells := []cell{{Text: row.Name}, {row.Median, row.Range}, {Text: row.Prior}}
		if scaled {
			cells = slices.Insert(cells, 2, cell{row.MedianInUnits, row.RangeInUnits})
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// axis holds the draws and any other values. Its label is cut to a length.
func (m marginal) axis(length vg.Length, others ...float64) chart.Axis {
	unit := map[scaling.Unit]string{
		scaling.Years: " (years)", scaling.Generations: " (generations)", scaling.DiploidSize: " (as Ne)", scaling.PerGeneration: " (per gen.)",
	}[m.unit]
	axis := chart.Around(chart.Fitted(m.name+unit, length), true, slices.Concat(m.values, others)...)
	axis.Words = chart.Brief
	return axis
}

// marginalFigure is a histogram, with the estimate and its interval above it.
func marginalFigure(r *result.Result, m marginal) figure {
	e, posterior := r.Parameters[m.name], r.Posterior.Parameters[m.name]
	estimate, low, high := e.Estimate, e.Estimate, e.Estimate
	if m.unit != "" {
		estimate, low, high = e.Scaled[m.unit], e.ScaledLow[m.unit], e.ScaledHigh[m.unit]
	} else if e.Interval != nil {
		low, high = e.Low, e.High
	}
	c := &chart.Panel{Height: short + 2*chart.KeyRow, X: m.axis(250, estimate)}
	if e.Interval != nil { // an end that would squeeze the histogram runs off the axis
		reach := math.Sqrt(c.X.High / c.X.Low)
		ends := slices.DeleteFunc([]float64{low, high}, func(end float64) bool { return end < c.X.Low/reach || end > c.X.High*reach })
		c.X = m.axis(250, append(ends, estimate)...)
	}
	outline, tallest := histogram(m.values, c.X)
	c.Y = chart.Axis{Label: "draws", High: 1.2 * tallest}
	c.Add(chart.Area, chart.Faded(chart.Colour(0), 0.5), "posterior", outline...)
	level := 1.1 * tallest
	c.Add(chart.Dashes, chart.Ink, "", chart.Point{estimate, 0}, chart.Point{estimate, level})
	c.Add(chart.Dots, chart.Ink, "estimate", chart.Point{estimate, level})
	if e.Interval != nil {
		c.Add(chart.Line, chart.Ink, "its 95% interval", chart.Point{low, level}, chart.Point{high, level})
	}
	q := posterior.In(m.unit)
	caption := fmt.Sprintf("The median is %s, and 95%% of the draws lie from %s to %s.", result.Rounded(q.Median), result.Rounded(q.Low), result.Rounded(q.High))
	if e.Interval != nil && (low < c.X.Low || high > c.X.High) {
		caption += " The estimate's interval reaches beyond the axis."
	}
	if posterior.PriorLimitsBelow || posterior.PriorLimitsAbove {
		caption += " The draws run into an end of the prior."
	}
	return newFigure(fmt.Sprintf("posterior-%d", slices.Index(r.Order, m.name)+1), "Posterior of "+m.name, caption, c)
}

// histogram outlines the counts in classes that are even along an axis.
func histogram(values []float64, axis chart.Axis) (outline []chart.Point, tallest float64) {
	const classes = 30
	var counts [classes]float64
	for _, value := range values {
		counts[min(int(axis.Share(value)*classes), classes-1)]++
	}
	outline = []chart.Point{{axis.Low, 0}}
	for i, count := range counts {
		outline = append(outline, chart.Point{axis.At(float64(i) / classes), count}, chart.Point{axis.At(float64(i+1) / classes), count})
	}
	return append(outline, chart.Point{axis.High, 0}), slices.Max(counts[:])
}
