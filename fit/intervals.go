package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/demography"
)

// intervals is the corrected estimates, each with its interval.
type intervals struct {
	estimates []Estimate
	summary   Intervals
	bands     [][]Band
	resamples [][]float64
	// allowed holds corrected points that fit about as well as the best, but lie off the peak.
	// resampled holds those of the bootstrap's refits.
	allowed, resampled [][]float64
	// rivals holds those of allowed that are other optima.
	rivals [][]float64
	// lead is how far a mixed optimum is ahead of the peak, and lag how far a clean split is behind it, if that may be the likelihood's own error.
	lead, lag   float64
	curves      []Curve
	separations []Separation
	allowances  map[demography.Kind]float64
	applied     applied
}

func (p *problem) intervalStage() string {
	if p.opts.Bootstrap > 0 {
		return StageBootstrap
	}
	return StageIntervals
}

func (p *problem) findIntervals(ctx context.Context, pk peak, c correction) (intervals, error) {
	method, find := Sandwich, p.waldOrProfile
	switch {
	case p.opts.Bootstrap > 0:
		method, find = Bootstrap, p.bootstrap
	case p.fewRegions():
		method = ParametricBootstrap
	}
	found, err := find(ctx, pk, c)
	if err != nil {
		return intervals{}, err
	}
	found.summary.Level, found.summary.Method = Level, method
	found.summary.Regions = p.regions().count
	found.bands = pk.mle.space.bands(c, found.estimates)
	found.curves = p.curves(pk.mle.space, c, found)
	found.separations = pk.mle.space.judgeSeparations(found.estimates, found.curves)
	if c.history.Genome.HasClasses() {
		found.allowForFinerVariation()
	}
	return found, nil
}

// waldOrProfile takes an interval from the covariance where the peak is narrow. A
// weakly identified parameter's comes from its profile instead, and each is
// widened to hold every point that was seen to fit about as well as the best.
func (p *problem) waldOrProfile(ctx context.Context, pk peak, c correction) (intervals, error) {
	rivals := c.rivals(pk.mle)
	region, err := p.exploreWeak(ctx, pk, c, rivals)
	if err != nil {
		return intervals{}, err
	}
	leastSums, err := p.leastSums(ctx, pk, c)
	if err != nil {
		return intervals{}, err
	}
	allowed := slices.Concat(rivals, region.points(), leastSums)
	for i, point := range allowed {
		allowed[i] = c.apply(pk.shape, point)
	}

	space, estimates := pk.mle.space, slices.Clone(c.estimates)
	found := intervals{estimates: estimates, summary: Intervals{Rivals: len(rivals)}, allowed: allowed, rivals: allowed[:len(rivals)]}
	for _, o := range region.origins {
		found.lead, found.lag = max(found.lead, o.top-pk.mle.best.LogLikelihood), max(found.lag, pk.mle.best.LogLikelihood-o.top)
	}
	weakError, anyTraced := p.thresholds.weakError, slices.Contains(region.traced, true)
	if anyTraced {
		found.applied = found.applied.with(weakError)
	}
	covariance, independent, local := c.covariance(), pk.shape.Covariance(nil), p.localCovariance(pk, c, region.traced)
	setIntervals(space, estimates, func(q quantity) Interval {
		e, k := &estimates[q.index], slices.Index(space.free, q.index)
		standardError := max(q.standardError(c.point, covariance), q.standardError(c.point, independent))
		wide := !(standardError < weakError.Value*e.Value)
		if e.Derived { // profiles stand in for its error only if they cover all that it depends on
			e.FromProfile = wide && !slices.ContainsFunc(q.operands, func(o operand) bool { return !region.traced[o.coordinate] })
		} else {
			e.FromProfile = region.traced[k]
		}
		i := wald(e.Value, standardError, c.df, q.limits, e.AtBound)
		switch {
		case c.follow != nil: // under drawn phase the estimate is least certain along another line than a profile follows
		case !e.Derived && e.FromProfile && p.isWeak(pk, c.sampling, k):
			i = Interval{Low: e.Value, High: e.Value}
		case e.Derived && e.FromProfile, !e.Derived && !e.FromProfile && wide && anyTraced:
			// No profile sought its own ends, but those of the others show how far their ridges take it.
			i = wald(e.Value, q.standardError(c.point, local), c.df, q.limits, e.AtBound)
		}
		for _, point := range allowed {
			i = i.holding(q.at(point))
		}
		return within(i.Low, i.High, q.limits)
	})

	for _, q := range space.historyQuantities() {
		interval, profiled := space.separationInterval(q, c, estimates, allowed, local, weakError.Value)
		estimates[q.index].setInterval(interval, q)
		estimates[q.index].FromProfile = profiled
	}
	return found, nil
}

// levelFor is the log-likelihood down to which a likelihood-ratio test against a top allows a point,
// with some degrees of freedom, and scaled for dependence.
func (c correction) levelFor(top float64, df int) float64 {
	return top - c.weakInflation*distuv.ChiSquared{K: float64(df)}.Quantile(Level)/2
}

// usualInflation is the median.
func (c correction) usualInflation() float64 {
	return slices.Sorted(slices.Values(c.inflation))[len(c.inflation)/2]
}

// rivals lists the other optima that fit about as well as the best, or undo its collapse.
func (c correction) rivals(mle maximum) (points [][]float64) {
	for _, o := range mle.optima {
		if -o.Behind < c.levelFor(0, 1) && o.Uncollapsed == "" {
			continue
		}
		var values []float64
		for _, parameter := range mle.space.parameters {
			value, known := o.Parameters[parameter.Name]
			if !known { // a nuisance, which was fitted later
				value = mle.best.Values[len(values)]
			}
			values = append(values, value)
		}
		points = append(points, mle.space.point(values))
	}
	return points
}

// setIntervals gives each estimate an interval. A derived quantity's is made to agree with those of its operands.
func setIntervals(s *space, estimates []Estimate, intervalOf func(quantity) Interval) {
	for i, e := range estimates { // the constants keep these
		estimates[i].Interval = &Interval{Low: e.Value, High: e.Value}
	}
	var free []Interval
	for k, q := range s.freeQuantities() {
		free = append(free, intervalOf(q))
		estimates[q.index].setInterval(free[k], q)
	}
	for _, q := range s.derivedQuantities() {
		estimates[q.index].setInterval(s.withinOperands(q, intervalOf(q), free), q)
	}
}

func (e *Estimate) setInterval(i Interval, q quantity) {
	// A parameter whose interval spans more than this factor says little.
	const poorly = 5
	if i.Low == q.limits.Low {
		i.Low = q.least
	}
	e.Interval = &i
	e.PoorlyIdentified = i.OpenBelow && i.OpenAbove || !e.AtBound && i.High > poorly*i.Low
}
