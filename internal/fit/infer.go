package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
)

// infer adds to a result the correction, the intervals and any profiles.
func (s *summit) infer(ctx context.Context, r *Result) error {
	correction, err := s.simulate(ctx)
	if err != nil {
		return err
	}
	sampling := correction.Carried.Covariance(s.variance.Matrix)
	covariance := mat.DenseCopyOf(sampling)
	if correction.Noise != nil {
		covariance.Add(covariance, correction.Noise)
	}
	r.Intervals = &Intervals{Level: uncertainty.Level, Method: Sandwich, Regions: s.places.count}
	if s.tooFew() {
		r.Intervals.Method = ParametricBootstrap
	}
	quantities := s.quantities()
	for _, q := range quantities {
		e := r.Parameters[q.name]
		e.Estimate = q.at(correction.Point)
		spread := q.standardError(correction.Point, covariance)
		e.setInterval(uncertainty.Wald(e.Estimate, spread, s.variance.Freedom, q.limits, e.AtBound), q)
	}
	for k, share := range correction.Share {
		r.Parameters[quantities[k].name].Correction = describeCorrection(share)
	}
	r.Replicas = correction.Replicas
	r.History = s.model.Build(s.values(correction.Point))
	if err := s.bootstrap(ctx, r, correction, sampling); err != nil {
		return err
	}
	r.describe()
	r.Bands = s.bands(r, correction.Point, covariance)
	if err := s.checkModel(ctx, r); err != nil {
		return err
	}
	return s.profiles(ctx, r)
}

// simulate does all that needs replicas: the correction, and the variance of the
// gradient where the data are too short to show it.
func (s *summit) simulate(ctx context.Context) (c uncertainty.Correction, err error) {
	c.Point, c.Carried = s.peak.Point, s.peak
	if !s.Settings.Correct && !s.tooFew() {
		return c, nil
	}
	objective, err := s.replicaObjective()
	if err != nil {
		return c, err
	}
	done, size := 0, s.roundSize()
	replicas := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		s.announce("replicas", done, 4*size)
		done += len(batch.Points)
		return objective(ctx, batch)
	}
	if s.Settings.Correct {
		// Pairs among n haplotypes grow as n squared, and what they tell about as n.
		c, err = s.peak.Correct(ctx, replicas, size, math.Sqrt(float64(len(s.Data.Tracks))))
	} else {
		c.Variance, err = s.peak.ReplicaVariance(ctx, replicas, 3*size)
	}
	if s.tooFew() {
		s.variance = c.Variance
	}
	return c, err
}

func describeCorrection(share float64) Corrected {
	const nearlyAll = 0.8
	switch {
	case share == 0:
		return NotCorrected
	case share < nearlyAll:
		return PartlyCorrected
	}
	return FullyCorrected
}

// quantity is a free parameter, or a derived one.
type quantity struct {
	name   string
	at     func(point []float64) float64
	limits search.Bound
	// reachesZero means that the lower limit only stands in for 0.
	reachesZero bool
}

// quantities lists the free parameters, in order, and then what derives from them.
func (s *space) quantities() (all []quantity) {
	for k, i := range s.free {
		p := s.parameters[i]
		at := func(point []float64) float64 { return s.box[k].FromUnit(point[k]) }
		all = append(all, quantity{p.Name, at, s.box[k], p.Bound == nil && p.Check(0) == nil})
	}
	for _, d := range s.model.Derived {
		at := func(point []float64) float64 { return d.Value(s.values(point)) }
		// The corners at which each coordinate does its least and its most.
		centre := slices.Repeat([]float64{0.5}, len(s.free))
		lowest, highest := make([]float64, len(centre)), make([]float64, len(centre))
		for k := range centre {
			if highest[k] = 1; at(moved(centre, k, 0.25)) < at(centre) {
				lowest[k], highest[k] = 1, 0
			}
		}
		if low, high := at(lowest), at(highest); low < high {
			all = append(all, quantity{d.Name, at, search.Bound{Low: low, High: high, Log: low > 0}, false})
		}
	}
	return all
}

// standardError is the delta method.
func (q quantity) standardError(point []float64, covariance mat.Matrix) float64 {
	const step = 1e-8
	slope := mat.NewVecDense(len(point), nil)
	for k := range point {
		inwards := math.Copysign(step, 0.5-point[k])
		slope.SetVec(k, (q.at(moved(point, k, inwards))-q.at(point))/inwards)
	}
	return math.Sqrt(mat.Inner(slope, covariance, slope))
}

func (e *Estimate) setInterval(i uncertainty.Interval, q quantity) {
	// A parameter whose interval spans more than this factor says little.
	const poorly = 5
	if i.OpenBelow && q.reachesZero {
		i.Low = 0
	}
	e.Interval = &Interval{i.Low, i.High, i.OpenBelow, i.OpenAbove}
	e.PoorlyIdentified = i.OpenBelow && i.OpenAbove || !e.AtBound && i.High > poorly*i.Low
}
