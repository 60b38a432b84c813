package ctmc

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// tailReach is where the last interval starts, as a multiple of the start of the last epoch.
const tailReach = 5.0 / 3

// EpochGrid has an interval for each epoch, and two for the last. With more states it halves
// the longest intervals, in log time, and with fewer it joins neighbours. It does not move with the
// rates, so a search of many short epochs cannot gain by shifting it.
func EpochGrid(d demography.Demography, populations [2]int, states int) Grid {
	var starts []float64
	for _, e := range d.Epochs {
		starts = append(starts, e.Start)
	}
	starts = slices.Compact(starts)
	if len(starts) == 1 {
		return AutoGrid(d, populations, states)
	}
	starts = append(starts, tailReach*starts[len(starts)-1])
	for len(starts) < states {
		longest := 1
		for i := 2; i+1 < len(starts); i++ {
			const rounding = 1 + 1e-9 // so that of equal intervals the same is taken on every processor
			if starts[i+1]/starts[i]*rounding > starts[longest+1]/starts[longest] {
				longest = i
			}
		}
		starts = slices.Insert(starts, longest+1, math.Sqrt(starts[longest]*starts[longest+1]))
	}
	kept := make([]float64, states)
	for i := range kept {
		kept[i] = starts[(i*(len(starts)-1)+states-2)/(states-1)]
	}
	return Grid{Starts: kept}
}
