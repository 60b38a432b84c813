package decode

import (
	"cmp"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// splitTime is when the populations of a pair parted, or 0 if they never did. Where
// their merge is no split, it is their separation time, and gradual is true.
func (j *Job) splitTime(pair [2]int) (time float64, gradual bool) {
	merge, other := firstMerge(j.History, pair)
	if merge == 0 || !j.Smooth && slices.Contains(j.History.SeenSplits(), merge) {
		return merge, false
	}
	both := [2]int{min(pair[0], other), max(pair[0], other)}
	if slices.ContainsFunc(j.Separations, func(s fit.Separation) bool { return s.Populations == both && !s.Seen }) {
		return 0, false
	}
	return j.History.SeparationTime(pair[0], other, 0.5), true
}

// splitsOfTriple has, for each topology, that of the two which coalesce first.
func (j *Job) splitsOfTriple() (splits [ctmc.Topologies]float64) {
	for topology := range ctmc.Topology(ctmc.Topologies) {
		first, second := topology.Sisters()
		own, _ := j.splitTime([2]int{first, second})
		splits[topology] = cmp.Or(j.SplitTime, own)
	}
	return splits
}

// firstMerge is when the first population of a pair merges with the second, going back. For a
// pair from one population, it is when that merges with any other. The time is 0 if it never does.
func firstMerge(history demography.Demography, pair [2]int) (time float64, with int) {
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
				return history.Epochs[i].Start, other
			}
		}
	}
	return 0, 0
}
