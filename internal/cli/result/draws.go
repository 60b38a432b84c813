package result

import (
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// PosteriorFile is the name of the table of draws from the posterior.
const PosteriorFile = "posterior.tsv"

// DrawsOf gives a parameter's value in each draw. The unit is one that the run's scale
// has for that parameter, or empty for the model's own.
func (r *Result) DrawsOf(name string, unit scaling.Unit) []float64 {
	column, scales := slices.Index(r.Order, name), r.drawnScales()
	values := make([]float64, len(r.Draws))
	for i, draw := range r.Draws {
		values[i] = draw[column]
		if unit != "" {
			values[i] = scales[i].Convert(r.Parameters[name].Kind, draw[column])[unit]
		}
	}
	return values
}

// drawnScales gives each draw its own units. The data say nothing of those, so their ranges are their posterior.
func (r *Result) drawnScales() []scaling.Scale {
	const stream = 0x756e697473 // none of the fit's own
	random := rand.New(rand.NewPCG(r.Seed, stream))
	scales := make([]scaling.Scale, len(r.Draws))
	for i := range scales {
		scales[i] = r.Settings.Scale().Draw(random)
	}
	return scales
}

// drawsTable has the model's values first, in the order of the estimates, since report reads them by place.
func (r *Result) drawsTable() *Table {
	var header []string
	var columns [][]float64
	add := func(name string, values []float64) {
		for slices.Contains(header, name) { // a model may call a parameter mu, or t_years
			name += "_"
		}
		header, columns = append(header, name), append(columns, values)
	}
	for _, name := range r.Order {
		add(name, r.DrawsOf(name, ""))
	}
	for _, name := range r.Order {
		for _, unit := range r.Parameters[name].Units() {
			add(name+"_"+string(unit), r.DrawsOf(name, unit))
		}
	}
	var mus, generationTimes []float64
	for _, scale := range r.drawnScales() {
		mus, generationTimes = append(mus, scale.Mu), append(generationTimes, scale.GenerationTime)
	}
	if !r.Settings.MuRange.Known() {
		add("mu", mus)
	}
	if !r.Settings.GenerationTimeRange.Known() {
		add("generation_time", generationTimes)
	}

	table, row := NewTable(header...), make([]float64, len(columns))
	for i := range r.Draws {
		for k, column := range columns {
			row[k] = column[i]
		}
		table.Row(nil, row...)
	}
	return table
}
