package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// allowedRegion is what is known of the points that fit about as well as the best. It may be bent, branched or in several parts.
type allowedRegion struct {
	// origins are points of it that were scored, and from which a profile may go on. The first is the peak.
	origins []origin
	// rivals are the other optima, as the search left them.
	rivals [][]float64
	// edges are the points at which a profile left it.
	edges [][]float64
	// traced marks the coordinates of which a profile was followed.
	traced  []bool
	applied applied
}

// origin is a point, and the log-likelihood from which drops around it count.
type origin struct {
	point []float64
	top   float64
}

// corrected returns intervals that know the region, and have no estimates yet.
func (r allowedRegion) corrected(pk peak, c correction) intervals {
	found, peak := intervals{summary: Intervals{Rivals: len(r.rivals)}, applied: r.applied}, r.origins[0]
	points := slices.Clone(r.rivals)
	for _, o := range r.origins[1:] {
		points = append(points, o.point)
		found.mixedAhead, found.cleanBehind = max(found.mixedAhead, o.top-peak.top), max(found.cleanBehind, peak.top-o.top)
	}
	for _, point := range append(points, r.edges...) {
		found.allowed = append(found.allowed, c.apply(pk.shape, point))
	}
	found.rivals = found.allowed[:len(r.rivals)]
	return found
}

// furthest is the origin that lies nearest to one end of a coordinate's range.
func (r allowedRegion) furthest(k int, end float64) (index int) {
	for i, f := range r.origins {
		if math.Abs(f.point[k]-end) < math.Abs(r.origins[index].point[k]-end) {
			index = i
		}
	}
	return index
}

// exploreWeak pushes each end of each coordinate outwards from the furthest point known, unless the peak
// is a parabola along it. One profile may find a branch that takes another further, so it goes round again.
func (p *problem) exploreWeak(ctx context.Context, pk peak, c correction, region allowedRegion) (allowedRegion, error) {
	const mostRounds = 3
	space := pk.mle.space
	// reached holds, for each end that was traced, how near to it the region was then known to come.
	type side struct {
		coordinate int
		end        float64
	}
	reached := map[side]float64{}
	for range mostRounds {
		for k, standardError := range pk.standardErrors(c.sampling) {
			farOff := func(o origin) bool { return math.Abs(o.point[k]-pk.shape.Point[k]) > 2*criticalRoot*standardError }
			if !pk.mle.needsProfile(space.free[k]) || !c.weak[k] && !slices.ContainsFunc(region.origins, farOff) {
				continue
			}
			inflation, byOwnError := p.profileInflation(space, c, k)
			if byOwnError {
				region.applied = region.applied.with(p.thresholds.flowGain)
			}
			for _, end := range []float64{0, 1} {
				from := region.furthest(k, end)
				unit := region.origins[from].point[k]
				if before, again := reached[side{k, end}]; again && math.Abs(unit-end) >= before {
					continue
				}
				plan := profilePlan{
					stage: StageIntervals, coordinate: k, inflation: inflation, standardError: standardError,
					stride: endsStride, reach: criticalRoot, endsOnly: true,
				}
				trace, err := p.traceProfile(ctx, pk, plan, region.origins[from], end)
				if err != nil {
					return region, err
				}
				reached[side{k, end}] = math.Abs(unit - end)
				for _, point := range trace.allowed() {
					reached[side{k, end}] = min(reached[side{k, end}], math.Abs(point[k]-end))
				}
				for _, point := range trace.inside {
					region.origins = append(region.origins, origin{point, region.origins[from].top})
				}
				region.edges, region.traced[k] = append(region.edges, trace.edges...), true
			}
		}
	}
	return region, nil
}

// profileInflation divides the drops along the profile of a weak coordinate. On large data the likelihood's own
// error outgrows chance, and can push gene flow to 0, where no correction brings it back. That error then sets the drop.
func (p *problem) profileInflation(s *space, c correction, k int) (inflation float64, byOwnError bool) {
	byChance, ofError := max(c.inflation[k], c.weakInflation), 2*p.ownError()/(criticalRoot*criticalRoot)
	if s.isFlow(s.free[k]) && ofError > byChance {
		return ofError, true
	}
	return byChance, false
}

// endsStride, in standard errors, takes a parabola just past the critical drop in one step.
const endsStride = 2.3

// knownRegion has the peak, its rivals, and a clean split if the data allow that.
func (p *problem) knownRegion(ctx context.Context, pk peak, c correction) (allowedRegion, error) {
	space, top := pk.mle.space, pk.mle.best.LogLikelihood
	region := allowedRegion{rivals: c.rivals(pk.mle), origins: []origin{{pk.shape.Point, top}}, traced: make([]bool, len(space.free))}
	whole, err := p.mixedPrecision(space, pk.mle.grid)
	if err != nil {
		return region, err
	}
	// The grid or the genome may have changed since a rival was scored. One that is ahead has its own top.
	for _, rival := range region.rivals {
		p.announce(pk.mle, StageIntervals, 0, 0)
		tolerance := profileTolerance * c.weakInflation
		best, err := whole.within(tolerance).ascend(ctx, untilSideIsClear(newton.New(rival, tolerance), c.levelFor(top, 1)))
		if err != nil && !errors.Is(err, search.ErrNoFeasiblePoint) {
			return region, err
		}
		if err == nil && best.Score.Value > c.levelFor(top, 1) {
			region.origins = append(region.origins, origin{best.Best, max(top, best.Score.Value)})
		}
	}

	clean, err := p.allowedCleanSplit(ctx, pk, c)
	if clean.point != nil {
		region.origins = append(region.origins, clean)
	}
	return region, err
}

// allowedCleanSplit has no point if the data rule that out. Rates that vary within a window
// pass for gene flow, so with classes it may be further behind, and then has its own top.
func (p *problem) allowedCleanSplit(ctx context.Context, pk peak, c correction) (origin, error) {
	space, top := pk.mle.space, pk.mle.best.LogLikelihood
	level := c.levelFor(top, 1)
	if space.genome.HasClasses() {
		return p.cleanSplit(ctx, pk.mle, min(level, top-p.spuriousLead()))
	}
	for k, i := range space.free {
		if space.isFlow(i) && !c.weak[k] {
			return origin{}, nil
		}
	}
	clean, err := p.cleanSplit(ctx, pk.mle, level)
	clean.top = top
	return clean, err
}

// weakCoordinates marks those along which the peak cannot be taken for a parabola, given the covariance of the estimate.
func (p *problem) weakCoordinates(pk peak, covariance mat.Matrix) []bool {
	weak := slices.Clone(pk.shape.Held)
	for k, standardError := range pk.standardErrors(covariance) {
		weak[k] = weak[k] || !(standardError < p.thresholds.weakError.Value*pk.shape.LogUnit[k])
	}
	return weak
}

// standardErrors are never below those for independent data. Where the likelihood is symmetric, the sandwich vanishes.
func (pk peak) standardErrors(covariance mat.Matrix) []float64 {
	all, independent := make([]float64, len(pk.shape.Point)), pk.shape.Covariance(nil)
	for k := range all {
		all[k] = math.Sqrt(max(covariance.At(k, k), independent.At(k, k)))
	}
	return all
}

// needsProfile is false where a penalty makes a parabola of what the data leave open. One that adapts ties only sizes, and not the events beside them.
func (m maximum) needsProfile(parameter int) bool {
	s := m.space
	isEvent := s.parameters[parameter].Kind == demography.Time || s.isFlow(parameter)
	// With classes a profile is slow, and too much to spend on a rate that is only an effective one.
	if kind := s.parameters[parameter].Kind; kind == demography.OfGenome || kind == demography.RecombRate && s.genome.HasClasses() {
		return false
	}
	return len(s.model.Penalty) == 0 || m.adaptation != nil && isEvent && !s.model.IsSmoothed(parameter)
}

// errorAcrossRidges gives the standard error that a quantity would have if no traced coordinate were weak.
func (p *problem) errorAcrossRidges(pk peak, c correction, traced []bool) func(quantity) float64 {
	precisions := make([]float64, len(traced))
	for k, unit := range pk.shape.LogUnit {
		if traced[k] {
			precisions[k] = math.Pow(p.thresholds.weakError.Value*unit, -2)
		}
	}
	return c.errorUnder(uncertainty.Tied(c.covariance(), precisions), uncertainty.Tied(pk.shape.Covariance(nil), precisions))
}
