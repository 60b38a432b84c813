package chart

import (
	"math"

	"gonum.org/v1/plot"
)

// Axis is a range and its scale. Whatever lies outside is drawn at the edge.
type Axis struct {
	Label     string
	Log       bool
	Low, High float64
	// Ticks, unless nil, replace the round numbers.
	Ticks []plot.Tick
	// Words, unless nil, labels a round number. Such labels are long, so there are fewer.
	Words func(float64) string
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

// shareBeyond is Share, but for a value outside the axis, which it places just beyond the edge.
func (a Axis) shareBeyond(value float64) float64 {
	const beyond, rounding = 0.01, 1e-9
	switch {
	case value < a.Low-rounding*math.Abs(a.Low):
		return -beyond
	case value > a.High+rounding*math.Abs(a.High):
		return 1 + beyond
	}
	// Clipping would drop a line that rounding puts outside.
	return min(max(a.Share(value), rounding), 1-rounding)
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
		a.Ticks = append(a.roundTicks(), a.minorTicks()...)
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
	to.Tick.Length = 4
}
