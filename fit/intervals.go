package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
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
	rivals      [][]float64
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
	weak, err := p.profileWeak(ctx, pk, c)
	if err != nil {
		return intervals{}, err
	}
	leastSums, err := p.leastSums(ctx, pk, c)
	if err != nil {
		return intervals{}, err
	}
	rivals := c.rivals(pk.mle)
	allowed := slices.Concat(rivals, weak.allowed, leastSums)
	for i, point := range allowed {
		allowed[i] = c.apply(pk.shape, point)
	}

	space, estimates := pk.mle.space, slices.Clone(c.estimates)
	covariance, independent := c.covariance(), pk.shape.Covariance(nil)
	standardError := func(q quantity) float64 {
		return max(q.standardError(c.point, covariance), q.standardError(c.point, independent))
	}
	for _, k := range weak.traced {
		estimates[space.free[k]].FromProfile = true
	}
	for _, q := range space.derivedQuantities() {
		// Profiles replace the Wald interval only if they cover all that the quantity depends on.
		covered := !slices.ContainsFunc(q.operands, func(o operand) bool { return !slices.Contains(weak.traced, o.coordinate) })
		narrow := standardError(q) < p.thresholds.weakError.Value*estimates[q.index].Value
		estimates[q.index].FromProfile = covered && !narrow
	}
	setIntervals(space, estimates, func(q quantity) Interval {
		e := estimates[q.index]
		i := Interval{Low: e.Value, High: e.Value}
		// Under drawn phase the estimate is least certain along another line than the one that a profile follows.
		if !e.FromProfile || c.follow != nil {
			i = wald(e.Value, standardError(q), c.df, q.limits, e.AtBound)
		}
		for _, point := range allowed {
			i = i.holding(q.at(point))
		}
		return within(i.Low, i.High, q.limits)
	})

	for _, q := range space.historyQuantities() {
		interval, profiled := space.separationInterval(q, c, estimates, allowed)
		estimates[q.index].setInterval(interval, q)
		estimates[q.index].FromProfile = profiled
	}

	summary := Intervals{Rivals: len(rivals), Rough: weak.untraced}
	return intervals{estimates: estimates, summary: summary, allowed: allowed, rivals: allowed[:len(rivals)], applied: weak.applied}, nil
}

// fitsAsWell reports whether a likelihood-ratio test with some degrees of
// freedom, scaled for dependence, allows a point that is so far behind the best.
func (c correction) fitsAsWell(behind float64, df int) bool {
	return 2*behind/c.usualInflation() < distuv.ChiSquared{K: float64(df)}.Quantile(Level)
}

// usualInflation is the median.
func (c correction) usualInflation() float64 {
	return slices.Sorted(slices.Values(c.inflation))[len(c.inflation)/2]
}

// rivals lists the other optima that fit about as well as the best, or undo its collapse.
func (c correction) rivals(mle maximum) (points [][]float64) {
	for _, o := range mle.optima {
		if !c.fitsAsWell(o.Behind, 1) && o.Uncollapsed == "" {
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

// weakProfiles is what was learnt of the coordinates along which the peak is no parabola.
type weakProfiles struct {
	// allowed holds points along the profiles of the traced coordinates.
	allowed [][]float64
	traced  []int
	// untraced names the parameters for which the budget did not suffice.
	untraced []string
	applied  applied
}

// profileWeak follows the profiles of as many weak coordinates as a fixed amount of work allows.
func (p *problem) profileWeak(ctx context.Context, pk peak, c correction) (weakProfiles, error) {
	const (
		modelGaps   = 10_000 // a model costs as much as so many gaps, for each parameter
		usualSteps  = 50     // evaluations in a profile
		usualStates = 24
		stride      = 1.1
		classCost   = 7
	)
	var weak weakProfiles
	space, states := pk.mle.space, pk.mle.grid.States
	fineness := max(states*states/(usualStates*usualStates), 1)
	cost := fineness * (countGaps(p.regions().layout.Blocks) + modelGaps*len(space.free))
	if space.genome.HasClasses() {
		cost *= classCost
	}
	steps := p.thresholds.profileGaps.count() / cost
	for k := range space.free {
		if !p.isWeak(pk, c.sampling, k) || !pk.mle.needsProfile(space.free[k]) {
			continue
		}
		if steps < usualSteps {
			weak.untraced = append(weak.untraced, space.name(k))
			weak.applied = weak.applied.with(p.thresholds.profileGaps)
			continue
		}
		plan := profilePlan{
			stage: StageIntervals, coordinate: k, inflation: c.inflation[k],
			standardError: math.Sqrt(c.sampling.At(k, k)), stride: stride, reach: criticalRoot, endsOnly: true,
		}
		trace, err := p.traceProfile(ctx, pk, plan)
		if err != nil {
			return weak, err
		}
		weak.allowed = append(weak.allowed, trace.allowed...)
		weak.traced = append(weak.traced, k)
		weak.applied = weak.applied.with(p.thresholds.weakError)
		steps -= trace.evaluations
	}
	return weak, nil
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
