package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Numbers below small are written with a power of ten.
const small = 0.00999

// holds allows for rounding, so that an axis may end on a round number.
func (a Axis) holds(value float64) bool {
	share := a.shareBeyond(value)
	return share >= 0 && share <= 1
}

// roundTicks labels a few values. Plot's own log ticks can leave a narrow axis with none.
func (a Axis) roundTicks() (ticks []plot.Tick) {
	words, most := Brief, 6.0
	if a.Words != nil {
		words, most = a.Words, 5
	}
	add := func(value float64) {
		switch {
		case !a.holds(value):
		case a.Log && a.Low < small && value < 1: // 0.01 would not match 1e-3
			ticks = append(ticks, plot.Tick{Value: value, Label: scientific(value)})
		default:
			ticks = append(ticks, plot.Tick{Value: value, Label: words(value)})
		}
	}
	if decades := math.Log10(a.High / a.Low); a.Log && decades >= 1 {
		multiples := []float64{1}
		switch {
		case decades < 1.5, decades < 2.3 && a.Words == nil:
			multiples = []float64{1, 2, 5}
		case decades < 2:
			multiples = []float64{1, 3}
		}
		for power := math.Floor(math.Log10(a.Low)); a.holds(math.Pow(10, power)) || power < math.Log10(a.High); power += math.Ceil(decades / most) {
			for _, multiple := range multiples {
				add(multiple * math.Pow(10, power))
			}
		}
		return ticks
	}
	least := (a.High - a.Low) / most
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

// spaced gives a level axis of some length its round ticks, without the labels that would touch an earlier one.
func (a Axis) spaced(length vg.Length) Axis {
	if a.Ticks != nil {
		return a
	}
	const gap = 3
	free := vg.Length(math.Inf(-1))
	for _, tick := range a.roundTicks() {
		middle, half := length*vg.Length(a.Share(tick.Value)), letters(draw.XCenter).Width(tick.Label)/2
		if middle-half >= free {
			a.Ticks, free = append(a.Ticks, tick), middle+half+gap
		}
	}
	a.Ticks = append(a.Ticks, a.minorTicks()...)
	return a
}

// minorTicks show that an axis is logarithmic.
func (a Axis) minorTicks() (ticks []plot.Tick) {
	const mostDecades = 6
	if !a.Log || math.Log10(a.High/a.Low) > mostDecades {
		return nil
	}
	for power := math.Floor(math.Log10(a.Low)); power <= math.Log10(a.High); power++ {
		for multiple := 1.0; multiple < 10; multiple++ {
			if value := multiple * math.Pow(10, power); a.holds(value) {
				ticks = append(ticks, plot.Tick{Value: value})
			}
		}
	}
	return ticks
}

// Brief writes a round number in few characters, such as 20k or 3e-5.
func Brief(value float64) string {
	switch size := math.Abs(value); {
	case size >= 1e6 && size < 1e11:
		return digits(value/1e6) + "M"
	case size >= 1e3 && size < 1e6:
		return digits(value/1e3) + "k"
	case size > 0 && size < small:
		return scientific(value)
	}
	return digits(value)
}

// YearsAgo writes a round number of years, such as 10 kya or 1.5 Mya.
func YearsAgo(years float64) string {
	switch {
	case years == 0:
		return "0"
	case years >= 1e6:
		return digits(years/1e6) + " Mya"
	case years >= 1e3:
		return digits(years/1e3) + " kya"
	}
	return digits(years) + " ya"
}

func scientific(value float64) string {
	power := math.Floor(math.Log10(math.Abs(value)) + 1e-9)
	return digits(value/math.Pow(10, power)) + "e" + digits(power)
}

func digits(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }
