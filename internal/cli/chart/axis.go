package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// Axis is a range and its scale. Whatever lies outside is drawn at the edge.
type Axis struct {
	Label     string
	Log       bool
	Low, High float64
	// Ticks, unless nil, replace the round numbers.
	Ticks []plot.Tick
}

// Around is an axis that holds some values with a margin. A log axis ignores zeros.
func Around(label string, log bool, values ...float64) Axis {
	a := Axis{Label: label, Log: log, Low: math.Inf(1), High: math.Inf(-1)}
	for _, value := range values {
		if !log || value > 0 {
			a.Low, a.High = min(a.Low, value), max(a.High, value)
		}
	}
	if a.Low > a.High {
		a.Low, a.High = 1, 1
	}
	const share = 0.05
	if log {
		margin := max(math.Pow(a.High/a.Low, share), 1.02)
		a.Low, a.High = a.Low/margin, a.High*margin
		return a
	}
	margin := max(share*(a.High-a.Low), 1e-4*math.Abs(a.High))
	if margin == 0 {
		margin = 1
	}
	a.Low, a.High = a.Low-margin, a.High+margin
	return a
}

// Share is the place of a value along the axis, from 0 to 1.
func (a Axis) Share(value float64) float64 {
	value = min(max(value, a.Low), a.High)
	if a.Log {
		return math.Log(value/a.Low) / math.Log(a.High/a.Low)
	}
	return (value - a.Low) / (a.High - a.Low)
}

// At is the inverse of Share.
func (a Axis) At(share float64) float64 {
	if a.Log {
		return a.Low * math.Pow(a.High/a.Low, share)
	}
	return a.Low + share*(a.High-a.Low)
}

// apply gives plot an axis of shares, since it leaves a gap above a labelled log axis.
func (a Axis) apply(to *plot.Axis) {
	if a.Ticks == nil {
		a.Ticks = a.roundTicks()
	}
	var ticks plot.ConstantTicks
	for _, tick := range a.Ticks {
		ticks = append(ticks, plot.Tick{Value: a.Share(tick.Value), Label: tick.Label})
	}
	to.Min = 0
	to.Max = 1
	to.Tick.Marker = ticks
	to.Label.Text = a.Label
	to.Label.TextStyle.Font = lettering
	to.Tick.Label.Font = lettering
	to.Padding = 0
	to.Label.Padding = 4
	to.Tick.Length = 3
}

// roundTicks labels a few values. Plot's own log ticks can leave a narrow axis with none.
func (a Axis) roundTicks() (ticks []plot.Tick) {
	add := func(value float64) {
		if value >= a.Low && value <= a.High {
			ticks = append(ticks, plot.Tick{Value: value, Label: brief(value)})
		}
	}
	if decades := math.Log10(a.High / a.Low); a.Log && decades >= 1 {
		for power := math.Floor(math.Log10(a.Low)); power <= math.Log10(a.High); power += math.Ceil(decades / 7) {
			add(math.Pow(10, power))
			if decades < 2.3 {
				add(2 * math.Pow(10, power))
				add(5 * math.Pow(10, power))
			}
		}
		return ticks
	}
	least := (a.High - a.Low) / 6
	step := math.Pow(10, math.Ceil(math.Log10(least)))
	if step/5 >= least {
		step /= 5
	} else if step/2 >= least {
		step /= 2
	}
	for i := range 7 {
		add((math.Ceil(a.Low/step) + float64(i)) * step)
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
