package ctmc

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// The density of breaks is f(t)^densityPower * t^(timePower-1).
const (
	densityPower = 0.21
	timePower    = 0.39
)

const (
	// cellsPerEpoch is the number of cells over which the density of breaks is summed.
	cellsPerEpoch = 20
	// An epoch in which fewer pairs coalesce than this gets no state of its own,
	// which keeps the matrices well conditioned.
	leastEpochMass = 1e-9
)

// cell is a short time span, on the scale t^timePower, and its share of the breaks.
type cell struct{ from, to, weight float64 }

// stretch is an epoch in which the pair can coalesce.
type stretch struct {
	start, mass, weight float64
	cells               []cell
}

// AutoGrid spreads breaks with a density that is a low power of f, the density
// of the pair's coalescence time, and that falls with time. The low power
// reaches far into the tail, which is heavier in real genomes than in any
// model; and recent times, which leave long tracts, need the finest cuts.
//
// If there are enough states, each epoch also begins with a break, since an
// interval across a jump of f would make the likelihood rough. The likelihood
// is continuous in the parameters.
func AutoGrid(d demography.Demography, populations [2]int, states int) Grid {
	stretches := survey(d, populations)
	// The first interval may as well start at the present.
	starts := make([]float64, 1, states)
	shares := make([]float64, len(stretches))
	for i, s := range stretches {
		shares[i] = s.weight
	}
	floating := states - 1
	if boundaries := len(stretches) - 1; boundaries > 0 && 5*boundaries <= 4*states-5 {
		floating -= boundaries
		discountBoundaries(shares, floating+1)
		before := 0.0
		for _, s := range stretches {
			if min(before, s.mass) > leastEpochMass {
				starts = append(starts, s.start)
			}
			before += s.mass
		}
	}
	spacing := numeric.Sum(shares) / float64(floating+1)
	passed := 0.0
	placed := 0
	for i, s := range stretches {
		for _, c := range s.cells {
			weight := c.weight * shares[i] / s.weight
			for ; placed < floating; placed++ {
				fraction := (spacing*float64(placed+1) - passed) / weight
				if !(fraction < 1) {
					break
				}
				starts = append(starts, math.Pow(c.from+fraction*(c.to-c.from), 1/timePower))
			}
			passed += weight
		}
	}
	slices.Sort(starts)
	return Grid{Starts: starts}
}

// discountBoundaries takes from each epoch's share the weight of the interval
// that it has anyway, so that what is left is worth the given number more.
func discountBoundaries(shares []float64, intervals int) {
	var sum, one float64
	for i, share := range slices.Backward(slices.Sorted(slices.Values(shares))) {
		sum += share
		if share > one {
			one = sum / float64(intervals+len(shares)-i)
		}
	}
	for i := range shares {
		shares[i] = max(shares[i]-one, 0)
	}
}

// survey follows the pair through the epochs, and weighs the cells of each.
func survey(d demography.Demography, populations [2]int) (stretches []stretch) {
	cells := make([]cell, 0, cellsPerEpoch*len(d.Epochs))
	locus := newWalker(oneLocus, d, populations)
	for epoch := range d.Epochs {
		locus.enterEpoch(d, epoch)
		s := stretch{start: d.Epochs[epoch].Start, cells: cells[len(cells):]}
		// An end that no pair reaches must not move the breaks, or the likelihood would seem to tell of it.
		whole := d.End(epoch) - s.start
		length := min(whole, horizon(&d.Epochs[epoch]))
		// Cells grow geometrically from a fraction of the epoch's fastest time scale.
		scale := 0.25 / locus.pace
		step := math.Log1p(length/scale) / cellsPerEpoch
		elapsed, from := 0.0, math.Pow(s.start, timePower)
		for i := 1.0; i <= cellsPerEpoch; i++ {
			width := scale*math.Expm1(i*step) - elapsed
			elapsed += width
			locus.walk(width)
			to := math.Pow(s.start+elapsed, timePower)
			if mass := take(locus.distribution, coalesced); mass > 0 {
				weight := math.Pow(mass/width, densityPower) * (to - from)
				s.cells = append(s.cells, cell{from, to, weight})
				s.mass += mass
				s.weight += weight
			}
			from = to
		}
		if rest := whole - length; rest > 0 && epoch+1 < len(d.Epochs) {
			locus.walk(rest)
			take(locus.distribution, coalesced)
		}
		cells = cells[:len(cells)+len(s.cells)]
		if s.weight > 0 {
			stretches = append(stretches, s)
		}
	}
	return stretches
}

// horizon is a time within which nearly every pair coalesces that can do so in an epoch.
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
