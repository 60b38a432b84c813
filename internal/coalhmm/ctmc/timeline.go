package ctmc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// cellsPerSpan is how finely Timeline cuts the time between two breaks.
const cellsPerSpan = 128

// Cell is a span of time so short that the density of coalescence is nearly level in it.
type Cell struct {
	From, To float64
	// Mass is the probability of coalescing in the cell, and Mean the mean time of doing so.
	Mass, Mean float64
}

// Timeline is the distribution of a pair's coalescence time, from the present
// back. No cell crosses one of the breaks, and none is without mass.
func Timeline(d demography.Demography, populations [2]int, breaks []float64) (cells []Cell) {
	breaks = slices.Clone(breaks)
	for i := range d.Epochs {
		breaks = append(breaks, d.Epochs[i].Start)
	}
	slices.Sort(breaks)
	breaks = slices.Compact(breaks)
	locus, epoch := newWalker(oneLocus, d, populations), 0
	for i, start := range breaks {
		for d.End(epoch) <= start {
			epoch++
			locus.enterEpoch(d, epoch)
		}
		end := start + horizon(&d.Epochs[epoch])
		if i+1 < len(breaks) {
			end = breaks[i+1]
		}
		// Cells grow geometrically from the epoch's fastest time scale.
		scale := 1 / locus.pace
		step, from := math.Log1p((end-start)/scale)/cellsPerSpan, start
		for k := 1.0; k <= cellsPerSpan; k++ {
			to := min(start+scale*math.Expm1(k*step), end)
			if k == cellsPerSpan {
				to = end
			}
			if cell := locus.cross(from, to); cell.Mass > 0 {
				cells = append(cells, cell)
			}
			from = to
		}
	}
	return cells
}

// CoalRates gives, between each two breaks, the mean rate at which a pair
// coalesces if it has not yet done so. The breaks start at 0.
func CoalRates(d demography.Demography, populations [2]int, breaks []float64) []float64 {
	// A walk stops short where its survivors could underflow. Their rate has settled by then.
	const mostHazard = 200
	rates := make([]float64, len(breaks)-1)
	locus, epoch := newWalker(oneLocus, d, populations), 0
	for i := range rates {
		for now := breaks[i]; now < breaks[i+1]; {
			for d.End(epoch) <= now {
				epoch++
				locus.enterEpoch(d, epoch)
			}
			end := min(breaks[i+1], d.End(epoch))
			walked := min(end-now, mostHazard/slices.Max(d.Epochs[epoch].CoalRates))
			locus.walk(walked)
			mass, survivors := take(locus.distribution, coalesced), numeric.Sum(locus.distribution)
			floats.Scale(1/survivors, locus.distribution)
			rates[i] += math.Log1p(mass/survivors) / walked * (end - now) / (breaks[i+1] - breaks[i])
			now = end
		}
	}
	return rates
}

// cross walks through a cell. Its mean comes from Simpson's rule for the mass that is yet to coalesce.
func (w *walker) cross(from, to float64) Cell {
	var halves [2]float64
	for i := range halves {
		w.walk((to - from) / 2)
		halves[i] = take(w.distribution, coalesced)
	}
	mass := halves[0] + halves[1]
	return Cell{from, to, mass, from + (to-from)*(1+4*halves[1]/mass)/6}
}
