package result

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/fit"
)

// Timetable reads the curves at a few round times.
type Timetable struct {
	// Header names the times, and then each curve.
	Header []string
	Rows   []TimetableRow
	// Banded is false if the fit stopped before it had intervals.
	Banded bool
	// Caveat is empty unless the units have a range.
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
	if t.Banded && scale.HasRange() {
		t.Caveat = TimeAxisCaveat(scale)
	}
	for _, c := range curves {
		t.Header = append(t.Header, size+" of "+r.printableName(c.Populations[0]))
	}
	if len(r.CurvesOf(fit.SharedAncestryCurve)) == 1 {
		curves = slices.Concat(curves, r.CurvesOf(fit.CrossCoalescenceCurve), r.CurvesOf(fit.SharedAncestryCurve))
		t.Header = append(t.Header, "cross-coalescence", "shared ancestry")
		low, _ = InformedSpan(curves)
	}
	for _, time := range r.readingTimes(scale.Time(low), scale.Time(high)) {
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
	i := slices.IndexFunc(c.Steps, func(step fit.Step) bool { return time < step.End })
	if i < 0 || !Reaches(c, i) {
		return Reading{Value: "-"}
	}
	words := func(share float64) string { return fmt.Sprintf("%.2f", share) }
	if c.Kind == fit.SizeCurve {
		words = Rough
	}
	step := c.Steps[i]
	reading := Reading{Value: words(step.Estimate)}
	if words(step.Low) != words(step.High) {
		reading.Band = words(step.Low) + " to " + words(step.High)
	}
	return reading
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
