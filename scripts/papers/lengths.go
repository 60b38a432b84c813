package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
)

// varyLength repeats the paper's figure 12 with a corrected fit, which gives both
// the MLE and the corrected estimate.
func (c chengMailund) varyLength(r *runner, m model) {
	results := make([][]result, len(c.lengths))
	for i, megabases := range c.lengths {
		for dataSet := range c.lengthDataSets {
			// Seeds differ between lengths, or a short data set would be the start of a long one.
			args := m.simulate(r, megabases, 1000*megabases+dataSet)
			found := r.estimate(fmt.Sprintf("%s-%dMb-%d", m.fileName(), megabases, dataSet+1), args...)
			results[i] = append(results[i], found)
		}
	}
	c.printErrors(m, results)
	c.lengthsFigure(m, results).save(r.path("lengths-" + m.fileName() + ".svg"))
}

// percentErrors returns those of the MLE and of the corrected estimate.
func (r result) percentErrors(truth parameter) [2]float64 {
	found := r.Parameters[truth.name]
	return [2]float64{100 * (found.MLE/truth.value - 1), 100 * (found.Estimate/truth.value - 1)}
}

func (c chengMailund) printErrors(m model, results [][]result) {
	fmt.Printf("\nErrors under %s, in per cent.\n\n", m.name)
	fmt.Println("| Parameter | Mbp | MLE: mean | RMS | Corrected: mean | RMS | Intervals that cover |\n|---|--:|--:|--:|--:|--:|--:|")
	n := float64(c.lengthDataSets)
	for _, truth := range m.truth {
		for i, megabases := range c.lengths {
			var mean, square [2]float64
			covered := 0
			for _, found := range results[i] {
				for kind, e := range found.percentErrors(truth) {
					mean[kind], square[kind] = mean[kind]+e/n, square[kind]+e*e/n
				}
				if found.Parameters[truth.name].Covers(truth.value) {
					covered++
				}
			}
			fmt.Printf("| `%s` | %d | %+.1f | %.1f | %+.1f | %.1f | %d of %d |\n", truth.name, megabases,
				mean[0], math.Sqrt(square[0]), mean[1], math.Sqrt(square[1]), covered, c.lengthDataSets)
		}
	}
}

func (c chengMailund) lengthsFigure(m model, results [][]result) figure {
	var names []string
	for _, megabases := range c.lengths {
		names = append(names, fmt.Sprint(megabases))
	}
	var panels []*chart.Panel
	for _, truth := range m.truth {
		p := &chart.Panel{X: categories("Mbp", names), Height: 220}
		level(p, 0)
		for i := range c.lengths {
			for _, found := range results[i] {
				for kind, e := range found.percentErrors(truth) {
					dot(p, []string{"MLE", "corrected"}, kind, dodge(i, kind, 2), e)
				}
			}
		}
		_, ys := p.Coordinates()
		p.Y = chart.Around("Error in "+truth.name+" (%)", false, ys...)
		panels = append(panels, p)
	}
	return slices.Collect(slices.Chunk(panels, 3))
}
