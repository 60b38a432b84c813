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
// migration and recombination, and drops those that only shape sizes. A size
// may jump at a split: an ancestor's is ancestor_ratio times the geometric mean of its descendants' histories.
//
// Values gives all the parameters some typical values, no two of them equal.
// A model that is smooth already is returned as it is.
func (m *Model) WithFreeSizes(values []float64) (*Model, error) {
	if m.IsSmooth() {
		return m, nil
	}
	f := freeSizes{base: m, values: values}
	_, f.lines, f.splits = m.Build(values).events().blends()
	for i, p := range m.Parameters {
		if p.Kind != CoalRate && m.shapesEvents(values, i) {
			f.kept = append(f.kept, i)
		}
	}
	const letters = 26 // each line's parameters are named by one
	if f.lines > letters {
		return nil, fmt.Errorf("model %s has %d populations in all, and the sizes of at most %d can be freed", m.Name, f.lines, letters)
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

// blend gives a population's log coalescence rate as a weighted sum.
type blend struct {
	lines, splits []weighted
	offset        float64
}

// weighted is a line's log rate, or the log ratio at a split, by its number.
type weighted struct {
	number int
	weight float64
}

func scaledBy(terms []weighted, factor float64) (scaled []weighted) {
	for _, term := range terms {
		scaled = append(scaled, weighted{term.number, term.weight * factor})
	}
	return scaled
}

// blends gives that of each population in each epoch. A line starts with each population that
// continues none, looking backwards. It also counts the lines and the splits.
func (d Demography) blends() (all [][]blend, lines, splits int) {
	all = make([][]blend, len(d.Epochs))
	shared := d.sharedAtMerges()
	for epoch := range d.Epochs {
		children := make([][]blend, d.Epochs[epoch].Populations())
		if epoch > 0 {
			for child, parent := range d.Parents(epoch) {
				children[parent] = append(children[parent], all[epoch-1][child])
			}
		}
		for _, own := range children {
			var b blend
			for _, child := range own {
				b.lines = append(b.lines, scaledBy(child.lines, 1/float64(len(own)))...)
				b.splits = append(b.splits, scaledBy(child.splits, 1/float64(len(own)))...)
				b.offset += child.offset / float64(len(own))
			}
			switch {
			case len(own) == 0:
				b.lines = []weighted{{lines, 1}}
				lines++
			case len(own) > 1:
				// Fully mixed populations go on as their sum. A free jump there would let
				// gene flow place a change of size without the penalty, and so be favoured.
				const sharpness = 16
				mixed := math.Pow(shared[epoch], sharpness)
				b.splits = append(b.splits, weighted{splits, 1 - mixed})
				b.offset -= mixed * math.Log(float64(len(own)))
				splits++
			}
			all[epoch] = append(all[epoch], b)
		}
	}
	return all, lines, splits
}

// freeSizes makes a model with free sizes. Its parameters are the kept ones, a ratio for each split, and the sizes of each line.
type freeSizes struct {
	base *Model
	// values stand in for the base's parameters that are not kept.
	values []float64
	kept   []int
	lines  int
	splits int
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
	ratios := numbered("ancestor_ratio", Ratio, f.splits)
	if f.splits == 1 {
		ratios[0].Name = "ancestor_ratio"
	}
	m.Parameters = append(m.Parameters, ratios...)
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

func (f freeSizes) firstSize(line int) int { return len(f.kept) + f.splits + line*freeSizeEpochs }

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
	blends, _, _ := events.blends()
	d := Demography{RecombRate: events.RecombRate}
	for i, e := range events.Epochs {
		for step := max(epochAt(starts, e.Start), 0); ; step++ {
			e.CoalRates = make([]float64, e.Populations())
			for population, b := range blends[i] {
				e.CoalRates[population] = f.coalRate(b, step, p)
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

// coalRate is that of a population in one of the steps. Values far from the typical
// may give the history more lines or splits, which get no parameters of their own.
func (f freeSizes) coalRate(b blend, step int, p []float64) float64 {
	logRate := b.offset
	for _, line := range b.lines {
		logRate += line.weight * math.Log(p[f.firstSize(min(line.number, f.lines-1))+step])
	}
	for _, split := range b.splits {
		if split.number < f.splits {
			logRate -= split.weight * math.Log(p[len(f.kept)+split.number])
		}
	}
	return math.Exp(logRate)
}
