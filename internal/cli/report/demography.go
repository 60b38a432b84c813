package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// drawing shows a tree as tubes, with the present at the bottom.
type drawing struct {
	chart.Panel
	*tree
	units units
	// splits are the times of the merges that are drawn as splits.
	splits []float64
	// leastRate is that of the largest population, which is the widest.
	leastRate float64
}

func demographyFigure(r *result.Result, style *Style) figure {
	d := newDrawing(r, style)
	d.addMigration()
	d.addTubes(d.unseenTips(r))
	for _, s := range d.all() {
		d.addAncestry(s)
	}
	for _, s := range r.Separations {
		if time := r.Parameters[s.Time].Estimate; r.Dated(s) && !slices.Contains(d.splits, time) {
			d.addSeparation(s.Populations, time)
		}
	}
	caption := "Width grows with the square root of a population's size. Times are the estimates, without their intervals."
	if slices.ContainsFunc(r.Separations, func(s fit.Separation) bool { return !s.Seen }) {
		caption += " The model has these populations apart, but the data do not show that all of them are."
	}
	if len(d.splits) < len(d.Splits()) {
		caption += " Populations that are already mixed when the model merges them have no split."
	}
	if slices.ContainsFunc(d.Marks, func(m chart.Mark) bool { return m.Shape == chart.Arrow || m.Shape == chart.TwoWayArrow }) {
		caption += " Arrows follow genes forwards in time, and stronger migration is wider and darker." +
			" Any estimate above 0 has one, so they are no test of gene flow."
	}
	return style.figure("demography", "The fitted history", caption, &d.Panel)
}

func newDrawing(r *result.Result, style *Style) *drawing {
	var names []string
	for _, name := range r.Populations {
		names = append(names, style.label(name))
	}
	d := &drawing{tree: newTree(r.History, names), units: units{r.Settings.Scale()}, leastRate: math.Inf(1)}
	if !r.Smooth {
		d.splits = d.SeenSplits()
	}
	d.X = chart.Axis{Low: -0.5, High: float64(d.columns) - 0.5}
	d.Y = d.timeAxis(d.units, d.horizon())
	d.Height = tall + 3*chart.KeyRow
	for _, s := range d.all() {
		if !d.shows(s.epoch) {
			continue
		}
		rates := d.rates(s)
		d.leastRate = min(d.leastRate, rates[0], rates[1])
		if len(d.children(s)) == 0 {
			name := chart.Fitted(style.label(d.names[s.lineage]), 240/vg.Length(min(d.columns, 10)))
			d.X.Ticks = append(d.X.Ticks, plot.Tick{Value: s.column, Label: name})
		}
	}
	d.X.Label = d.widthScale()
	return d
}

// horizon is where the drawing must end so as not to show a last merge that is no split. It is infinite if there is none.
func (d *drawing) horizon() float64 {
	merges := d.Splits()
	if len(merges) == 0 || slices.Contains(d.splits, merges[len(merges)-1]) {
		return math.Inf(1)
	}
	const nearlyMixed, margin = 0.9, 1.5
	latest := slices.Max(append([]float64{0}, d.splits...))
	for a := range d.Epochs[0].Populations() {
		for b := range a {
			latest = max(latest, d.SeparationTime(a, b, nearlyMixed))
		}
	}
	if latest == 0 {
		return merges[len(merges)-1]
	}
	return min(merges[len(merges)-1], margin*latest)
}

// shows reports whether an epoch starts below the top of the drawing.
func (d *drawing) shows(epoch int) bool { return d.units.Time(d.Epochs[epoch].Start) < d.Y.High }

// addSeparation draws a line across each of two sampled populations, and leaves the gap to the arrows.
func (d *drawing) addSeparation(populations [2]int, time float64) {
	const reach = 0.3
	at := d.units.Time(time)
	for _, population := range populations {
		s := d.continuing(d.stretches[0][population], at)
		d.Add(chart.Dashes, chart.Ink, "separation time", chart.Point{s.column - reach, at}, chart.Point{s.column + reach, at})
	}
}

func (d *drawing) halfWidth(rate float64) float64 {
	return max(0.22*math.Sqrt(d.leastRate/rate), 0.015)
}

// addTubes draws a lineage as one shape, since seams would show between several.
func (d *drawing) addTubes(unseen []int) {
	left, right := make([][]chart.Point, len(d.names)), make([][]chart.Point, len(d.names))
	for _, s := range d.all() {
		if !d.shows(s.epoch) {
			continue
		}
		times, rates := d.sample(s, d.Y, d.units)
		for i, time := range times {
			left[s.lineage] = append(left[s.lineage], chart.Point{s.column - d.halfWidth(rates[i]), time})
			right[s.lineage] = append(right[s.lineage], chart.Point{s.column + d.halfWidth(rates[i]), time})
		}
	}
	for lineage := range d.names {
		colour := chart.Colour(lineage)
		if slices.Contains(unseen, lineage) {
			colour = chart.Pale(colour)
		}
		d.Add(chart.Area, colour, "", chart.Outline(left[lineage], right[lineage])...)
	}
	if len(unseen) > 0 {
		d.Add(chart.Area, chart.Pale(chart.Ink), "pale: size not seen in the data")
	}
}

// unseenTips lists the lineages of sampled populations whose size the data never inform before they merge.
func (d *drawing) unseenTips(r *result.Result) (lineages []int) {
	for _, c := range r.CurvesOf(fit.SizeCurve) {
		s := d.stretches[0][c.Populations[0]]
		for s.parent != nil && s.parent.lineage == s.lineage {
			s = s.parent
		}
		if !slices.ContainsFunc(c.Steps, func(step fit.Step) bool { return step.Informed && step.Start < d.End(s.epoch) }) {
			lineages = append(lineages, s.lineage)
		}
	}
	return lineages
}

// widthScale says what the widest tube stands for.
func (d *drawing) widthScale() string {
	size := "Ne"
	if d.units.Mu == 0 {
		size = "theta"
	}
	return "width by the root of " + size + "; the widest is " + result.Rough(d.units.Size(1/d.leastRate))
}

// addAncestry joins a stretch to its ancestor, and draws the pulses that it receives.
func (d *drawing) addAncestry(s *stretch) {
	if s.parent == nil || !d.shows(s.parent.epoch) {
		return
	}
	e := &d.Epochs[s.parent.epoch]
	time := d.units.Time(e.Start)
	if s.parent.lineage != s.lineage {
		edge := s.column + math.Copysign(d.halfWidth(d.rates(s)[1]), s.column-s.parent.column)
		joint := []chart.Point{{edge, time}, {s.parent.column, time}}
		if slices.Contains(d.splits, e.Start) {
			d.Add(chart.Line, chart.Colour(s.parent.lineage), "", joint...)
		} else {
			d.Add(chart.Line, chart.Pale(chart.Ink), "not a split: already mixed", joint...)
		}
	}
	for to, source := range d.stretches[s.parent.epoch] {
		if share := e.Origin(s.population, to); share > 0 && source != s.parent {
			d.Marks = append(d.Marks, chart.Mark{
				Shape: chart.Arrow, Colour: chart.Ink, Points: d.between(source, s, time),
				Key: "pulse, forwards in time", Label: fmt.Sprintf("%.2g%%", 100*share),
			})
		}
	}
}

// continuing follows a stretch back to a time in a user's units.
func (d *drawing) continuing(s *stretch, time float64) *stretch {
	for s.parent != nil && d.units.Time(d.End(s.epoch)) < time {
		s = s.parent
	}
	return s
}

// between spans the gap from one tube to another.
func (d *drawing) between(from, to *stretch, time float64) []chart.Point {
	edge := func(s *stretch, towards float64) chart.Point {
		s = d.continuing(s, time)
		return chart.Point{s.column + math.Copysign(d.halfWidth(d.interpolate(s, d.units, time)), towards), time}
	}
	return []chart.Point{edge(from, to.column-from.column), edge(to, from.column-to.column)}
}
