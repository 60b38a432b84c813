package align

import (
	"math"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

// cumulative is the sum of a relative rate from the start of a contig. It is straight between
// its knots, of which the first is at 0, and has a slope of 1 after the last. So has nil.
type cumulative []knot

type knot struct {
	position int64
	sum      float64
}

func accumulate(steps []region.Step, mean float64) cumulative {
	knots := make(cumulative, len(steps)+1)
	for i, step := range steps {
		rate := 1.0
		if !math.IsNaN(step.Rate) {
			rate = min(step.Rate/mean, greatestRelativeRate)
		}
		knots[i+1] = knot{step.End, knots[i].sum + rate*float64(step.End-knots[i].position)}
	}
	return knots
}

// rateCursor reads a cumulative rate at positions that are close to one another.
type rateCursor struct {
	knots cumulative
	i     int
}

func (c *rateCursor) at(position int64) float64 {
	if len(c.knots) == 0 {
		return float64(position)
	}
	for c.i+1 < len(c.knots) && c.knots[c.i+1].position <= position {
		c.i++
	}
	for c.knots[c.i].position > position {
		c.i--
	}
	left, slope := c.knots[c.i], 1.0
	if c.i+1 < len(c.knots) {
		right := c.knots[c.i+1]
		slope = (right.sum - left.sum) / float64(right.position-left.position)
	}
	return left.sum + slope*float64(position-left.position)
}

// over is the sum between two positions.
func (c *rateCursor) over(from, to int64) float64 {
	before := c.at(from)
	return c.at(to) - before
}
