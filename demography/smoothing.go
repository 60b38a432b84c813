package demography

import (
	"fmt"
	"slices"
)

// Smoothed returns the model with a Penalty: the weight times the sum of the
// squared differences between the logs of its Neighbours.
// It replaces any earlier penalty, and a weight of 0 leaves none.
func (m *Model) Smoothed(weight float64) (*Model, error) {
	if err := within("the smoothing", weight, 0, MaxRate); err != nil {
		return nil, err
	}
	if len(m.Unused) > 0 {
		return nil, fmt.Errorf("model %s sets its own smoothing, along with its epochs", m.Name)
	}
	if len(m.Neighbours) == 0 && weight > 0 {
		return nil, fmt.Errorf("model %s has nothing to smooth: no population has one size parameter after another", m.Name)
	}
	smoothed := *m
	smoothed.Penalty = roughness(m.Neighbours, weight)
	return &smoothed, nil
}

// consecutive pairs each of count parameters, from first on, with the next.
func consecutive(first, count int) (neighbours [][2]int) {
	for i := first + 1; i < first+count; i++ {
		neighbours = append(neighbours, [2]int{i - 1, i})
	}
	return neighbours
}

func roughness(neighbours [][2]int, weight float64) (penalty Penalty) {
	if weight == 0 {
		return nil
	}
	for _, pair := range neighbours {
		penalty = append(penalty, Difference{Parameters: pair, Weight: weight})
	}
	return penalty
}

// The weights of absolute differences are the inverses of typical ones, in logarithms.
const (
	sizeStepWeight      = 1 / 0.2
	migrationStepWeight = 1 / 2.0
	sizeGapWeight       = 1 / 0.4
)

// tie penalises the absolute differences of some pairs of parameters.
func (m *Model) tie(pairs [][2]int, weight float64) {
	m.Neighbours = append(m.Neighbours, pairs...)
	for _, pair := range pairs {
		m.Penalty = append(m.Penalty, Difference{Parameters: pair, Weight: weight, Absolute: true})
	}
}

// alongside pairs count parameters from one index on with those from another.
func alongside(first, second, count int) (pairs [][2]int) {
	for i := range count {
		pairs = append(pairs, [2]int{first + i, second + i})
	}
	return pairs
}

// IsSmoothed reports whether the penalty ties a parameter to another, so that it is one step of a curve.
func (m *Model) IsSmoothed(parameter int) bool {
	ties := func(d Difference) bool { return slices.Contains(d.Parameters[:], parameter) }
	return slices.ContainsFunc(m.Penalty, ties) || slices.Contains(m.Unused, parameter)
}

// IsSmooth reports whether the history consists of smooth curves alone, with no named event.
func (m *Model) IsSmooth() bool {
	for i, p := range m.Parameters {
		if p.Kind != RecombRate && p.Kind != OfGenome && !m.IsSmoothed(i) {
			return false
		}
	}
	return len(m.Penalty) > 0
}
