package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
)

// infer adds to a result, stage by stage, the correction, the intervals, the
// model check and any profiles. A stage that fails leaves the result as it was.
func (s *summit) infer(ctx context.Context, r *Result) error {
	correction, err := s.simulate(ctx)
	if err != nil {
		return err
	}
	s.addCorrection(r, correction)
	if err := s.addIntervals(ctx, r, correction); err != nil {
		return err
	}
	if err := s.checkModel(ctx, r); err != nil {
		return err
	}
	return s.profiles(ctx, r)
}

func (s *summit) addCorrection(r *Result, correction uncertainty.Correction) {
	for _, q := range s.quantities() {
		r.Parameters[q.name].Estimate = q.at(correction.Point)
	}
	for k, share := range correction.Share {
		r.Parameters[s.parameters[s.free[k]].Name].Correction = describeCorrection(share, onBound(correction.Point[k]))
	}
	r.Replicas = correction.Replicas
	r.History = s.model.Build(s.values(correction.Point))
	r.Truth = s.truth(correction.Point)
	r.Rescale(r.Settings.Scale())
}

func (s *summit) addIntervals(ctx context.Context, r *Result, correction uncertainty.Correction) (err error) {
	sampling := correction.Carried.Covariance(s.variance.Matrix)
	covariance := mat.DenseCopyOf(sampling)
	if correction.Noise != nil {
		covariance.Add(covariance, correction.Noise)
	}
	method := Sandwich
	if s.tooFew() {
		method = ParametricBootstrap
	}
	if s.Settings.Bootstrap > 0 {
		method = Bootstrap
		err = s.bootstrap(ctx, r, correction, sampling)
	} else {
		err = s.intervals(ctx, r, correction, sampling, covariance)
	}
	if err != nil {
		return err
	}
	r.Intervals = &Intervals{Level: uncertainty.Level, Method: method, Regions: s.places.count}
	r.describe()
	r.Bands = s.bands(r, correction.Point, covariance)
	return nil
}

// simulate does all that needs replicas: the correction, and the variance of the
// gradient where the data are too short to show it.
func (s *summit) simulate(ctx context.Context) (c uncertainty.Correction, err error) {
	c.Point, c.Carried = s.peak.Point, s.peak
	if !s.Settings.Correct && !s.tooFew() {
		return c, nil
	}
	done, size := 0, s.roundSize()
	total := 3 * size
	if s.Settings.Correct {
		total += size
	}
	s.announce("replicas", done, total)
	objective, err := s.replicaObjective()
	if err != nil {
		return c, err
	}
	replicas := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		s.announce("replicas", done, total)
		done += len(batch.Points)
		return objective(ctx, batch)
	}
	if s.Settings.Correct {
		// Pairs among n haplotypes grow as n squared, and what they tell about as n.
		c, err = s.peak.Correct(ctx, replicas, size, math.Sqrt(float64(len(s.Data.Tracks))))
	} else {
		c.Variance, err = s.peak.ReplicaVariance(ctx, replicas, total)
	}
	if s.tooFew() {
		s.variance = c.Variance
	}
	return c, err
}

func describeCorrection(share float64, stoppedByBound bool) Corrected {
	const nearlyAll = 0.8
	switch {
	case share == 0:
		return NotCorrected
	case share < nearlyAll || stoppedByBound:
		return PartlyCorrected
	}
	return FullyCorrected
}
