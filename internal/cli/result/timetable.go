package result

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

// Timetable reads the curves at a few round times, and wherever those miss the least or the greatest size.
type Timetable struct {
	// Header names the times, and then each curve.
	Header []string
	Rows   []TimetableRow
	// Banded is false if the fit stopped before it had intervals.
	Banded bool
	// Caveat is empty unless the units have a range, or the sizes are not those of the parameters.
	Caveat string
}

// TimetableRow has a reading of each curve.
type TimetableRow struct {
	Time     string
	Readings []Reading
}

// Reading is a value and its band, in words. Where the data say nothing it is a dash.
type Reading struct{ Value, Band string }

// Timetable has no rows if the parameters say all: nothing is smooth, and every separation is abrupt.
func (r *Result) Timetable() (t Timetable) {
	gradual := slices.ContainsFunc(r.Separations, func(s fit.Separation) bool { return !r.isAbrupt(s) })
	if !r.isSmoothed() && !gradual {
		return t
	}
	scale, curves := r.Settings.Scale(), r.CurvesOf(fit.SizeCurve)
	low, high := InformedSpan(curves)
	size := "Ne"
	if scale.Mu == 0 {
		size = "theta"
	}
	t.Header, t.Banded = []string{TimeAgo(scale)}, r.HasBands()
	var caveats []string
	isSize := func(name string) bool { return r.Parameters[name].Kind == demography.CoalRate }
	if gradual && slices.ContainsFunc(r.Shown().Order, isSize) {
		caveats = append(caveats, "This "+size+" follows from how fast two lineages of one population coalesce, as in PSMC. "+
			"Gene flow parts them, and so raises it above the size among the parameters.")
	}
	if t.Banded && scale.HasRange() {
		caveats = append(caveats, TimeAxisCaveat(scale))
	}
	t.Caveat = strings.Join(caveats, " ")
	for _, c := range curves {
		t.Header = append(t.Header, size+" of "+r.printableName(c.Populations[0]))
	}
	if len(r.CurvesOf(fit.SharedAncestryCurve)) == 1 {
		curves = slices.Concat(curves, r.CurvesOf(fit.CrossCoalescenceCurve), r.CurvesOf(fit.SharedAncestryCurve))
		t.Header = append(t.Header, "cross-coalescence", "shared ancestry")
		low, _ = InformedSpan(curves)
	}
	times := r.readingTimes(scale.Time(low), scale.Time(high))
	for _, c := range r.CurvesOf(fit.SizeCurve) {
		times = withExtremes(times, r.CurveInUnits(c))
	}
	for _, time := range times {
		row := TimetableRow{Time: Rough(time)}
		for _, c := range curves {
			row.Readings = append(row.Readings, read(r.CurveInUnits(c), time))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// read takes a curve and a time in the same units.
func read(c fit.Curve, time float64) Reading {
	step, reached := stepAt(c, time)
	if !reached {
		return Reading{Value: "-"}
	}
	words := func(share float64) string { return fmt.Sprintf("%.2f", share) }
	if c.Kind == fit.SizeCurve {
		words = Rough
	}
	reading := Reading{Value: words(step.Estimate)}
	if words(step.Low) != words(step.High) {
		reading.Band = words(step.Low) + " to " + words(step.High)
	}
	return reading
}

// stepAt finds none where the data say nothing.
func stepAt(c fit.Curve, time float64) (step fit.Step, reached bool) {
	i := slices.IndexFunc(c.Steps, func(step fit.Step) bool { return time < step.End })
	if i < 0 || !Reaches(c, i) {
		return fit.Step{}, false
	}
	return c.Steps[i], true
}

// withExtremes adds a time in the lowest and in the highest informed step of a size curve,
// unless some time already shows nearly that size. A bottleneck easily fits between two round times.
func withExtremes(times []float64, c fit.Curve) []float64 {
	const nearly = 1.2
	informed := slices.DeleteFunc(slices.Clone(c.Steps), func(step fit.Step) bool { return !step.Informed })
	if len(informed) == 0 {
		return times
	}
	bySize := func(a, b fit.Step) int { return cmp.Compare(a.Estimate, b.Estimate) }
	for _, extreme := range []fit.Step{slices.MinFunc(informed, bySize), slices.MaxFunc(informed, bySize)} {
		shows := func(time float64) bool {
			step, reached := stepAt(c, time)
			return reached && step.Estimate <= nearly*extreme.Estimate && extreme.Estimate <= nearly*step.Estimate
		}
		if !slices.ContainsFunc(times, shows) {
			times = append(times, roundTimeIn(extreme))
		}
	}
	slices.Sort(times)
	return times
}

// roundTimeIn gives the middle of a step, with as few digits as keep it inside.
func roundTimeIn(step fit.Step) float64 {
	const mostDigits = 3 // as many as are printed
	middle := (step.Start + step.End) / 2
	for digits := 1.0; digits <= mostDigits; digits++ {
		unit := math.Pow(10, math.Floor(math.Log10(middle))+1-digits)
		if time := math.Round(middle/unit) * unit; step.Start <= time && time < step.End {
			return time
		}
	}
	return middle
}

// roundSeries holds ever sparser series of round numbers, as multiples of a power of ten.
var roundSeries = [][]float64{{1, 1.5, 2, 3, 5, 7}, {1, 2, 3, 5}, {1, 2, 5}, {1, 3}, {1}}

// readingTimes spreads round times from low up to high. Some go to a gradual separation, which even spacing could pass over.
func (r *Result) readingTimes(low, high float64) (times []float64) {
	const most = 10
	if len(r.Separations) != 1 || !r.Dated(r.Separations[0]) {
		return roundTimes(low, high, most)
	}
	s := r.Separations[0]
	for _, name := range []string{s.Quarter, s.Time, s.ThreeQuarters} {
		time := r.Settings.Scale().Time(r.Parameters[name].Estimate)
		// Two neighbours in the densest series are at most this factor apart.
		const gap = 5.0 / 3
		if near := roundTimes(max(time/gap, low), min(time*gap, high), most); len(near) > 0 {
			distance := func(round float64) float64 { return math.Abs(math.Log(round / time)) }
			times = append(times, slices.MinFunc(near, func(a, b float64) int { return cmp.Compare(distance(a), distance(b)) }))
		}
	}
	for count := most; ; count-- {
		all := slices.Compact(slices.Sorted(slices.Values(append(roundTimes(low, high, count), times...))))
		if len(all) <= most || count == 0 {
			return all
		}
	}
}

// roundTimes takes the densest series that has at most so many numbers from low up to high.
func roundTimes(low, high float64, most int) (times []float64) {
	if low <= 0 || math.IsInf(high/low, 0) {
		return nil
	}
	for _, series := range roundSeries {
		times = nil
		for power := math.Floor(math.Log10(low)); power < math.Log10(high); power++ {
			for _, multiple := range series {
				if time := multiple * math.Pow(10, power); time >= low && time < high {
					times = append(times, time)
				}
			}
		}
		if len(times) <= most {
			break
		}
	}
	return times
}

// write gives the table to a tabwriter, with an empty line after it.
func (t Timetable) write(w io.Writer) {
	if len(t.Rows) == 0 {
		return
	}
	fmt.Fprintln(w, strings.Join(t.Header, "\t"))
	for _, row := range t.Rows {
		cells := []string{row.Time}
		for _, reading := range row.Readings {
			if reading.Band != "" {
				reading.Value += " (" + reading.Band + ")"
			}
			cells = append(cells, reading.Value)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	if t.Banded {
		fmt.Fprint(w, "In brackets are 95% intervals. ")
	}
	fmt.Fprintf(w, "%s has every step, and report.html the figures.\n", HistoryFile)
	if t.Caveat != "" {
		fmt.Fprintln(w, t.Caveat)
	}
	fmt.Fprintln(w)
}
