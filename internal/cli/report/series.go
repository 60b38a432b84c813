package report

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// fadedOpacity is what a line or a band keeps where the data say little.
const fadedOpacity = 0.35

// series is a curve as it is drawn, in a user's units.
type series struct {
	key string
	// number chooses the colour, and whether the line is dashed.
	number int
	steps  []fit.Step
	// half is the separation time, for a curve of two populations that have one.
	half *scaling.Interval
}

func newSeries(key string, number int, r *result.Result, c fit.Curve) series {
	s := series{key: key, number: number, steps: r.CurveInUnits(c).Steps}
	for i := range s.steps {
		s.steps[i].Informed = result.Reaches(c, i)
	}
	return s
}

// within lists the steps that meet a time axis.
func (s series) within(time chart.Axis) []fit.Step {
	return slices.DeleteFunc(slices.Clone(s.steps), func(step fit.Step) bool {
		return step.End <= time.Low || step.Start >= time.High
	})
}

// isUnder reports whether a step would cover one of this series.
func (s series) isUnder(step fit.Step) bool {
	const alike = 0.01
	return slices.ContainsFunc(s.steps, func(own fit.Step) bool {
		return own.Informed && own.Start == step.Start && math.Abs(own.Estimate-step.Estimate) <= alike*step.Estimate
	})
}

// curvePanel draws bands, and over them lines.
func curvePanel(time, value chart.Axis, all []series) *chart.Panel {
	panel := &chart.Panel{X: time, Y: value, Height: tall, Clipped: true}
	for _, s := range all {
		for _, steps := range runsOf(s.within(time), func(step fit.Step) bool { return step.Informed }) {
			colour := chart.Pale(chart.Colour(s.number))
			if !steps[0].Informed {
				colour = chart.Faded(colour, fadedOpacity)
			}
			low := stairs(steps, func(step fit.Step) float64 { return step.Low })
			high := stairs(steps, func(step fit.Step) float64 { return step.High })
			panel.Add(chart.Area, colour, "", chart.Outline(low, high)...)
		}
	}
	for i, s := range all {
		panel.Marks = append(panel.Marks, s.lines(time, all[:i])...)
	}
	return panel
}

// lines is dashed where it would hide an earlier series, so that both show.
func (s series) lines(time chart.Axis, earlier []series) []chart.Mark {
	type look struct {
		informed bool
		hidden   int
	}
	lookOf := func(step fit.Step) look {
		l := look{informed: step.Informed}
		for _, other := range earlier {
			if other.isUnder(step) {
				l.hidden++
			}
		}
		return l
	}
	plain := chart.Mark{Shape: chart.Line, Colour: chart.Colour(s.number), Key: s.key}
	if s.number >= chart.Colours {
		plain.Shape = chart.Dashes
	}
	// A mark without points stands for the series in the key.
	marks := []chart.Mark{plain}
	var joint []chart.Point
	for _, steps := range runsOf(s.within(time), lookOf) {
		mark := plain
		mark.Points = slices.Concat(joint, stairs(steps, func(step fit.Step) float64 { return step.Estimate }))
		switch look := lookOf(steps[0]); {
		case !look.informed:
			mark.Colour = chart.Faded(mark.Colour, fadedOpacity)
		case look.hidden == 1:
			mark.Shape = chart.Dashes
		case look.hidden > 1:
			mark.Shape = chart.ShortDashes
		}
		marks = append(marks, mark)
		joint = nil
		if steps[0].Informed { // the rise from a faded step would look like a finding
			joint = []chart.Point{mark.Points[len(mark.Points)-1]}
		}
	}
	return marks
}

// runsOf cuts steps wherever something about them changes.
func runsOf[T comparable](steps []fit.Step, of func(fit.Step) T) (runs [][]fit.Step) {
	for i, step := range steps {
		if i == 0 || of(step) != of(steps[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], step)
	}
	return runs
}

func stairs(steps []fit.Step, height func(fit.Step) float64) (points []chart.Point) {
	for _, step := range steps {
		points = append(points, chart.Point{step.Start, height(step)}, chart.Point{step.End, height(step)})
	}
	return points
}

// logAxisFor holds the informed steps. Neither a band without limit nor a tiny change may set its scale.
func logAxisFor(label string, time chart.Axis, all []series) chart.Axis {
	const least = 1.5
	var steps []fit.Step
	for _, s := range all {
		steps = append(steps, s.within(time)...)
	}
	steps = slices.DeleteFunc(steps, func(step fit.Step) bool { return step.Estimate <= 0 })
	most := 30.0 // where nothing is informed, the bands must show it
	if slices.ContainsFunc(steps, func(step fit.Step) bool { return step.Informed }) {
		most = 3
		steps = slices.DeleteFunc(steps, func(step fit.Step) bool { return !step.Informed })
	}
	var ends []float64
	for _, step := range steps {
		ends = append(ends,
			min(max(step.Low, step.Estimate/most), step.Estimate/least),
			max(min(step.High, step.Estimate*most), step.Estimate*least))
	}
	return chart.Around(label, true, ends...)
}
