package numeric

import (
	"math"
	"slices"
)

// LeastResamples is the fewest values that make a 95% interval. The whole
// range of n values holds on average (n-1)/(n+1) of their distribution, which
// first exceeds 95% at 40.
const LeastResamples = 40

// Quantile interpolates as suits bootstrap limits: on average, the k-th of n
// values has k/(n+1) of their distribution below it.
func Quantile(values []float64, share float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	place := min(max(share*float64(len(sorted)+1)-1, 0), float64(len(sorted)-1))
	below := sorted[int(place)]
	return below + (place-math.Floor(place))*(sorted[int(math.Ceil(place))]-below)
}
