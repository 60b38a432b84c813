package ctmc

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

var DensityPower, TimePower = 1.0 / 3, 0.5

// cellsPerEpoch is the number of cells over which the density of breaks is summed.
const cellsPerEpoch = 20

// cell is a short time span, on the scale t^TimePower, and its share of the breaks.
type cell struct{ from, to, weight float64 }

// AutoGrid spreads breaks with a density proportional to f(t)^(1/3) / sqrt(t),
// where f is the density of the pair's coalescence time. What is lost by
// lumping times together grows with the square of their spread, hence the cube
// root; and recent times, which leave long tracts, need the finest cuts.
//
// The breaks move continuously with the parameters, and no state lies where
// the pair hardly ever coalesces, so the matrices stay well conditioned.
func AutoGrid(d demography.Demography, populations [2]int, states int) Grid {
	cells := make([]cell, 0, cellsPerEpoch*len(d.Epochs))
	total := 0.0
	locus := newWalker(oneLocus, d, populations)
	for epoch := range d.Epochs {
		locus.enterEpoch(d, epoch)
		start := d.Epochs[epoch].Start
		length := d.End(epoch) - start
		if math.IsInf(length, 1) {
			length = horizon(&d.Epochs[epoch])
		}
		// Cells grow geometrically from a fraction of the epoch's fastest time scale.
		scale := 0.25 / locus.pace
		step := math.Log1p(length/scale) / cellsPerEpoch
		elapsed, from := 0.0, math.Pow(start, TimePower)
		for i := 1.0; i <= cellsPerEpoch; i++ {
			width := scale*math.Expm1(i*step) - elapsed
			elapsed += width
			locus.walk(width)
			to := math.Pow(start+elapsed, TimePower)
			if mass := take(locus.distribution, coalesced); mass > 0 {
				weight := math.Pow(mass/width, DensityPower) * (to - from)
				cells, total = append(cells, cell{from, to, weight}), total+weight
			}
			from = to
		}
	}
	// The first interval may as well start at the present.
	starts := make([]float64, 1, states)
	passed := 0.0
	for _, c := range cells {
		for len(starts) < states {
			fraction := (total*float64(len(starts))/float64(states) - passed) / c.weight
			if !(fraction < 1) {
				break
			}
			starts = append(starts, math.Pow(c.from+fraction*(c.to-c.from), 1/TimePower))
		}
		passed += c.weight
	}
	return Grid{Starts: starts}
}

// horizon is a time within which nearly every pair coalesces in the last epoch.
func horizon(e *demography.Epoch) float64 {
	slowest := slices.Min(e.CoalRates)
	for _, row := range e.Migration {
		for _, rate := range row {
			if rate > 0 {
				slowest = min(slowest, max(rate, demography.MinRate))
			}
		}
	}
	return 30 * float64(e.Populations()) / slowest
}
