package report

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// axis is a range and its scale. Whatever lies outside is drawn at the edge.
type axis struct {
	label     string
	log       bool
	low, high float64
	// ticks, unless nil, replace the round numbers.
	ticks []plot.Tick
}

// around is an axis that holds some values with a margin. A log axis ignores zeros.
func around(label string, log bool, values ...float64) axis {
	a := axis{label: label, log: log, low: math.Inf(1), high: math.Inf(-1)}
	for _, value := range values {
		if !log || value > 0 {
			a.low, a.high = min(a.low, value), max(a.high, value)
		}
	}
	if a.low > a.high {
		a.low, a.high = 1, 1
	}
	const share = 0.05
	if log {
		margin := max(math.Pow(a.high/a.low, share), 1.02)
		a.low, a.high = a.low/margin, a.high*margin
		return a
	}
	margin := max(share*(a.high-a.low), 1e-4*math.Abs(a.high))
	if margin == 0 {
		margin = 1
	}
	a.low, a.high = a.low-margin, a.high+margin
	return a
}

// share is the place of a value along the axis, from 0 to 1.
func (a axis) share(value float64) float64 {
	if value = min(max(value, a.low), a.high); a.log {
		return math.Log(value/a.low) / math.Log(a.high/a.low)
	}
	return (value - a.low) / (a.high - a.low)
}

// at is the inverse of share.
func (a axis) at(share float64) float64 {
	if a.log {
		return a.low * math.Pow(a.high/a.low, share)
	}
	return a.low + share*(a.high-a.low)
}

// apply gives plot an axis of shares, since it leaves a gap above a labelled log axis.
func (a axis) apply(to *plot.Axis) {
	if a.ticks == nil {
		a.ticks = a.roundTicks()
	}
	var ticks plot.ConstantTicks
	for _, tick := range a.ticks {
		ticks = append(ticks, plot.Tick{Value: a.share(tick.Value), Label: tick.Label})
	}
	to.Min, to.Max, to.Tick.Marker = 0, 1, ticks
	to.Label.Text, to.Label.TextStyle.Font, to.Tick.Label.Font = a.label, lettering, lettering
	to.Padding, to.Label.Padding, to.Tick.Length = 0, 4, 3
}

// roundTicks labels a few values. Plot's own log ticks can leave a narrow axis with none.
func (a axis) roundTicks() (ticks []plot.Tick) {
	add := func(value float64) {
		if value >= a.low && value <= a.high {
			ticks = append(ticks, plot.Tick{Value: value, Label: brief(value)})
		}
	}
	if decades := math.Log10(a.high / a.low); a.log && decades >= 1 {
		for power := math.Floor(math.Log10(a.low)); power <= math.Log10(a.high); power += math.Ceil(decades / 7) {
			if add(math.Pow(10, power)); decades < 2.3 {
				add(2 * math.Pow(10, power))
				add(5 * math.Pow(10, power))
			}
		}
		return ticks
	}
	least := (a.high - a.low) / 6
	step := math.Pow(10, math.Ceil(math.Log10(least)))
	if step/5 >= least {
		step /= 5
	} else if step/2 >= least {
		step /= 2
	}
	for i := range 7 {
		add((math.Ceil(a.low/step) + float64(i)) * step)
	}
	return ticks
}

// brief writes a round number in few characters.
func brief(value float64) string {
	suffix := ""
	switch size := math.Abs(value); {
	case size >= 1e6 && size < 1e11:
		value, suffix = value/1e6, "M"
	case size >= 1e4 && size < 1e6:
		value, suffix = value/1e3, "k"
	}
	return strconv.FormatFloat(value, 'g', 6, 64) + suffix
}
