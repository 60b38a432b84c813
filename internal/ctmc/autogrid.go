package ctmc

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// The density of breaks is f(t)^densityPower * t^(timePower-1).
const (
	densityPower = 0.2
	timePower    = 0.4
)

// cellsPerEpoch is the number of cells over which the density of breaks is summed.
const cellsPerEpoch = 20

// cell is a short time span, on the scale t^timePower, and its share of the breaks.
type cell struct{ from, to, weight float64 }

// AutoGrid spreads breaks with a density that is a low power of f, the density
// of the pair's coalescence time, and that falls with time. The low power
// reaches far into the tail, which is heavier in real genomes than in any
// model; and recent times, which leave long tracts, need the finest cuts.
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
		elapsed, from := 0.0, math.Pow(start, timePower)
		for i := 1.0; i <= cellsPerEpoch; i++ {
			width := scale*math.Expm1(i*step) - elapsed
			elapsed += width
			locus.walk(width)
			to := math.Pow(start+elapsed, timePower)
			if mass := take(locus.distribution, coalesced); mass > 0 {
				weight := math.Pow(mass/width, densityPower) * (to - from)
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
			starts = append(starts, math.Pow(c.from+fraction*(c.to-c.from), 1/timePower))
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
	return 40 * float64(e.Populations()) / slowest
}
