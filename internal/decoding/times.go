package decoding

import (
	"sort"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// tail is the posterior probability beyond each end of an interval.
const tail = 0.025

// Summary describes a distribution of coalescence times, in substitutions per site.
type Summary struct {
	Mean, Low, High float64
	// AfterSplit is the probability of a time more recent than the split.
	AfterSplit float64
	// Topologies takes the place of the times for a triple. AfterSplit is then of the two that coalesce first.
	Topologies [ctmc.Topologies]float64
}

// Clock turns probabilities of states into times. The HMM cannot tell times
// apart within a state, so there the posterior has the shape of the prior.
type Clock struct {
	means, afterSplit []float64
	quantiles         []quantiles
}

// knots is the number of equal shares between which a state's quantiles are interpolated.
const knots = 256

// quantiles holds the time before which each multiple of 1/knots of a state lies.
type quantiles [knots + 1]float64

// NewClock takes the recent end of each state.
func NewClock(history demography.Demography, populations [2]int, starts []float64, split float64) *Clock {
	cells := ctmc.Timeline(history.Stepped(), populations, append([]float64{split}, starts...))
	n := len(starts)
	c := &Clock{make([]float64, n), make([]float64, n), make([]quantiles, n)}
	for state, start := range starts {
		count := sort.Search(len(cells), func(i int) bool { return state+1 < n && cells[i].From >= starts[state+1] })
		own := cells[:count]
		cells = cells[count:]
		if count == 0 { // narrower than rounding
			own = []ctmc.Cell{{From: start, To: start, Mass: 1, Mean: start}}
		}
		total := 0.0
		for _, cell := range own {
			total += cell.Mass
			c.means[state] += cell.Mass * cell.Mean
			if cell.From < split {
				c.afterSplit[state] += cell.Mass
			}
		}
		c.means[state] /= total
		c.afterSplit[state] /= total
		c.quantiles[state].fill(own, total)
	}
	return c
}

func (q *quantiles) fill(cells []ctmc.Cell, total float64) {
	below := 0.0
	for knot := range q {
		wanted := total * float64(knot) / knots
		for len(cells) > 1 && below+cells[0].Mass < wanted {
			below, cells = below+cells[0].Mass, cells[1:]
		}
		q[knot] = cells[0].From + (cells[0].To-cells[0].From)*min((wanted-below)/cells[0].Mass, 1)
	}
}

// at is the time before which the given share of the state lies.
func (q *quantiles) at(share float64) float64 {
	knot := min(int(share*knots), knots-1)
	return q[knot] + (q[knot+1]-q[knot])*(share*knots-float64(knot))
}

// Summarise takes a weight for each state, and their sum.
func (c *Clock) Summarise(weights []float64, total float64) (s Summary) {
	means, afterSplit := c.means[:len(weights)], c.afterSplit[:len(weights)]
	for state, weight := range weights {
		s.Mean += weight * means[state]
		s.AfterSplit += weight * afterSplit[state]
	}
	s.Mean, s.AfterSplit = s.Mean/total, min(max(s.AfterSplit/total, 0), 1)

	state, rest := 0, tail*total
	for ; rest > weights[state]; state++ {
		rest -= weights[state]
	}
	s.Low = c.quantiles[state].at(rest / weights[state])
	for state, rest = len(weights)-1, tail*total; rest > weights[state]; state-- {
		rest -= weights[state]
	}
	s.High = c.quantiles[state].at(1 - rest/weights[state])
	return s
}

// CanFollowSplit reports whether the pair can coalesce after its split.
func (c *Clock) CanFollowSplit() bool { return c.afterSplit[0] > 0 }
