package demography

import (
	"fmt"
	"math"
	"reflect"
	"slices"
)

// freeSizeEpochs is the number of sizes that [Model.WithFreeSizes] gives each population.
const freeSizeEpochs = 16

// WithFreeSizes returns the model with a smooth size history for each population,
// in epochs that follow the data. It keeps the parameters of splits, pulses,
// migration and recombination, and drops those that only shape sizes. An
// ancestor's size is the geometric mean of the histories of its descendants.
//
// Values gives all the parameters some typical values, no two of them equal.
// A model that is smooth already is returned as it is.
func (m *Model) WithFreeSizes(values []float64) (*Model, error) {
	if m.IsSmooth() {
		return m, nil
	}
	f := freeSizes{base: m, values: values}
	_, f.lines = m.Build(values).events().lines()
	for i, p := range m.Parameters {
		if p.Kind != CoalRate && m.shapesEvents(values, i) {
			f.kept = append(f.kept, i)
		}
	}
	if f.lines > 26 {
		return nil, fmt.Errorf("model %s has %d populations in all, and the sizes of at most 26 can be freed", m.Name, f.lines)
	}
	free := f.model(MeanTimes{humanMeanTime, humanMeanTime})
	free.Populations, free.Notes = m.Populations, m.Notes
	return free, nil
}

// shapesEvents reports whether a parameter changes anything but sizes.
func (m *Model) shapesEvents(values []float64, parameter int) bool {
	other := slices.Clone(values)
	other[parameter] = values[parameter]*(1-1e-6) + 1e-12
	return !reflect.DeepEqual(m.Build(values).events(), m.Build(other).events())
}

// events is the history without sizes, and so without the epochs that change nothing else.
func (d Demography) events() Demography {
	events := Demography{RecombRate: d.RecombRate}
	for i, e := range d.Epochs {
		continues := i > 0 && e.Origins == nil && e.Populations() == d.Epochs[i-1].Populations() &&
			reflect.DeepEqual(e.Migration, d.Epochs[i-1].Migration)
		if !continues {
			events.Epochs = append(events.Epochs,
				Epoch{Start: e.Start, CoalRates: make([]float64, e.Populations()), Migration: e.Migration, Origins: e.Origins})
		}
	}
	return events
}

// lines numbers each population where it first appears, looking backwards. It lists,
// for each population of each epoch, the numbers of those that lead to it.
func (d Demography) lines() (leading [][][]int, count int) {
	leading = make([][][]int, len(d.Epochs))
	for epoch := range d.Epochs {
		leading[epoch] = make([][]int, d.Epochs[epoch].Populations())
		if epoch > 0 {
			for child, parent := range d.Parents(epoch) {
				leading[epoch][parent] = append(leading[epoch][parent], leading[epoch-1][child]...)
			}
		}
		for p := range leading[epoch] {
			if leading[epoch][p] == nil {
				leading[epoch][p] = []int{count}
				count++
			}
		}
	}
	return leading, count
}

// freeSizes makes a model with free sizes. Its parameters are the kept ones, and then the sizes of each line.
type freeSizes struct {
	base *Model
	// values stand in for the base's parameters that are not kept.
	values []float64
	kept   []int
	lines  int
}

func (f freeSizes) model(times MeanTimes) *Model {
	first, last := times.informedSpan()
	starts := append([]float64{0}, geometric(first, last, freeSizeEpochs-1)...)
	m := &Model{
		Name:    f.base.Name + " with free sizes",
		Build:   func(p []float64) Demography { return f.build(starts, p) },
		Scaled:  func(meanTime float64) *Model { return f.model(MeanTimes{meanTime, meanTime}) },
		Adapted: func(times MeanTimes, rough *RoughFit) (*Model, []float64) { return f.model(times), rough.values() },
	}
	for _, i := range f.kept {
		m.Parameters = append(m.Parameters, f.base.Parameters[i])
	}
	for line := range f.lines {
		m.Parameters = append(m.Parameters, sizesOf(line, freeSizeEpochs)...)
		m.tie(consecutive(f.firstSize(line), freeSizeEpochs), sizeStepWeight)
		for other := range line {
			m.tie(alongside(f.firstSize(other), f.firstSize(line), freeSizeEpochs), sizeGapWeight/float64(f.lines-1))
		}
	}
	for _, d := range f.base.Derived {
		if f.follows(d) {
			m.Derived = append(m.Derived, Derived{d.Parameter, func(p []float64) float64 { return d.Value(f.baseValues(p)) }})
		}
	}
	return m
}

func (f freeSizes) firstSize(line int) int { return len(f.kept) + line*freeSizeEpochs }

// follows reports whether a derived quantity depends on the kept parameters alone.
func (f freeSizes) follows(d Derived) bool {
	other := slices.Clone(f.values)
	for i := range other {
		if !slices.Contains(f.kept, i) {
			other[i] *= 1 + float64(i+1)*1e-6
		}
	}
	return d.Value(other) == d.Value(f.values)
}

func (f freeSizes) baseValues(p []float64) []float64 {
	values := slices.Clone(f.values)
	for k, i := range f.kept {
		values[i] = p[k]
	}
	return values
}

// build cuts the base's epochs wherever a size may change.
func (f freeSizes) build(starts, p []float64) Demography {
	events := f.base.Build(f.baseValues(p)).events()
	leading, _ := events.lines()
	d := Demography{RecombRate: events.RecombRate}
	for i, e := range events.Epochs {
		for step := max(epochAt(starts, e.Start), 0); ; step++ {
			e.CoalRates = make([]float64, e.Populations())
			for population, lines := range leading[i] {
				logs := 0.0
				for _, line := range lines {
					logs += math.Log(p[f.firstSize(min(line, f.lines-1))+step])
				}
				e.CoalRates[population] = math.Exp(logs / float64(len(lines)))
			}
			d.Epochs = append(d.Epochs, e)
			if step+1 == len(starts) || starts[step+1] > events.End(i) {
				break
			}
			e.Start, e.Origins = starts[step+1], nil
		}
	}
	return d
}
