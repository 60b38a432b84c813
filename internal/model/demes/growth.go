package demes

import (
	"math"

	"github.com/coalswarm/coalswarm/internal/model/modelkit"
)

// sizeChange is an epoch whose size differs at its two ends. Events in other
// demes may cut it, so its conditions are asked for at any time within it.
type sizeChange struct {
	recentRate, oldRate modelkit.Number
	recentTime, oldTime modelkit.Number
}

// perTime spreads a change over the epoch.
func (c sizeChange) perTime(change float64, p []float64) float64 {
	length := c.oldTime(p) - c.recentTime(p)
	if length == 0 { // a freed time has reached its bound
		return 0
	}
	return change / length
}

func (c sizeChange) exponential(time modelkit.Number) modelkit.Conditions {
	growth := func(p []float64) float64 { return c.perTime(math.Log(c.oldRate(p)/c.recentRate(p)), p) }
	rate := func(p []float64) float64 { return c.recentRate(p) * math.Exp(growth(p)*(time(p)-c.recentTime(p))) }
	return modelkit.Conditions{CoalRate: rate, Growth: growth}
}

// linear measures sizes relative to the recent one.
func (c sizeChange) linear(time modelkit.Number) modelkit.Conditions {
	slope := func(p []float64) float64 { return c.perTime(1-c.recentRate(p)/c.oldRate(p), p) }
	size := func(p []float64) float64 { return 1 - slope(p)*(time(p)-c.recentTime(p)) }
	return modelkit.Conditions{
		CoalRate: func(p []float64) float64 { return c.recentRate(p) / size(p) },
		Growth:   func(p []float64) float64 { return slope(p) / size(p) },
		Linear:   true,
	}
}
