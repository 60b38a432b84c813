// Package uncertainty finds how far a fit may be from the truth: its bias, by
// simulation, and its sampling error, from the scores of long regions. It works
// in the unit cube of a search and knows no genetics.
package uncertainty

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

const (
	// The curvature is measured probeErrors standard errors to either side, but no
	// more than longestProbe in logarithms. A shorter step would see the small
	// kinks that the moving time grid leaves.
	probeErrors  = 2
	longestProbe = 0.15
	// An axis that proves too flat to measure is given at most this share of
	// the median axis's curvature, against the variance of its score.
	flattest = 0.2
	// ridge, a share of each diagonal entry, makes a curvature invertible. A
	// direction that the data leave open then gets a huge variance.
	ridge = 1e-9
	// nuisancePrecision, in logarithms, keeps a nuisance that fades out from making all else uncertain.
	nuisancePrecision = 1
)

// Peak is the shape of a log-likelihood near its maximum.
type Peak struct {
	Point []float64
	// LogUnit holds, for each coordinate, the step that adds 1 to its parameter's logarithm.
	LogUnit []float64
	// Held marks the coordinates that lie on a bound.
	Held []bool
	// Feasible reports whether a point of the cube describes a model.
	Feasible func([]float64) bool
	// Gradient is that of the log-likelihood alone.
	Gradient []float64
	// Residual, unless nil, is the gradient that a search left, with the penalty's. A correction takes the step that it calls for.
	Residual []float64
	// PenaltyHessian is the curvature of the penalty, which may be nil.
	PenaltyHessian *mat.Dense
	// Dependence, if above 1, is the factor by which the penalty was raised to match a log-likelihood of dependent data.
	Dependence float64
	// Nuisance, unless nil, marks the coordinates that are of no interest in themselves.
	Nuisance []bool
	// Centring, unless nil, is a move that follows the search. Covariances and corrections allow for it.
	Centring *Centring

	curvature *mat.Dense // of minus the log-likelihood alone
}

// Inherit takes the curvature of a peak nearby, instead of measuring it.
func (p *Peak) Inherit(nearby *Peak) { p.curvature = nearby.curvature }

// Assume takes a curvature that is known already.
func (p *Peak) Assume(curvature mat.Matrix) { p.curvature = mat.DenseCopyOf(curvature) }

// Measure finds the curvature from differences of the gradient along the axes of
// the variance of the score, which is the curvature but for a factor in each
// direction. Where it cannot measure, it assumes the typical factor. It measures
// at most mostAxes, the narrowest.
//
// Outlying regions raise the variance along their direction without limit, and
// leave the curvature as it is. So a factor is believed however small it is,
// as long as the curvature itself is enough to measure.
func (p *Peak) Measure(ctx context.Context, logLikelihood search.Objective, scoreVariance mat.Symmetric, mostAxes int) error {
	axes, probes, lengths := p.probes(scoreVariance, mostAxes)
	p.curvature = mat.DenseCopyOf(scoreVariance)
	if len(axes) == 0 {
		return nil
	}
	scores, err := logLikelihood(ctx, search.Batch{Points: probes, WantSlopes: true})
	if err != nil {
		return err
	}
	// In the basis of the axes, the variance of the score is the identity.
	measured := mat.NewSymDense(len(axes), nil)
	for i, axis := range axes {
		drop := times(scoreVariance, axis)
		if below, above := scores[2*i], scores[2*i+1]; below.Feasible && above.Feasible {
			floats.ScaleTo(drop, 1/lengths[i], floats.SubTo(drop, below.Gradient(), above.Gradient()))
		}
		for j, other := range axes {
			measured.SetSym(i, j, measured.At(i, j)+floats.Dot(other, drop)/2)
		}
		measured.SetSym(i, i, measured.At(i, i)+floats.Dot(axis, drop)/2)
	}
	var eigen mat.EigenSym
	var turned, directions, gradients mat.Dense
	if !eigen.Factorize(measured, true) {
		return errors.New("the curvature of the log-likelihood cannot be decomposed")
	}
	factors := eigen.RawValues()
	typical := factors[len(factors)/2]
	if !(typical > 0) { // not a maximum
		return nil
	}
	eigen.VectorsTo(&turned)
	directions.Mul(mat.NewDense(len(axes), len(p.Point), slices.Concat(axes...)).T(), &turned)
	gradients.Mul(scoreVariance, &directions)
	p.curvature.Scale(typical, p.curvature)
	for k, factor := range factors {
		least := min(p.unitCurvature(mat.Col(nil, k, &directions)), flattest*typical)
		p.curvature.RankOne(p.curvature, max(factor, least)-typical, gradients.ColView(k), gradients.ColView(k))
	}
	return nil
}

// unitCurvature is the curvature along a step that gives a standard error of 1, in logarithms.
func (p *Peak) unitCurvature(step []float64) float64 {
	logs := floats.DivTo(make([]float64, len(step)), step, p.LogUnit)
	return floats.Dot(logs, logs)
}

// probes returns axes one standard error long, and for each a point on either
// side of the peak. Those lie lengths[i] axes apart.
func (p *Peak) probes(scoreVariance mat.Symmetric, mostAxes int) (axes, points [][]float64, lengths []float64) {
	free := p.Free()
	if len(free) == 0 {
		return nil, nil, nil
	}
	scaled := mat.NewSymDense(len(free), nil)
	for a, i := range free {
		for b, j := range free {
			scaled.SetSym(a, b, scoreVariance.At(i, j)*p.LogUnit[i]*p.LogUnit[j])
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	if !eigen.Factorize(scaled, true) {
		return nil, nil, nil
	}
	eigen.VectorsTo(&vectors)
	for k, precision := range slices.Backward(eigen.RawValues()) {
		if !(precision > 0) || len(axes) == mostAxes {
			break
		}
		spread := 1 / math.Sqrt(precision)
		axis := make([]float64, len(p.Point))
		for a, i := range free {
			axis[i] = vectors.At(a, k) * spread * p.LogUnit[i]
		}
		reach := min(probeErrors, longestProbe/spread)
		below, above := p.room(axis, -reach), p.room(axis, reach)
		if above-below > reach/2 {
			axes = append(axes, axis)
			lengths = append(lengths, above-below)
			points = append(points, p.Towards(axis, below), p.Towards(axis, above))
		}
	}
	return axes, points, lengths
}

// room halves a multiple of a step until it leads to a feasible point of the cube.
func (p *Peak) room(step []float64, multiple float64) float64 {
	const mostHalvings = 10
	point := make([]float64, len(step))
	for range mostHalvings {
		floats.AddScaledTo(point, p.Point, multiple, step)
		if floats.Min(point) >= 0 && floats.Max(point) <= 1 && p.Feasible(point) {
			return multiple
		}
		multiple /= 2
	}
	return 0
}

func (p *Peak) isNuisance(coordinate int) bool { return p.Nuisance != nil && p.Nuisance[coordinate] }

// Free lists the coordinates that are not held.
func (p *Peak) Free() (coordinates []int) {
	for i, held := range p.Held {
		if !held {
			coordinates = append(coordinates, i)
		}
	}
	return coordinates
}

// regularised adds to a curvature or a variance what the penalty and the ridge contribute.
func (p *Peak) regularised(m mat.Matrix) *mat.Dense {
	const leastEntry = 1e-30
	sum := mat.DenseCopyOf(m)
	if p.PenaltyHessian != nil {
		sum.Add(sum, p.PenaltyHessian)
	}
	for i := range p.Point {
		sum.Set(i, i, sum.At(i, i)+ridge*p.curvature.At(i, i)+leastEntry)
		if p.isNuisance(i) {
			sum.Set(i, i, sum.At(i, i)+nuisancePrecision/(p.LogUnit[i]*p.LogUnit[i]))
		}
	}
	return sum
}

// response is the matrix that turns a change of the gradient into a move of the
// peak, when the held coordinates stay and each other is tied down by damping.
func (p *Peak) response(held []bool, damping float64) *mat.Dense {
	n := len(p.Point)
	m := p.regularised(p.curvature)
	unit := make([]float64, n)
	for i := range n {
		m.Set(i, i, m.At(i, i)+damping/(p.LogUnit[i]*p.LogUnit[i]))
		if held == nil || !held[i] {
			unit[i] = 1 / math.Sqrt(math.Abs(m.At(i, i)))
		}
	}
	rescale := func(i, j int, value float64) float64 { return value * unit[i] * unit[j] }
	m.Apply(rescale, m)
	for i := range n {
		if unit[i] == 0 {
			m.Set(i, i, 1)
		}
	}
	_ = m.Inverse(m) // its only error is a warning of the condition, which the ridge bounds
	m.Apply(rescale, m)
	return m
}

// Shift is how far the peak would move if its gradient changed by so much.
func (p *Peak) Shift(change []float64) []float64 { return times(p.response(p.Held, 0), change) }

// Converged is the point to which the residual gradient leads, when each coordinate is tied down by damping.
func (p *Peak) Converged(damping float64) []float64 {
	if p.Residual == nil {
		return p.Point
	}
	return p.Towards(times(p.response(p.Held, damping), p.Residual), 1)
}

// Covariance is the Godambe (sandwich) estimate, given the variance of the gradient. If
// that is nil, it is taken to equal the curvature, as for independent data.
func (p *Peak) Covariance(variance *mat.SymDense) *mat.Dense {
	if variance == nil {
		return p.Centring.covariance(p.response(nil, 0))
	}
	return p.Centring.covariance(sandwich(p.response(nil, 0), p.filling(variance)))
}

// filling is the variance of the gradient with that of the penalty's pull, which varies as much more as the data's does.
func (p *Peak) filling(variance *mat.SymDense) *mat.Dense {
	filling := p.regularised(variance)
	if p.Dependence > 1 {
		var more mat.Dense
		more.Scale(p.Dependence-1, p.PenaltyHessian)
		filling.Add(filling, &more)
	}
	return filling
}

// Inflation gives, for each coordinate, the ratio of its Godambe variance to that for independent data, and at least 1.
// Along a flat ridge both would be noise, so each coordinate is tied down by damping.
func (p *Peak) Inflation(variance *mat.SymDense, damping float64) []float64 {
	response := p.response(nil, damping)
	godambe := p.Centring.covariance(sandwich(response, p.filling(variance)))
	independent := p.Centring.covariance(sandwich(response, p.regularised(p.curvature)))
	ratios := make([]float64, len(p.Point))
	for k := range ratios {
		ratios[k] = max(godambe.At(k, k)/independent.At(k, k), 1)
	}
	return ratios
}

func sandwich(bread, filling mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Product(bread, filling, bread.T())
	return &product
}

func minus(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

func times(m mat.Matrix, vector []float64) []float64 {
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(vector), vector))
	return product.RawVector().Data
}
