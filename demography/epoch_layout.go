package demography

import (
	"fmt"
	"math"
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
