package fit

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

const (
	// A size is informed from when the pairs have so many tracts that coalesced earlier.
	leastTracts = 10
	// A rate's band says little if it spans over this factor. Migration is never known so well, and is drawn over more decades.
	widestFactor          = 25
	widestMigrationFactor = 1000
)

// markInformed marks the steps in which the data's pairs can coalesce often enough, and whose bands say something.
func (p *problem) markInformed(curves []Curve, recombRate float64) {
	find := func(kind CurveKind, a, b int) []Step { return stepsOf(curves, kind, a, b) }
	// bases holds the called bases of the longest pair of each kind.
	bases := map[[2]int]float64{}
	pooled := !slices.ContainsFunc(curves, func(c Curve) bool { return c.Kind == SharedAncestryCurve })
	for _, track := range p.data.Tracks {
		kind := [2]int{slices.Min(track.Populations[:]), slices.Max(track.Populations[:])}
		if pooled {
			kind = [2]int{}
		}
		bases[kind] = max(bases[kind], float64(track.Counts().Called()*track.BinSize()))
	}
	for kind := range p.kinds {
		if _, tracked := bases[kind]; !tracked && !pooled { // the spectrum tells of it, where both populations are called
			bases[kind] = min(bases[[2]int{kind[0], kind[0]}], bases[[2]int{kind[1], kind[1]}])
		}
	}
	reached := func(a, b, step int) bool {
		return bases[[2]int{a, b}]*tractsPerBase(find(CoalRateCurve, a, b)[:step+1], recombRate) >= leastTracts
	}
	mixed := func(a, b, step int) bool { return find(SharedAncestryCurve, a, b)[step].Estimate >= demography.Mixed }
	// The size of an ancestor also shows in the pairs between its descendants.
	sizeReached := func(a, step int) bool {
		return reached(a, a, step) || slices.ContainsFunc(curves, func(c Curve) bool {
			first, second := c.Populations[0], c.Populations[1]
			return c.Kind == SharedAncestryCurve && (first == a || second == a) && mixed(first, second, step) && reached(first, second, step)
		})
	}
	for _, c := range curves {
		a, b := slices.Min(c.Populations[:]), slices.Max(c.Populations[:])
		for i := range c.Steps {
			step := &c.Steps[i]
			// Pairs between populations inform a time by not coalescing then, if they would have in one population.
			seen := sizeReached(a, i)
			if a != b {
				tracts := max(tractsPerBase(find(CoalRateCurve, a, a)[:i+1], recombRate), tractsPerBase(find(CoalRateCurve, b, b)[:i+1], recombRate))
				seen = bases[[2]int{a, b}]*tracts >= leastTracts
			}
			switch {
			case c.Kind.isShare():
				step.Informed = seen
			case c.Kind == MigrationCurve:
				step.Informed = seen && step.High <= widestMigrationFactor*step.Low && !mixed(a, b, i)
			default:
				step.Informed = seen && step.High <= widestFactor*step.Low
			}
		}
	}
}

// tractsPerBase counts the tracts that coalesce within some steps of a pair's rate. Recombination ends one of age t every 1/(2 t recombRate) bases.
func tractsPerBase(rates []Step, recombRate float64) (tracts float64) {
	left := 1.0
	for _, step := range rates {
		coalescing := left * -math.Expm1(-step.Estimate*(step.End-step.Start))
		tracts += coalescing * (step.Start + step.End) * recombRate
		left -= coalescing
	}
	return tracts
}
