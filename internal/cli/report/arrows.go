package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
)

// flow is migration in one epoch, as genes move forwards in time.
type flow struct {
	source, into *stretch
	rate         float64
	// mutual means that the same rate holds the other way too.
	mutual bool
}

func (d *drawing) flowsIn(epoch int) (flows []flow) {
	e := &d.Epochs[epoch]
	for _, source := range d.stretches[epoch] {
		for _, into := range d.stretches[epoch] {
			rate := e.MigrationRate(into.population, source.population)
			mutual := rate == e.MigrationRate(source.population, into.population)
			if rate > 0 && (!mutual || source.population < into.population) {
				flows = append(flows, flow{source, into, rate, mutual})
			}
		}
	}
	return flows
}

// addMigration shades each period of migration, and draws as many of its arrows as there is room for.
func (d *drawing) addMigration() {
	// An arrow with its label needs this share of the height.
	const room = 0.1
	var strongest float64
	for epoch := 0; epoch < len(d.Epochs) && d.shows(epoch); epoch++ {
		for _, f := range d.flowsIn(epoch) {
			strongest = max(strongest, f.rate)
		}
	}
	var arrows []chart.Mark
	last := math.Inf(-1)
	for epoch := 0; epoch < len(d.Epochs) && d.shows(epoch); epoch = d.lastAlike(epoch) + 1 {
		start, end := d.units.Time(d.Epochs[epoch].Start), min(d.units.Time(d.End(d.lastAlike(epoch))), d.Y.High)
		bottom, top := d.Y.Share(start), d.Y.Share(end)
		flows := d.flowsIn(epoch)
		for _, f := range flows {
			a, b := f.source.column, f.into.column
			shade := chart.Faded(chart.Grey, 0.05+0.25*strength(f.rate, strongest))
			d.Add(chart.Area, shade, "", chart.Point{a, start}, chart.Point{b, start}, chart.Point{b, end}, chart.Point{a, end})
		}
		// However short a period is, it has its first arrows.
		opens := epoch == 0 || len(d.flowsIn(epoch-1)) == 0
		spacing := max((top-bottom)/float64(max(len(flows), 1)), room/2)
		first := max((bottom+top)/2-spacing*float64(len(flows)-1)/2, room/4)
		if len(flows) == 0 || !opens && (first-last < room || first > 1-room/2) {
			continue
		}
		for i, f := range flows {
			last = first + spacing*float64(i)
			arrows = append(arrows, d.arrow(f, d.Y.At(min(last, 1)), strongest))
		}
	}
	d.Marks = append(d.Marks, arrows...)
}

// lastAlike is the last of the epochs, from a given one on, that differ only in their sizes.
func (d *drawing) lastAlike(epoch int) int {
	for ; epoch+1 < len(d.Epochs); epoch++ {
		this, next := &d.Epochs[epoch], &d.Epochs[epoch+1]
		if next.Origins != nil || next.Populations() != this.Populations() || !slices.EqualFunc(this.Migration, next.Migration, slices.Equal) {
			break
		}
	}
	return epoch
}

func (d *drawing) arrow(f flow, time, strongest float64) chart.Mark {
	mark := chart.Mark{
		Shape: chart.Arrow, Colour: chart.Ink, Points: d.between(f.source, f.into, time),
		Width: vg.Length(0.4 + 2.6*strength(f.rate, strongest)),
		Key:   d.units.migrationLabel() + ", forwards in time", Label: chart.Brief(significant(d.units.Rate(f.rate), 2)),
	}
	if f.mutual {
		mark.Shape = chart.TwoWayArrow
	}
	return mark
}

// strength runs from 1 for the strongest rate down to 0 for a hundredth of it.
func strength(rate, strongest float64) float64 { return max(1+math.Log10(rate/strongest)/2, 0) }
