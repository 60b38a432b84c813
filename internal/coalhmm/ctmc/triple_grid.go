package ctmc

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

// TripleGrid cuts time into intervals, from 0. The last one never ends.
type TripleGrid struct {
	Starts []float64
	// Trees share a state if they differ only in which interval from Merged on holds their first coalescence.
	Merged int
}

func (g TripleGrid) firstStamp(interval int) int { return min(interval, g.Merged) }

// The default numbers of intervals in the oldest epoch, and in each younger one in which haplotypes
// can meet. States grow with the square of the latter, so where there are many such epochs each has one.
const (
	oldestIntervals, youngerIntervals = 6, 2
	fewYoungerEpochs                  = 2
)

// TripleIntervals is the default number of intervals in which a triple can coalesce.
func TripleIntervals(d demography.Demography) int {
	younger := len(meetingEpochs(d)) - 1
	if younger <= fewYoungerEpochs {
		younger *= youngerIntervals
	}
	return oldestIntervals + younger
}

// NewTripleGrid shares out about so many intervals as the default does. Each epoch starts one.
func NewTripleGrid(d demography.Demography, intervals int) (g TripleGrid) {
	// An epoch's intervals are equally likely under this share of its coalescence rate. The
	// second coalescence is later than the first, and a share of 1 leaves between_splits twice the bias.
	const slower = 0.4
	meeting := meetingEpochs(d)
	younger, usual := len(meeting)-1, TripleIntervals(d)
	each := max((usual-oldestIntervals)*intervals/(usual*max(younger, 1)), 1)
	g.Starts = []float64{0}
	for i, m := range meeting {
		count, start := each, d.Epochs[m.epoch].Start
		if i == younger {
			count, g.Merged = max(intervals-each*younger, 1), len(g.Starts)
		}
		rate := slower * m.coalRate
		within := -math.Expm1(-rate * (d.End(m.epoch) - start))
		for k := range count {
			g.Starts = append(g.Starts, start-math.Log1p(-within*float64(k)/float64(count))/rate)
		}
	}
	return g
}

// meeting is an epoch, and the geometric mean of the rates of the populations in which two haplotypes can meet.
type meeting struct {
	epoch    int
	coalRate float64
}

// meetingEpochs always ends with the oldest.
func meetingEpochs(d demography.Demography) (all []meeting) {
	// reached holds the haplotypes that may be in each population.
	reached := [demography.MaxPopulations]uint8{0b001, 0b010, 0b100}
	spread := func(into [demography.MaxPopulations]uint8, r routes) {
		for from := range r {
			for to, open := range r[from] {
				if open {
					into[to] |= reached[from]
				}
			}
		}
		reached = into
	}
	for epoch := range d.Epochs {
		l := layoutOf(d, epoch)
		spread([demography.MaxPopulations]uint8{}, l.origins)
		for range demography.MaxPopulations - 1 {
			spread(reached, l.migrations)
		}
		var logs, count float64
		for population, rate := range d.Epochs[epoch].CoalRates {
			if haplotypes := reached[population]; haplotypes&(haplotypes-1) != 0 {
				logs, count = logs+math.Log(rate), count+1
			}
		}
		if count > 0 || epoch+1 == len(d.Epochs) {
			all = append(all, meeting{epoch, math.Exp(logs / max(count, 1))})
		}
	}
	return all
}
