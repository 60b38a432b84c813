package demography

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// MeanTimes holds the mean coalescence times of the pairs in some data.
type MeanTimes struct {
	// Within is that of pairs within a population, and Between, which is no less, that of pairs between two.
	Within, Between float64
}

// RoughFit is what a first fit found.
type RoughFit struct {
	Params []float64
	// CoalRates gives, between each two of some times from 0 on, the rate at which a pair from a population coalesces.
	CoalRates func(population int, breaks []float64) []float64
}

func (r *RoughFit) values() []float64 {
	if r == nil {
		return nil
	}
	return r.Params
}

// informedSpan gives the first and the last time at which such data can show a change of size.
func (t MeanTimes) informedSpan() (first, last float64) {
	return 0.014 * t.Within, 6.6*t.Within + 3*(t.Between-t.Within)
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

// sizesOf lists the coalescence rates of the population with a number, as coal_rate_a_1 and so on.
func sizesOf(population, count int) []Parameter {
	return numbered(fmt.Sprintf("coal_rate_%c", 'a'+population), CoalRate, count)
}

// geometric gives count times from first to last, evenly spaced in their logarithms.
func geometric(first, last float64, count int) []float64 {
	times := make([]float64, count)
	for i := range times {
		times[i] = first * math.Pow(last/first, float64(i)/float64(max(count-1, 1)))
	}
	return times
}

// epochAt is the index of the last of some starts that is not after a time.
func epochAt(starts []float64, time float64) int {
	return sort.Search(len(starts), func(i int) bool { return starts[i] > time }) - 1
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
