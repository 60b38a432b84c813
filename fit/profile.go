package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// Profile is a parameter's profile likelihood around its MLE.
type Profile struct {
	// Factor is the ratio of the sandwich variance to the one that the
	// curvature alone implies. It allows for dependent sites and pairs.
	Factor float64        `json:"sandwich_factor"`
	Points []ProfilePoint `json:"points"`
	// Interval is where the scaled drop stays under its 95% threshold. It is
	// not corrected.
	Interval
}

// ProfilePoint is the best that the other parameters can do with one held at Value.
type ProfilePoint struct {
	Value         float64 `json:"value"`
	LogLikelihood float64 `json:"log_likelihood"`
	// ScaledDrop is the fall from the maximum, divided by the profile's Factor.
	ScaledDrop float64 `json:"scaled_drop"`
}

// criticalRoot is the root of twice the scaled drop at the end of an interval.
var criticalRoot = distuv.UnitNormal.Quantile((1 + Level) / 2)

// addProfiles returns the estimates with the profiles that were asked for, or with an error those that it finished.
func (p *problem) addProfiles(ctx context.Context, pk peak, c correction, estimates []Estimate) ([]Estimate, error) {
	const (
		stride = 0.6
		reach  = 2.8
	)
	space, best := pk.mle.space, pk.mle.best
	estimates = slices.Clone(estimates)
	coordinates, err := space.coordinates(p.opts.Profile)
	for _, k := range coordinates {
		plan := profilePlan{
			stage: StageProfile, coordinate: k, inflation: c.inflation[k],
			standardError: math.Sqrt(c.inflation[k] * pk.shape.Covariance(nil).At(k, k)), stride: stride, reach: reach,
		}
		var points []ProfilePoint
		low, high := pk.shape.Point[k], pk.shape.Point[k]
		for _, end := range []float64{0, 1} {
			trace, err := p.traceProfile(ctx, pk, plan, origin{pk.shape.Point, best.LogLikelihood}, end)
			if err != nil {
				return estimates, err
			}
			for _, point := range trace.allowed() {
				low, high = min(low, point[k]), max(high, point[k])
			}
			points = append(points, trace.points...)
		}
		points = append(points, ProfilePoint{Value: best.Values[space.free[k]], LogLikelihood: best.LogLikelihood})
		slices.SortFunc(points, func(a, b ProfilePoint) int { return cmp.Compare(a.Value, b.Value) })
		bound := space.box[k]
		interval := within(bound.FromUnit(low), bound.FromUnit(high), bound)
		estimates[space.free[k]].Profile = &Profile{Factor: plan.inflation, Points: points, Interval: interval}
	}
	return estimates, err
}

// profilePlan says how to follow the profile of one coordinate.
type profilePlan struct {
	// stage is the name under which the work is announced.
	stage      string
	coordinate int
	// inflation divides the drops in log-likelihood.
	inflation     float64
	standardError float64
	// A step is about stride standard errors, and the profile ends at reach of them.
	stride, reach float64
	// endsOnly means that the points are not shown, and only where they cross the critical drop matters.
	endsOnly bool
}

// profileTolerance ends a climb. A drop is divided by the inflation, and matters only beside the critical one of about 2.
const profileTolerance = 2 * ascentTolerance

// ascent is the climb to one point of the profile.
func (plan profilePlan) ascent(top float64, climber *newton.Climber) search.Strategy {
	if !plan.endsOnly {
		return climber
	}
	return untilSideIsClear(climber, top-plan.inflation*criticalRoot*criticalRoot/2)
}

// firstStep is the stride near the peak. From a point far off, where the peak's error says little, it is longer.
func (plan profilePlan) firstStep(pk peak, from []float64) float64 {
	k := plan.coordinate
	step := max(plan.stride*plan.standardError, math.Abs(from[k]-pk.shape.Point[k])/8)
	if longest := plan.stride * pk.shape.LogUnit[k] / 4; !(step < longest) {
		return longest
	}
	return step
}

// profileTrace is what was found along one side of a profile.
type profileTrace struct {
	points []ProfilePoint
	// inside holds the points within the critical drop, and edges those at which it was crossed.
	inside, edges [][]float64
}

func (t profileTrace) allowed() [][]float64 { return slices.Concat(t.inside, t.edges) }

// traceProfile goes from a point towards one end of the coordinate's range. It takes that point to
// have no drop, since it need not be the best at its own value. That can only put an edge further out.
func (p *problem) traceProfile(ctx context.Context, pk peak, plan profilePlan, from origin, end float64) (trace profileTrace, err error) {
	const (
		mostTries    = 40
		mostRetreats = 4
		// Past so many standard errors beyond the reach, a straight line no longer shows where the edge was.
		mostOvershoot = 1.5
	)
	tolerance := profileTolerance * plan.inflation
	objective, err := p.mixedPrecision(pk.mle.space, pk.mle.grid)
	if err != nil {
		return trace, err
	}
	if plan.endsOnly {
		objective = objective.within(tolerance)
	}
	k, point := plan.coordinate, from.point
	step, heading := math.Copysign(plan.firstStep(pk, point), end-0.5), make([]float64, len(point))
	if slices.Equal(point, pk.shape.Point) {
		heading = pk.ridge(k)
	}
	root := 0.0 // of twice the scaled drop, which is a line if the profile is a parabola
	retreats, last := 0, newton.New(nil, tolerance)
	for try := 0; try < mostTries && root < plan.reach && point[k] != end; try++ {
		p.announce(pk.mle, plan.stage, len(trace.points), 0)
		unit := min(max(point[k]+step, 0), 1)
		var top search.Result
		var climber *newton.Climber
		for _, start := range [][]float64{ahead(point, heading, unit-point[k]), point} {
			climber = last.Next(slices.Delete(slices.Clone(start), k, k+1))
			top, err = objective.holding(k, unit).ascend(ctx, plan.ascent(from.top, climber))
			if !errors.Is(err, search.ErrNoFeasiblePoint) {
				break
			}
		}
		infeasible := errors.Is(err, search.ErrNoFeasiblePoint)
		if err != nil && !infeasible {
			return trace, err
		}
		drop := (from.top - top.Score.Value) / plan.inflation
		nextRoot := math.Sqrt(2 * max(drop, 0))
		// Along a line, so many times the step would end a stride further on, or just past the reach.
		aim := func(from float64) float64 {
			return (min(from+plan.stride, plan.reach+plan.stride/6) - from) / max(nextRoot-root, 0)
		}
		if (infeasible || nextRoot > plan.reach+mostOvershoot) && retreats < mostRetreats {
			step = (unit - point[k]) * min(max(aim(root), 0.1), 0.5)
			retreats++
			continue
		}
		if infeasible {
			break
		}
		next := slices.Insert(top.Best, k, unit)
		trace.points = append(trace.points, ProfilePoint{pk.mle.space.box[k].FromUnit(unit), top.Score.Value, drop})
		if nextRoot < criticalRoot {
			trace.inside = append(trace.inside, next)
		} else if root < criticalRoot {
			share := (criticalRoot - root) / (nextRoot - root)
			change := floats.SubTo(make([]float64, len(point)), next, point)
			trace.edges = append(trace.edges, floats.AddScaledTo(change, point, share, change))
		}
		if retreats == 0 {
			step *= min(max(aim(nextRoot), 0.5), 3)
		}
		if unit != point[k] {
			floats.Scale(1/(unit-point[k]), floats.SubTo(heading, next, point))
		}
		point, root, last = next, nextRoot, climber
	}
	return trace, nil
}

// ridge is how the best values of all the coordinates change with one of them, near the peak.
func (pk peak) ridge(k int) []float64 {
	heading := mat.Col(nil, k, pk.shape.Covariance(nil))
	if !(heading[k] > 0) {
		clear(heading)
		return heading
	}
	floats.Scale(1/heading[k], heading)
	return heading
}

// ahead guesses where a ridge leads. No coordinate moves far, or leaves a bound.
func ahead(point, heading []float64, step float64) []float64 {
	const furthest = 0.1 // in the unit cube
	guess := slices.Clone(point)
	for i := range guess {
		if !onBound(point[i]) {
			guess[i] = min(max(point[i]+min(max(step*heading[i], -furthest), furthest), 0), 1)
		}
	}
	return guess
}
