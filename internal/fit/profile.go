package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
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

// coordinates finds free parameters by name.
func (s *space) coordinates(names []string) (coordinates []int, err error) {
	for _, name := range names {
		i, err := s.model.Index(name)
		if err == nil && !slices.Contains(s.free, i) {
			err = fmt.Errorf("%s is fixed", name)
		}
		if err != nil {
			return nil, fmt.Errorf("--profile: %w", err)
		}
		coordinates = append(coordinates, slices.Index(s.free, i))
	}
	return coordinates, nil
}

// threshold is the root of twice the scaled drop at the end of an interval.
var threshold = distuv.UnitNormal.Quantile((1 + uncertainty.Level) / 2)

// sandwichFactors are the profiles' Factors. Dependence adds no information, so none is below 1.
func (s *summit) sandwichFactors() (factors []float64) {
	sandwich, independent := s.peak.Covariance(s.variance.Matrix), s.peak.Covariance(nil)
	for k := range s.free {
		factors = append(factors, max(sandwich.At(k, k)/independent.At(k, k), 1))
	}
	return factors
}

// profiles draws those that the user asked for.
func (s *summit) profiles(ctx context.Context, r *Result) error {
	const stride, farEnough = 0.6, 2.8
	coordinates, err := s.coordinates(s.Settings.Profile)
	for _, k := range coordinates {
		factor := s.sandwichFactors()[k]
		w := &walk{summit: s, stage: "profile", coordinate: k, factor: factor, stride: stride, farEnough: farEnough}
		if err := w.bothWays(ctx, math.Sqrt(w.factor*s.peak.Covariance(nil).At(k, k))); err != nil {
			return err
		}
		low, high := s.peak.Point[k], s.peak.Point[k]
		for _, point := range w.allowed {
			low, high = min(low, point[k]), max(high, point[k])
		}
		points := append(slices.Clone(w.points), ProfilePoint{s.best.Values[s.free[k]], s.best.LogLikelihood, 0})
		slices.SortFunc(points, func(a, b ProfilePoint) int { return cmp.Compare(a.Value, b.Value) })
		interval := uncertainty.Within(s.box[k].FromUnit(low), s.box[k].FromUnit(high), s.box[k])
		r.Parameters[s.parameters[s.free[k]].Name].Profile = &Profile{w.factor, points, Interval(interval)}
	}
	return err
}

// walk follows the profile of one coordinate away from the peak.
type walk struct {
	*summit
	// stage is the name under which the walk announces itself.
	stage      string
	coordinate int
	factor     float64
	// A step is about stride standard errors, and the walk ends at farEnough of them.
	stride, farEnough float64

	points []ProfilePoint
	// allowed holds the points within the threshold, and those at which it was crossed.
	allowed     [][]float64
	evaluations int
}

func (w *walk) bothWays(ctx context.Context, standardError float64) error {
	step := w.peak.Fold[w.coordinate] / 2
	if w.stride*standardError < step {
		step = w.stride * standardError
	}
	if err := w.oneWay(ctx, -step, 0); err != nil {
		return err
	}
	return w.oneWay(ctx, step, 1)
}

func (w *walk) oneWay(ctx context.Context, step, wall float64) error {
	const mostTries, mostRetreats = 40, 4
	all, err := w.level(auto.AllData)
	if err != nil {
		return err
	}
	// The root of a parabola's drop is a line.
	k, point, root, retreats := w.coordinate, w.peak.Point, 0.0, 0
	for try := 0; try < mostTries && root < w.farEnough && point[k] != wall; try++ {
		w.announce(w.stage, len(w.points), 0)
		unit := min(max(point[k]+step, 0), 1)
		top, err := w.refit(ctx, holding(w.objective(all), k, unit), slices.Delete(slices.Clone(point), k, k+1))
		outside := errors.Is(err, search.ErrNoFeasiblePoint)
		if w.evaluations += top.Evaluations; err != nil && !outside {
			return err
		}
		drop := (w.best.LogLikelihood - top.Score.Value) / w.factor
		nextRoot := math.Sqrt(2 * max(drop, 0))
		if tooFar := outside || nextRoot > w.farEnough+2*w.stride; tooFar && retreats < mostRetreats {
			step, retreats = (unit-point[k])/3, retreats+1
			continue
		} else if outside {
			break
		}
		next := slices.Insert(top.Best, k, unit)
		w.points = append(w.points, ProfilePoint{w.box[k].FromUnit(unit), top.Score.Value, drop})
		if nextRoot < threshold {
			w.allowed = append(w.allowed, next)
		} else if root < threshold {
			share := (threshold - root) / (nextRoot - root)
			w.allowed = append(w.allowed, floats.AddScaledTo(make([]float64, len(point)), point, share, floats.SubTo(slices.Clone(next), next, point)))
		}
		if nextRoot-root < w.stride/2 && retreats == 0 {
			step *= 2
		}
		point, root = next, nextRoot
	}
	return nil
}

// holding is an objective of the coordinates other than k, which it holds at unit.
func holding(objective search.Objective, k int, unit float64) search.Objective {
	without := func(row []float64) []float64 { return slices.Delete(slices.Clone(row), k, k+1) }
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		whole := search.Batch{WantSlopes: batch.WantSlopes}
		for _, point := range batch.Points {
			whole.Points = append(whole.Points, slices.Insert(slices.Clone(point), k, unit))
		}
		scores, err := objective(ctx, whole)
		for i := range scores {
			if scores[i].Stiffness != nil {
				scores[i].Stiffness = slices.Delete(scores[i].Stiffness, k, k+1)
			}
			for _, rows := range [][][]float64{scores[i].Slopes, scores[i].Stiffness} {
				for j, row := range rows {
					rows[j] = without(row)
				}
			}
		}
		return scores, err
	}
}
