package demography

import "fmt"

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
