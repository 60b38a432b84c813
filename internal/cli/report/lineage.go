package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
)

// stretch is one population in one epoch.
type stretch struct {
	epoch, population int
	// parent is the stretch of the next epoch that continues it.
	parent *stretch
	// column places it so that no branches cross.
	column float64
	// lineage numbers the branch of the tree that it belongs to.
	lineage int
}

// tree is a demography seen as populations that persist and merge.
type tree struct {
	demography.Demography
	stretches [][]*stretch // by epoch and population
	names     []string     // by lineage
	columns   int
}

func newTree(history demography.Demography, sampled []string) *tree {
	t := &tree{Demography: history, stretches: make([][]*stretch, len(history.Epochs))}
	var tips [][]string // by lineage, what descends from it
	for epoch := range history.Epochs {
		for population := range history.Epochs[epoch].Populations() {
			s := &stretch{epoch: epoch, population: population}
			t.stretches[epoch] = append(t.stretches[epoch], s)
			var descendants []string
			children := t.children(s)
			for _, child := range children {
				child.parent, s.lineage = s, child.lineage
				descendants = append(descendants, tips[child.lineage]...)
			}
			if len(children) == 1 {
				continue
			}
			name := "ancestor of " + strings.Join(descendants, ", ")
			if len(children) == 0 {
				name = t.tipName(s, sampled)
				descendants = []string{strings.TrimPrefix(name, "population ")}
			}
			s.lineage = len(t.names)
			t.names = append(t.names, name)
			tips = append(tips, descendants)
		}
	}
	for _, root := range t.stretches[len(t.stretches)-1] {
		t.place(root)
	}
	return t
}

func (t *tree) tipName(s *stretch, sampled []string) string {
	switch {
	case s.epoch == 0 && s.population < len(sampled):
		return sampled[s.population]
	case s.epoch == 0 && len(sampled) == 0:
		return "population " + strconv.Itoa(s.population+1)
	case slices.Contains(t.names, "unsampled"):
		return "unsampled " + strconv.Itoa(len(t.names)+1)
	}
	return "unsampled"
}

func (t *tree) children(s *stretch) (children []*stretch) {
	if s.epoch == 0 {
		return nil
	}
	for from, parent := range t.Parents(s.epoch) {
		if parent == s.population {
			children = append(children, t.stretches[s.epoch-1][from])
		}
	}
	return children
}

// place gives each tip the next column, and each ancestor the middle of its children's.
func (t *tree) place(s *stretch) {
	children := t.children(s)
	if len(children) == 0 {
		s.column, t.columns = float64(t.columns), t.columns+1
	}
	for _, child := range children {
		t.place(child)
		s.column += child.column / float64(len(children))
	}
}

// timeAxis runs from the present to somewhat past the last event, or to a horizon if that is finite.
func (t *tree) timeAxis(u units, horizon float64) chart.Axis {
	var starts []float64
	for _, e := range t.Epochs {
		if e.Start > 0 && e.Start < horizon {
			starts = append(starts, u.Time(e.Start))
		}
	}
	a := u.timeAxis()
	switch last := len(starts) - 1; {
	case last < 0:
		a.High = u.Time(2 / slices.Min(t.Epochs[0].CoalRates))
	case last >= 3 && starts[last/2] < starts[last]/5: // most epochs would be slivers
		a.Log = true
		a.Low = max(starts[0]/2, starts[last]/1e5)
		a.High = 2 * starts[last]
	default:
		a.High = 1.3 * starts[last]
	}
	if horizon > 0 && !math.IsInf(horizon, 1) {
		a.High = u.Time(horizon)
	}
	return a
}

// sample follows a stretch along a time axis.
func (t *tree) sample(s *stretch, time chart.Axis, u units) (times, rates []float64) {
	steps := 1
	if ends := t.rates(s); ends[0] != ends[1] {
		steps = 12
	}
	from, to := time.Share(u.Time(t.Epochs[s.epoch].Start)), time.Share(u.Time(t.End(s.epoch)))
	for i := range steps + 1 {
		at := time.At(from + (to-from)*float64(i)/float64(steps))
		times, rates = append(times, at), append(rates, t.interpolate(s, u, at))
	}
	return times, rates
}

// interpolate gives a stretch's rate at a time in a user's units.
func (t *tree) interpolate(s *stretch, u units, time float64) float64 {
	ends := t.rates(s)
	span := chart.Axis{Low: u.Time(t.Epochs[s.epoch].Start), High: u.Time(t.End(s.epoch))}
	if ends[0] == ends[1] || span.Low == span.High {
		return ends[0]
	}
	if t.Epochs[s.epoch].Linear[s.population] {
		return 1 / chart.Axis{Low: 1 / ends[0], High: 1 / ends[1]}.At(span.Share(time))
	}
	return chart.Axis{Log: true, Low: ends[0], High: ends[1]}.At(span.Share(time))
}

func (t *tree) rates(s *stretch) [2]float64 {
	return t.CoalRatesAtEnds(s.epoch, s.population)
}

func (t *tree) all() []*stretch { return slices.Concat(t.stretches...) }
