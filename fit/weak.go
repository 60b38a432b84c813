package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// allowedRegion is what is known of the points that fit about as well as the best. It may be bent, branched or in several parts.
type allowedRegion struct {
	// origins are points of it that were scored, and from which a profile may go on. The first is the peak.
	origins []origin
	// edges are the points at which a profile left it.
	edges [][]float64
	// traced marks the coordinates of which a profile was followed.
	traced []bool
}

// origin is a point, and the log-likelihood from which drops around it count.
type origin struct {
	point []float64
	top   float64
}

// points leaves out the peak.
func (r allowedRegion) points() (points [][]float64) {
	for _, f := range r.origins[1:] {
		points = append(points, f.point)
	}
	return append(points, r.edges...)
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
func (p *problem) exploreWeak(ctx context.Context, pk peak, c correction, rivals [][]float64) (allowedRegion, error) {
	const mostRounds = 3
	space := pk.mle.space
	region, err := p.knownRegion(ctx, pk, c, rivals)
	if err != nil {
		return region, err
	}
	// reached holds, for each end that was traced, how near to it the region was then known to come.
	type side struct {
		coordinate int
		end        float64
	}
	reached := map[side]float64{}
	for range mostRounds {
		for k := range space.free {
			standardError := math.Sqrt(c.sampling.At(k, k))
			farOff := func(o origin) bool { return math.Abs(o.point[k]-pk.shape.Point[k]) > 2*criticalRoot*standardError }
			if !pk.mle.needsProfile(space.free[k]) || !p.isWeak(pk, c.sampling, k) && !slices.ContainsFunc(region.origins, farOff) {
				continue
			}
			for _, end := range []float64{0, 1} {
				from := region.furthest(k, end)
				unit := region.origins[from].point[k]
				if before, again := reached[side{k, end}]; again && math.Abs(unit-end) >= before {
					continue
				}
				plan := profilePlan{
					stage: StageIntervals, coordinate: k, inflation: c.weakInflation, standardError: standardError,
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

// endsStride, in standard errors, takes a parabola just past the critical drop in one step.
const endsStride = 2.3

// knownRegion has the peak, its rivals, and a clean split if the data allow that.
func (p *problem) knownRegion(ctx context.Context, pk peak, c correction, rivals [][]float64) (allowedRegion, error) {
	space, top := pk.mle.space, pk.mle.best.LogLikelihood
	region := allowedRegion{origins: []origin{{pk.shape.Point, top}}, traced: make([]bool, len(space.free))}
	whole, err := p.mixedPrecision(space, pk.mle.grid)
	if err != nil {
		return region, err
	}
	// The grid or the genome may have changed since a rival was scored. One that is ahead has its own top.
	for _, rival := range rivals {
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
		if space.isFlow(i) && !p.isWeak(pk, c.sampling, k) {
			return origin{}, nil
		}
	}
	clean, err := p.cleanSplit(ctx, pk.mle, level)
	clean.top = top
	return clean, err
}

// isWeak reports whether the peak cannot be taken for a parabola along a coordinate.
func (p *problem) isWeak(pk peak, covariance *mat.Dense, k int) bool {
	narrow := math.Sqrt(covariance.At(k, k)) < p.thresholds.weakError.Value*pk.shape.LogUnit[k]
	return !narrow || pk.shape.Held[k]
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

// localCovariance is that of the estimate if no traced coordinate could be weak. It shows what the data fix across their ridges.
func (p *problem) localCovariance(pk peak, c correction, traced []bool) mat.Matrix {
	precisions := make([]float64, len(traced))
	for k, unit := range pk.shape.LogUnit {
		if traced[k] {
			precisions[k] = math.Pow(p.thresholds.weakError.Value*unit, -2)
		}
	}
	return pk.shape.Adjust(c.covariance(), c.usualInflation()).Covariance(precisions)
}
