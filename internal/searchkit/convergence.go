package searchkit

import "github.com/coalswarm/coalswarm/search"

// Spread is the widest range that one or more points span in any coordinate.
func Spread(points [][]float64) float64 {
	var widest float64
	for i, first := range points[0] {
		low, high := first, first
		for _, point := range points {
			low, high = min(low, point[i]), max(high, point[i])
		}
		widest = max(widest, high-low)
	}
	return widest
}

// Gains reports whether a score beats an earlier one by more than a tolerance.
func Gains(score, earlier search.Score, tolerance float64) bool {
	earlier.Value += tolerance
	return score.Better(earlier)
}

// Stall applies the stall rule of its Limits to a score that should be rising.
type Stall struct {
	Limits search.Limits

	lastGain search.Score
	idle     int
}

// Observe records the score after one more round.
func (s *Stall) Observe(score search.Score) {
	if Gains(score, s.lastGain, s.Limits.StallTolerance) {
		s.lastGain, s.idle = score, 0
	} else {
		s.idle++
	}
}

// Stalled reports whether too many rounds have passed without a gain.
func (s *Stall) Stalled() bool {
	return s.Limits.StallIterations > 0 && s.idle >= s.Limits.StallIterations
}
