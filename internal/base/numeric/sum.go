// Package numeric holds arithmetic whose bits must not vary between runs.
package numeric

// Sum adds values in order. The last bit of gonum's floats.Sum depends on
// where the slice lies in memory.
func Sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
