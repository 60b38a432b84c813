package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// These limits keep the page small, and each panel large enough to read.
const (
	mostPaired = 4
	mostDots   = 250
)

// choosePaired takes the free parameters, and of too many those that are most correlated with another.
// A smooth model may show only one, and its derived quantities then stand in.
func choosePaired(r *result.Result, all []marginal) []marginal {
	chosen := slices.DeleteFunc(slices.Clone(all), func(m marginal) bool { return r.Parameters[m.name].Derived })
	if len(chosen) < 2 {
		chosen = slices.Clone(all)
	}
	places := make([][]float64, len(chosen))
	for i, m := range chosen {
		values := r.DrawsOf(m.name, "") // a range of mu would tie all together
		axis := chart.Around("", true, values...)
		for _, value := range values {
			places[i] = append(places[i], axis.Share(value))
		}
	}
	strongest := map[string]float64{}
	for i, a := range chosen {
		for j, b := range chosen[:i] {
			size := math.Abs(stat.Correlation(places[i], places[j], nil))
			strongest[a.name], strongest[b.name] = max(strongest[a.name], size), max(strongest[b.name], size)
		}
	}
	for len(chosen) > mostPaired {
		weakest := slices.MinFunc(chosen, func(a, b marginal) int { return cmp.Compare(strongest[a.name], strongest[b.name]) })
		chosen = slices.DeleteFunc(chosen, func(m marginal) bool { return m.name == weakest.name })
	}
	return chosen
}

// pairsFigure is the lower triangle of a scatter matrix.
func pairsFigure(paired []marginal) figure {
	const side, labelRoom = 170, 135
	columns := len(paired) - 1
	dots := min(len(paired[0].values), mostDots) // the draws are in random order
	sheet := chart.Sheet{Width: max(vg.Length(columns)*side, figureWidth)}
	for i, y := range paired[1:] {
		row := make([]*chart.Panel, columns)
		for j, x := range paired[:i+1] {
			c := &chart.Panel{Height: side - chart.KeyRow, X: x.axis(labelRoom), Y: y.axis(labelRoom)}
			if i+1 < columns {
				c.X.Label = ""
			} else {
				c.Height += chart.KeyRow
			}
			if j > 0 {
				c.Y.Label = ""
			}
			cloud := chart.Mark{Shape: chart.Dots, Colour: chart.Faded(chart.Colour(0), 0.5), Width: 3}
			for k := range dots {
				cloud.Points = append(cloud.Points, chart.Point{x.values[k], y.values[k]})
			}
			c.Marks = []chart.Mark{cloud}
			row[j] = c
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	caption := fmt.Sprintf("%d of the draws, on log axes, for up to %d of the most correlated parameters. "+
		"A slanted cloud shows two that are known better together than alone.", dots, mostPaired)
	return figure{file: "posterior-pairs", Title: "Posterior of pairs", Caption: caption, sheet: sheet, svg: sheet.SVG()}
}
