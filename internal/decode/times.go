package decode

import (
	"sort"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/ctmc"
)

// tail is the posterior probability beyond each end of an interval.
const tail = 0.025

// Summary describes a distribution of coalescence times, in substitutions per site.
type Summary struct {
	Mean, Low, High float64
	// AfterSplit is the probability of a time more recent than the split.
	AfterSplit float64
}

// clock turns probabilities of states into times. The HMM cannot tell times
// apart within a state, so there the posterior has the shape of the prior.
type clock struct {
	means, afterSplit []float64
	quantiles         []quantiles
}

// quantiles is the distribution of time within one state.
type quantiles struct {
	cells []ctmc.Cell
	// below[i] is the state's share before cell i. It ends in 1.
	below []float64
	// hints[k] is the cell that holds the share k/len(hints).
	hints [256]int32
}

func newClock(history demography.Demography, populations [2]int, starts []float64, split float64) *clock {
	cells := ctmc.Timeline(history.Stepped(), populations, append([]float64{split}, starts...))
	n := len(starts)
	c := &clock{make([]float64, n), make([]float64, n), make([]quantiles, n)}
	for state, start := range starts {
		count := sort.Search(len(cells), func(i int) bool { return state+1 < n && cells[i].From >= starts[state+1] })
		own := cells[:count]
		if cells = cells[count:]; count == 0 { // narrower than rounding
			own = []ctmc.Cell{{From: start, To: start, Mass: 1, Mean: start}}
		}
		q := &c.quantiles[state]
		q.cells, q.below = own, make([]float64, len(own)+1)
		for i, cell := range own {
			q.below[i+1] = q.below[i] + cell.Mass
			c.means[state] += cell.Mass * cell.Mean
			if cell.From < split {
				c.afterSplit[state] += cell.Mass
			}
		}
		total := q.below[len(own)]
		c.means[state] /= total
		c.afterSplit[state] /= total
		for i := range q.below {
			q.below[i] /= total
		}
		for k := range q.hints {
			q.hints[k] = int32(sort.SearchFloat64s(q.below[1:], float64(k)/float64(len(q.hints))))
		}
	}
	return c
}

// at is the time before which the given share of the state lies.
func (q *quantiles) at(share float64) float64 {
	i := int(q.hints[min(int(share*float64(len(q.hints))), len(q.hints)-1)])
	for i+1 < len(q.cells) && q.below[i+1] < share {
		i++
	}
	cell, width := &q.cells[i], q.below[i+1]-q.below[i]
	if width == 0 {
		return cell.From
	}
	return cell.From + (cell.To-cell.From)*(share-q.below[i])/width
}

// summarise takes a weight for each state, and their sum.
func (c *clock) summarise(weights []float64, total float64) (s Summary) {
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
