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
	// mixedAhead is how far a mixed optimum is ahead of the peak, and cleanBehind how far a
	// clean split is behind it, in log-likelihood, if that may be the likelihood's own error.
	mixedAhead, cleanBehind float64
	curves                  []Curve
	separations             []Separation
	allowances              map[demography.Kind]float64
	applied                 applied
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
	known, err := p.knownRegion(ctx, pk, c)
	if err != nil {
		return intervals{}, err
	}
	found, err := find(ctx, pk, c, known)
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
func (p *problem) waldOrProfile(ctx context.Context, pk peak, c correction, known allowedRegion) (intervals, error) {
	region, err := p.exploreWeak(ctx, pk, c, known)
	if err != nil {
		return intervals{}, err
	}
	leastSums, err := p.leastSums(ctx, pk, c)
	if err != nil {
		return intervals{}, err
	}
	region.edges = append(region.edges, leastSums...)
	found := region.corrected(pk, c)
	found.estimates = slices.Clone(c.estimates)

	space, weakError := pk.mle.space, p.thresholds.weakError
	anyTraced := slices.Contains(region.traced, true)
	if anyTraced {
		found.applied = found.applied.with(weakError)
	}
	atPeak, acrossRidges := c.errorUnder(c.covariance(), pk.shape.Covariance(nil)), p.errorAcrossRidges(pk, c, region.traced)
	// Under drawn phase the estimate is least certain along another line than the one that a profile follows.
	profilesDecide := anyTraced && c.follow == nil
	setIntervals(space, found.estimates, func(q quantity) Interval {
		e, standardError := &found.estimates[q.index], atPeak(q)
		wide := !(standardError < weakError.Value*e.Value)
		// No profile seeks the ends of a derived quantity, or of an untraced parameter, but the others show how far their ridges take it.
		onRidges, ownProfile := wide, false
		if e.Derived {
			onRidges = wide && !slices.ContainsFunc(q.operands, func(o operand) bool { return !region.traced[o.coordinate] })
			e.FromProfile = onRidges
		} else if k := slices.Index(space.free, q.index); region.traced[k] {
			onRidges, ownProfile, e.FromProfile = false, c.weak[k], true
		}
		if profilesDecide && onRidges {
			standardError = acrossRidges(q)
		}
		i := wald(e.Value, standardError, c.df, q.limits, e.AtBound)
		if profilesDecide && ownProfile {
			i = Interval{Low: e.Value, High: e.Value}
		}
		i = i.holding(q.atEach(found.allowed)...)
		return within(i.Low, i.High, q.limits)
	})

	for _, q := range space.historyQuantities() {
		standardError := q.standardError(c.point, c.covariance())
		onRidges := anyTraced && standardError > weakError.Value*found.estimates[q.index].Value
		if onRidges {
			standardError = acrossRidges(q)
		}
		interval, profiled := space.separationInterval(q, c, found, standardError)
		found.estimates[q.index].setInterval(interval, q)
		found.estimates[q.index].FromProfile = profiled || onRidges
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
