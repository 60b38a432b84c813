package main

import (
	"fmt"
	"math"
)

const (
	humanMu, humanRecombination = 1.25e-8, 1e-8
	// kya is a thousand years of 29-year generations, in substitutions per site.
	kya = 1000.0 / 29 * humanMu
)

// steppedHistory is a truth that owes nothing to the code under test.
type steppedHistory struct {
	name   string
	epochs []steppedEpoch
}

// steppedEpoch starts some kya ago. Its second size is 0 once there is one population, and migration is per generation.
type steppedEpoch struct{ start, first, second, migration float64 }

func (h steppedHistory) coalescent(diploids int) coalescent {
	const size = 1e4 // scrm's unit of time is four times as many generations
	c := coalescent{haplotypes: 2 * diploids, theta: 4 * size * humanMu, rho: 4 * size * humanRecombination}
	apart := h.epochs[0].second > 0
	if apart {
		c.history = "-I 2 2 2"
	}
	for _, e := range h.epochs {
		time := e.start * kya / c.theta
		switch {
		case e.second > 0:
			c.history += fmt.Sprintf(" -en %g 1 %g -en %[1]g 2 %[3]g -eM %[1]g %[4]g", time, e.first/size, e.second/size, 4*size*e.migration)
		case apart:
			c.history += fmt.Sprintf(" -eM %g 0 -ej %[1]g 2 1 -en %[1]g 1 %g", time, e.first/size)
			apart = false
		default:
			c.history += fmt.Sprintf(" -eN %g %g", time, e.first/size)
		}
	}
	return c
}

// trueCurves are those of history.tsv at one time.
type trueCurves struct {
	sizes                            [2]float64
	crossCoalescence, sharedAncestry float64
}

// at integrates, in steps of a generation, where the lineages of each kind of pair are: both in the first, one in each, or both in the second.
func (h steppedHistory) at(time float64) trueCurves {
	pairs := [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	moves, e := 0.0, h.epochs[0]
	for now := 0.0; now < time && e.second > 0; now += humanMu {
		m := e.migration
		moves += m
		for i, p := range pairs {
			pairs[i] = [3]float64{
				p[0]*(1-2*m-0.5/e.first) + m*p[1], p[1]*(1-2*m) + 2*m*(p[0]+p[2]), p[2]*(1-2*m-0.5/e.second) + m*p[1],
			}
		}
		e = h.epochAt(now + humanMu)
	}
	if e = h.epochAt(time); e.second == 0 {
		return trueCurves{[2]float64{2 * e.first * humanMu, 2 * e.first * humanMu}, 1, 1}
	}
	var rates [3]float64
	for i, p := range pairs {
		rates[i] = (p[0]/e.first + p[2]/e.second) / (p[0] + p[1] + p[2]) / (2 * humanMu)
	}
	return trueCurves{[2]float64{1 / rates[0], 1 / rates[2]}, 2 * rates[1] / (rates[0] + rates[2]), -math.Expm1(-2 * moves)}
}

func (h steppedHistory) epochAt(time float64) (epoch steppedEpoch) {
	for _, e := range h.epochs {
		if e.start*kya <= time {
			epoch = e
		}
	}
	return epoch
}

// separationTime is good to a generation.
func (h steppedHistory) separationTime() (time float64) {
	for moves := 0.0; 2*moves < math.Ln2 && h.epochAt(time).second > 0; time += humanMu {
		moves += h.epochAt(time).migration
	}
	return time
}
