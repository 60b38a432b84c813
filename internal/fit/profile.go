package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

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

func (s *summit) profiles(ctx context.Context, r *Result) error {
	sampling := s.peak.Covariance(s.variance.Matrix)
	coordinates, err := s.coordinates(s.Settings.Profile)
	for _, k := range coordinates {
		p := &Profile{Factor: sampling.At(k, k) / s.peak.Covariance(nil).At(k, k)}
		p.Points = []ProfilePoint{{s.best.Values[s.free[k]], s.best.LogLikelihood, 0}}
		var ends [2]float64
		for side, sign := range []float64{-1, 1} {
			if ends[side], err = s.walkProfile(ctx, p, k, sign*math.Sqrt(sampling.At(k, k))); err != nil {
				return err
			}
		}
		slices.SortFunc(p.Points, func(a, b ProfilePoint) int { return cmp.Compare(a.Value, b.Value) })
		p.Interval = Interval(uncertainty.Within(s.box[k].FromUnit(ends[0]), s.box[k].FromUnit(ends[1]), s.box[k]))
		r.Parameters[s.parameters[s.free[k]].Name].Profile = p
	}
	return err
}

// walkProfile adds points on one side, until the drop is well past its
// threshold. It returns the place at which it crossed, or the wall if it did not.
func (s *summit) walkProfile(ctx context.Context, p *Profile, k int, standardError float64) (end float64, err error) {
	const stride, farEnough, mostPoints = 0.6, 2.8, 40
	all, err := s.level(auto.AllData)
	threshold := distuv.UnitNormal.Quantile((1 + uncertainty.Level) / 2)
	step := math.Copysign(min(stride*math.Abs(standardError), s.peak.Fold[k]/2), standardError)
	unit, others, root := s.peak.Point[k], slices.Delete(slices.Clone(s.peak.Point), k, k+1), 0.0
	wall := max(math.Copysign(1, step), 0)
	end = wall
	for i := 0; i < mostPoints && root < farEnough && unit != wall && err == nil; i++ {
		s.announce("profile", len(p.Points), 0)
		next := min(max(unit+step, 0), 1)
		var top search.Result
		if top, err = s.refit(ctx, holding(s.objective(all), k, next), others); errors.Is(err, search.ErrNoFeasiblePoint) {
			if root < threshold { // the model ends first
				end = unit
			}
			return end, nil
		}
		drop := (s.best.LogLikelihood - top.Score.Value) / p.Factor
		p.Points = append(p.Points, ProfilePoint{s.box[k].FromUnit(next), top.Score.Value, drop})
		// The root of a parabola's drop is a line.
		nextRoot := math.Sqrt(2 * max(drop, 0))
		if root < threshold && nextRoot >= threshold {
			end = unit + (next-unit)*(threshold-root)/(nextRoot-root)
		}
		if nextRoot-root < stride/2 {
			step *= 2
		}
		unit, others, root = next, top.Best, nextRoot
	}
	return end, err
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
