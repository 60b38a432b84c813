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
		epoch := &history.Epochs[i]
		for k, population := range lines {
			lines[k] = parent(epoch, population, history.Epochs[i-1].Populations())
		}
		for other, line := range lines {
			if other != pair[0] && (other == pair[1] || pair[0] == pair[1]) && line == lines[pair[0]] {
				return epoch.Start
			}
		}
	}
	return 0
}

// parent is the population that continues one of the more recent epoch, which
// had the given number. A pulse of admixture, however large, is not a split.
func parent(epoch *demography.Epoch, population, populations int) (main int) {
	if epoch.Populations() >= populations && epoch.Origin(population, population) > 0 {
		return population
	}
	for to := range epoch.Populations() {
		if epoch.Origin(population, to) > epoch.Origin(population, main) {
			main = to
		}
	}
	return main
}
