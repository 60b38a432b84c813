package decode

import "github.com/coalswarm/coalswarm/demography"

// splitTime is when the populations of a pair parted. For a pair from one
// population, it is when that last parted from another. It is 0 if they never did.
func splitTime(history demography.Demography, pair [2]int) float64 {
	lines := make([]int, history.Epochs[0].Populations())
	for i := range lines {
		lines[i] = i
	}
	for i := 1; i < len(history.Epochs); i++ {
		parents := history.Parents(i)
		for k, population := range lines {
			lines[k] = parents[population]
		}
		for other, line := range lines {
			if other != pair[0] && (other == pair[1] || pair[0] == pair[1]) && line == lines[pair[0]] {
				return history.Epochs[i].Start
			}
		}
	}
	return 0
}
