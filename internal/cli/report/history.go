package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
)

// drawing shows a tree as tubes, with the present at the bottom.
type drawing struct {
	chart.Panel
	*tree
	units units
	// leastRate is that of the largest population, which is the widest.
	leastRate float64
}

func historyFigure(t *tree, u units) figure {
	d := &drawing{tree: t, units: u, leastRate: math.Inf(1)}
	d.Panel = chart.Panel{X: chart.Axis{Low: -0.5, High: float64(t.columns) - 0.5}, Y: t.timeAxis(u), Height: tall + 2*chart.KeyRow}
	for _, s := range t.all() {
		rates := t.rates(s)
		d.leastRate = min(d.leastRate, rates[0], rates[1])
		if len(t.children(s)) == 0 {
			name := chart.Fitted(t.names[s.lineage], 240/vg.Length(min(t.columns, 10)))
			d.X.Ticks = append(d.X.Ticks, plot.Tick{Value: s.column, Label: name})
		}
	}
	for epoch := range t.Epochs {
		d.addMigration(epoch)
	}
	d.addTubes()
	for _, s := range t.all() {
		d.addAncestry(s)
	}
	caption := "Width grows with the square root of a population's size. Times are the estimates, without their intervals."
	if slices.ContainsFunc(d.Marks, func(m chart.Mark) bool { return m.Shape == chart.Arrow }) {
		caption += " Arrows follow genes forwards in time. Any estimate above 0 has one, so they are no test of gene flow."
	}
	return newFigure("demography", "The fitted history", caption, &d.Panel)
}

func (d *drawing) halfWidth(rate float64) float64 {
	return max(0.22*math.Sqrt(d.leastRate/rate), 0.015)
}

// addTubes draws a lineage as one shape, since seams would show between several.
func (d *drawing) addTubes() {
	left, right := make([][]chart.Point, len(d.names)), make([][]chart.Point, len(d.names))
	for _, s := range d.all() {
		times, rates := d.sample(s, d.Y, d.units, d.rates(s))
		for i, time := range times {
			left[s.lineage] = append(left[s.lineage], chart.Point{s.column - d.halfWidth(rates[i]), time})
			right[s.lineage] = append(right[s.lineage], chart.Point{s.column + d.halfWidth(rates[i]), time})
		}
	}
	for lineage := range d.names {
		d.Add(chart.Area, chart.Colour(lineage), "", chart.Outline(left[lineage], right[lineage])...)
	}
}

// addAncestry joins a stretch to its ancestor, and draws the pulses that it receives.
func (d *drawing) addAncestry(s *stretch) {
	if s.parent == nil {
		return
	}
	e := &d.Epochs[s.parent.epoch]
	time := d.units.time(e.Start)
	if s.parent.lineage != s.lineage {
		edge := s.column + math.Copysign(d.halfWidth(d.rates(s)[1]), s.column-s.parent.column)
		d.Add(chart.Line, chart.Colour(s.parent.lineage), "", chart.Point{edge, time}, chart.Point{s.parent.column, time})
	}
	for to, source := range d.stretches[s.parent.epoch] {
		if share := e.Origin(s.population, to); share > 0 && source != s.parent {
			d.Marks = append(d.Marks, chart.Mark{
				Shape: chart.Arrow, Colour: chart.Ink, Points: d.between(source, s, time),
				Key: "pulse", Label: fmt.Sprintf("%.2g%%", 100*share),
			})
		}
	}
}

func (d *drawing) addMigration(epoch int) {
	// An arrow needs this share of the height, unless it is the first of a period.
	const room = 0.04
	e := &d.Epochs[epoch]
	start, end := d.units.time(e.Start), d.units.time(d.End(epoch))
	bottom, top := d.Y.Share(start), d.Y.Share(end)
	flows := func(source, into *stretch) bool { return e.MigrationRate(into.population, source.population) > 0 }
	var pairs [][2]*stretch
	for i, a := range d.stretches[epoch] {
		for _, b := range d.stretches[epoch][:i] {
			if flows(a, b) || flows(b, a) {
				pairs = append(pairs, [2]*stretch{a, b})
				corners := []chart.Point{{a.column, start}, {b.column, start}, {b.column, end}, {a.column, end}}
				d.Add(chart.Area, chart.Pale(chart.Grey), "", corners...)
			}
		}
	}
	if top-bottom < room*float64(len(pairs)) && epoch > 0 && d.Epochs[epoch-1].Migration != nil {
		return
	}
	for i, pair := range pairs {
		time := d.Y.At(bottom + (top-bottom)*(float64(i)+0.5)/float64(len(pairs)))
		for side, source := range pair {
			if into := pair[1-side]; flows(source, into) {
				d.Add(chart.Arrow, chart.Grey, "migration", d.between(source, into, time)...)
			}
		}
	}
}

// between spans the gap from one tube to another.
func (d *drawing) between(from, to *stretch, time float64) []chart.Point {
	edge := func(s *stretch, towards float64) chart.Point {
		return chart.Point{s.column + math.Copysign(d.halfWidth(d.interpolate(s, d.units, d.rates(s), time)), towards), time}
	}
	return []chart.Point{edge(from, to.column-from.column), edge(to, from.column-to.column)}
}

// sizesFigure has a curve for each lineage, and bands unless they are nil.
func sizesFigure(t *tree, bands [][]fit.Band, u units) figure {
	c := &chart.Panel{X: t.timeAxis(u), Height: tall}
	follow := func(ends func(*stretch) [2]float64) [][]chart.Point {
		curves := make([][]chart.Point, len(t.names))
		for _, s := range t.all() {
			times, rates := t.sample(s, c.X, u, ends(s))
			for i, time := range times {
				curves[s.lineage] = append(curves[s.lineage], chart.Point{time, u.size(rates[i])})
			}
		}
		return curves
	}
	for lineage, curve := range follow(t.rates) {
		// Dashes let a curve show through an equal one.
		shape := []chart.Shape{chart.Line, chart.Dashes}[lineage%2]
		c.Add(shape, chart.Colour(lineage), chart.Fitted(t.names[lineage], 280), curve...)
	}
	_, sizes := c.Coordinates()
	caption := "The fit stopped before it had intervals."
	if bands != nil {
		caption = "Bands are 95% intervals for each size, taking the times as known. A band that meets the edge goes on beyond it."
		lows := follow(func(s *stretch) [2]float64 {
			return [2]float64{bands[s.epoch][s.population].Recent.Low, bands[s.epoch][s.population].Ancient.Low}
		})
		highs := follow(func(s *stretch) [2]float64 {
			return [2]float64{bands[s.epoch][s.population].Recent.High, bands[s.epoch][s.population].Ancient.High}
		})
		for lineage := range t.names {
			band := chart.Outline(lows[lineage], highs[lineage])
			c.Marks = slices.Insert(c.Marks, 0, chart.Mark{Shape: chart.Area, Colour: chart.Pale(chart.Colour(lineage)), Points: band})
		}
	}
	// Neither a band without limit nor a tiny change may set the scale.
	const most, least = 10, 1.5
	_, all := c.Coordinates()
	low, high := slices.Min(sizes), slices.Max(sizes)
	bottom := min(max(slices.Min(all), low/most), low/least)
	top := max(min(slices.Max(all), high*most), high*least)
	c.Y = chart.Around(u.sizeLabel(), true, bottom, top)
	return newFigure("sizes", "Population sizes", caption, c)
}
