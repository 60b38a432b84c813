package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/fit"
)

// drawing shows a tree as tubes, with the present at the bottom.
type drawing struct {
	chart
	*tree
	units units
	// leastRate is that of the largest population, which is the widest.
	leastRate float64
}

func historyFigure(t *tree, u units) figure {
	d := &drawing{tree: t, units: u, leastRate: math.Inf(1)}
	d.chart = chart{x: axis{low: -0.5, high: float64(t.columns) - 0.5}, y: t.timeAxis(u), height: tall + 2*keyRow}
	for _, s := range t.all() {
		rates := t.rates(s)
		if d.leastRate = min(d.leastRate, rates[0], rates[1]); len(t.children(s)) == 0 {
			d.x.ticks = append(d.x.ticks, plot.Tick{Value: s.column, Label: fitted(t.names[s.lineage], 240/vg.Length(min(t.columns, 10)))})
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
	if slices.ContainsFunc(d.marks, func(m mark) bool { return m.shape == arrow }) {
		caption += " Arrows follow genes forwards in time. Any estimate above 0 has one, so they are no test of gene flow."
	}
	return newFigure("demography", "The fitted history", caption, &d.chart)
}

func (d *drawing) halfWidth(rate float64) float64 {
	return max(0.22*math.Sqrt(d.leastRate/rate), 0.015)
}

// addTubes draws a lineage as one shape, since seams would show between several.
func (d *drawing) addTubes() {
	left, right := make([][]point, len(d.names)), make([][]point, len(d.names))
	for _, s := range d.all() {
		times, rates := d.sample(s, d.y, d.units, d.rates(s))
		for i, time := range times {
			left[s.lineage] = append(left[s.lineage], point{s.column - d.halfWidth(rates[i]), time})
			right[s.lineage] = append(right[s.lineage], point{s.column + d.halfWidth(rates[i]), time})
		}
	}
	for lineage := range d.names {
		d.add(area, colour(lineage), "", outline(left[lineage], right[lineage])...)
	}
}

// outline goes along one edge and back along the other.
func outline(there, back []point) []point {
	points := slices.Concat(there, back)
	slices.Reverse(points[len(there):])
	return points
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
		d.add(line, colour(s.parent.lineage), "", point{edge, time}, point{s.parent.column, time})
	}
	for to, source := range d.stretches[s.parent.epoch] {
		if share := e.Origin(s.population, to); share > 0 && source != s.parent {
			d.marks = append(d.marks, mark{arrow, ink, d.between(source, s, time), "pulse", fmt.Sprintf("%.2g%%", 100*share)})
		}
	}
}

func (d *drawing) addMigration(epoch int) {
	// An arrow needs this share of the height, unless it is the first of a period.
	const room = 0.04
	e := &d.Epochs[epoch]
	start, end := d.units.time(e.Start), d.units.time(d.End(epoch))
	bottom, top := d.y.share(start), d.y.share(end)
	flows := func(source, into *stretch) bool { return e.MigrationRate(into.population, source.population) > 0 }
	var pairs [][2]*stretch
	for i, a := range d.stretches[epoch] {
		for _, b := range d.stretches[epoch][:i] {
			if flows(a, b) || flows(b, a) {
				pairs = append(pairs, [2]*stretch{a, b})
				d.add(area, pale(grey), "", point{a.column, start}, point{b.column, start}, point{b.column, end}, point{a.column, end})
			}
		}
	}
	if top-bottom < room*float64(len(pairs)) && epoch > 0 && d.Epochs[epoch-1].Migration != nil {
		return
	}
	for i, pair := range pairs {
		time := d.y.at(bottom + (top-bottom)*(float64(i)+0.5)/float64(len(pairs)))
		for side, source := range pair {
			if into := pair[1-side]; flows(source, into) {
				d.add(arrow, grey, "migration", d.between(source, into, time)...)
			}
		}
	}
}

// between spans the gap from one tube to another.
func (d *drawing) between(from, to *stretch, time float64) []point {
	edge := func(s *stretch, towards float64) point {
		return point{s.column + math.Copysign(d.halfWidth(d.interpolate(s, d.units, d.rates(s), time)), towards), time}
	}
	return []point{edge(from, to.column-from.column), edge(to, from.column-to.column)}
}

// sizesFigure has a curve for each lineage, and bands unless they are nil.
func sizesFigure(t *tree, bands [][]fit.Band, u units) figure {
	c := &chart{x: t.timeAxis(u), height: tall}
	follow := func(ends func(*stretch) [2]float64) [][]point {
		curves := make([][]point, len(t.names))
		for _, s := range t.all() {
			times, rates := t.sample(s, c.x, u, ends(s))
			for i, time := range times {
				curves[s.lineage] = append(curves[s.lineage], point{time, u.size(rates[i])})
			}
		}
		return curves
	}
	for lineage, curve := range follow(t.rates) {
		// Dashes let a curve show through an equal one.
		c.add([]shape{line, dashes}[lineage%2], colour(lineage), fitted(t.names[lineage], 280), curve...)
	}
	_, sizes := c.coordinates()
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
			c.marks = slices.Insert(c.marks, 0, mark{shape: area, colour: pale(colour(lineage)), points: outline(lows[lineage], highs[lineage])})
		}
	}
	// Neither a band without limit nor a tiny change may set the scale.
	const most, least = 10, 1.5
	_, all := c.coordinates()
	low, high := slices.Min(sizes), slices.Max(sizes)
	c.y = around(u.sizeLabel(), true, min(max(slices.Min(all), low/most), low/least), max(min(slices.Max(all), high*most), high*least))
	return newFigure("sizes", "Population sizes", caption, c)
}
