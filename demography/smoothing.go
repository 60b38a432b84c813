package demography

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Smoothed returns the model with a Penalty: the weight times the sum of the
// squared differences between the logs of neighbouring coalescence rates.
// Neighbours have consecutive numbers, like coal_rate_3 and coal_rate_4.
// It replaces any earlier penalty, and a weight of 0 leaves none.
func (m *Model) Smoothed(weight float64) (*Model, error) {
	if err := within("the smoothing", weight, 0, MaxRate); err != nil {
		return nil, err
	}
	neighbours := m.neighbours()
	if neighbours == nil && weight > 0 {
		return nil, fmt.Errorf("model %s has no numbered rates, such as coal_rate_1 and coal_rate_2, to smooth", m.Name)
	}
	smoothed := *m
	smoothed.Penalty = roughness(neighbours, weight)
	return &smoothed, nil
}

func (m *Model) neighbours() (neighbours [][2]int) {
	for i, p := range m.Parameters {
		stem := strings.TrimRight(p.Name, "0123456789")
		number, err := strconv.Atoi(p.Name[len(stem):])
		if err != nil || p.Kind != CoalRate {
			continue
		}
		if j, err := m.Index(stem + strconv.Itoa(number+1)); err == nil && m.Parameters[j].Kind == CoalRate {
			neighbours = append(neighbours, [2]int{i, j})
		}
	}
	return neighbours
}

func roughness(neighbours [][2]int, weight float64) func(params []float64) float64 {
	if weight == 0 || neighbours == nil {
		return nil
	}
	return func(params []float64) (penalty float64) {
		for _, pair := range neighbours {
			step := math.Log(params[pair[0]] / params[pair[1]])
			penalty += weight * step * step
		}
		return penalty
	}
}
