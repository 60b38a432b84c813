package ctmc

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// PaperGrid is IMCoalHMM's grid. The states are shared equally among the
// epochs in which the pair can meet, with any remainder going to the oldest.
// A finite epoch is cut into equal lengths and the last into equally likely
// ones. Each interval emits at the mean of an exponential truncated to it.
func PaperGrid(d demography.Demography, populations [2]int, states int) Grid {
	first := 0
	for ; first < len(d.Epochs)-1 && populations[0] != populations[1]; first++ {
		if e := &d.Epochs[first]; e.Migration != nil || e.Origins != nil || e.Populations() == 1 {
			break
		}
	}
	var grid Grid
	var rates []float64
	for epoch := first; epoch < len(d.Epochs); epoch++ {
		count := (states - len(grid.Starts)) / (len(d.Epochs) - epoch)
		if epoch == first {
			count = max(count, 1)
		}
		start, end := d.Epochs[epoch].Start, d.End(epoch)
		rate := numeric.Sum(d.Epochs[epoch].CoalRates) / float64(d.Epochs[epoch].Populations())
		for i := range count {
			fraction := float64(i) / float64(count)
			offset := -math.Log1p(-fraction) / rate
			if !math.IsInf(end, 1) {
				offset = fraction * (end - start)
			}
			grid.Starts, rates = append(grid.Starts, start+offset), append(rates, rate)
		}
	}
	for i, start := range grid.Starts {
		length := math.Inf(1)
		if i+1 < len(grid.Starts) {
			length = grid.Starts[i+1] - start
		}
		grid.EmitAt = append(grid.EmitAt, start+truncatedMean(rates[i]*length)/rates[i])
	}
	return grid
}

// truncatedMean is the mean of a standard exponential that is below limit.
func truncatedMean(limit float64) float64 {
	switch {
	case limit < 1e-4: // the closed form cancels
		return limit/2 - limit*limit/12
	case math.IsInf(limit, 1):
		return 1
	}
	return 1 - limit/math.Expm1(limit)
}
