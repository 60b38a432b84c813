package fit

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// CurveKind is something that changes through time.
type CurveKind string

// The kinds of curve.
const (
	// SizeCurve is the inverse of the rate at which a pair within a population
	// coalesces. That is 2 Ne mu, as PSMC and MSMC2 draw it.
	SizeCurve CurveKind = "size"
	// CoalRateCurve is the rate at which a pair coalesces, if it has not yet.
	CoalRateCurve CurveKind = "coal_rate"
	// CrossCoalescenceCurve is that rate between two populations, over its mean within them.
	CrossCoalescenceCurve CurveKind = "cross_coalescence"
	// SharedAncestryCurve is [demography.Demography.SharedAncestry].
	SharedAncestryCurve CurveKind = "shared_ancestry"
	// MigrationCurve is the rate at which a lineage moves from the first population
	// to the second, backwards in time. It ends where they merge.
	MigrationCurve CurveKind = "migration_rate"
)

// Curve is a quantity through time, with a pointwise 95% band.
type Curve struct {
	Kind        CurveKind `json:"curve"`
	Populations [2]int    `json:"populations"`
	// Steps follow each other from the present backwards.
	Steps []Step `json:"steps"`
}

// Step is a curve's value over a span of time.
type Step struct {
	Start    float64 `json:"start"`
	End      float64 `json:"end"`
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	// Informed is false where the value comes from the model or its smoothing, and not from the data.
	Informed bool `json:"informed"`
}

func stepsOf(curves []Curve, kind CurveKind, a, b int) []Step {
	return curves[slices.IndexFunc(curves, func(c Curve) bool { return c.Kind == kind && c.Populations == [2]int{a, b} })].Steps
}

// isShare reports whether the kind runs from 0 to about 1. The others are on a log scale.
func (k CurveKind) isShare() bool { return k == CrossCoalescenceCurve || k == SharedAncestryCurve }

// curveBreaks cuts time at each mark that the data can reach, and wherever a step would be too long.
func curveBreaks(marks []float64, times demography.MeanTimes) []float64 {
	const (
		longest = 1.6 // the greatest ratio of a step's ends
		first   = 0.01
		last    = 9
	)
	end := last * times.Between
	marks = append(slices.DeleteFunc(marks, func(mark float64) bool { return mark <= 0 || mark >= end }), end)
	slices.Sort(marks)
	breaks := []float64{0, marks[0]}
	if marks[0] > 2*first*times.Within {
		breaks[1] = first * times.Within
	}
	for _, mark := range marks {
		from := breaks[len(breaks)-1]
		for parts := math.Ceil(math.Log(mark/from) / math.Log(longest)); parts > 1; parts-- {
			from *= math.Pow(mark/from, 1/parts)
			breaks = append(breaks, from)
		}
		breaks = append(breaks, mark)
	}
	return slices.Compact(breaks)
}

// curvesOf gives every curve of the sampled populations, without bands. All
// histories of a model have the same list, in which each curve has every step.
func curvesOf(history demography.Demography, populations int, breaks []float64) (curves []Curve) {
	history = history.Stepped()
	add := func(kind CurveKind, pair [2]int, value func(step int) float64) {
		curve := Curve{Kind: kind, Populations: pair, Steps: make([]Step, len(breaks)-1)}
		for i := range curve.Steps {
			curve.Steps[i] = Step{Start: breaks[i], End: breaks[i+1], Estimate: value(i)}
		}
		curves = append(curves, curve)
	}
	middles := make([]float64, len(breaks)-1)
	for i := range middles {
		middles[i] = (breaks[i] + breaks[i+1]) / 2
	}
	within := make([][]float64, populations)
	for a := range within {
		within[a] = ctmc.CoalRates(history, [2]int{a, a}, breaks)
		add(SizeCurve, [2]int{a, a}, func(i int) float64 { return 1 / max(within[a][i], demography.MinRate) })
		add(CoalRateCurve, [2]int{a, a}, func(i int) float64 { return within[a][i] })
	}
	for a := range populations {
		for b := a + 1; b < populations; b++ {
			pair := [2]int{a, b}
			between, shared := ctmc.CoalRates(history, pair, breaks), history.SharedAncestries(a, b, middles)
			add(CoalRateCurve, pair, func(i int) float64 { return between[i] })
			add(CrossCoalescenceCurve, pair, func(i int) float64 {
				return 2 * between[i] / max(within[a][i]+within[b][i], demography.MinRate)
			})
			add(SharedAncestryCurve, pair, func(i int) float64 { return shared[i] })
			add(MigrationCurve, pair, func(i int) float64 { return history.MigrationAt(a, b, middles[i]) })
			add(MigrationCurve, [2]int{b, a}, func(i int) float64 { return history.MigrationAt(b, a, middles[i]) })
		}
	}
	return curves
}
