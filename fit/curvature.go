package fit

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// peak is a maximum, and the shape of the log-likelihood around it.
type peak struct {
	mle   maximum
	shape *uncertainty.Peak
	// variance is that of the score. It is empty if the regions are too few to show it.
	variance uncertainty.Variance
	applied  applied
}

// measureCurvature finds the information and the variance of the score. A finer grid hardly
// changes either, so they are kept from a coarser peak, unless that is wide and may have slid along a ridge.
func (p *problem) measureCurvature(ctx context.Context, mle maximum, coarser *peak) (peak, error) {
	p.announce(mle, StageCurvature, 0, 1)
	pk := peak{mle: mle, shape: mle.peakShape()}
	pull, _ := mle.space.penaltyDerivatives(pk.shape.Point)
	if coarser != nil && p.isNarrow(*coarser) && slices.Equal(coarser.shape.LogUnit, pk.shape.LogUnit) {
		pk.shape.Inherit(coarser.shape)
		pk.shape.Gradient, pk.variance, pk.applied = pull, coarser.variance, coarser.applied
		return pk, nil
	}

	score, centring, err := p.scoreAndCentre(ctx, mle)
	if err != nil {
		return peak{}, err
	}
	pk.shape.Centring = centring
	pk.shape.Gradient = score.Gradient()
	if mle.nuisances != nil {
		pk.shape.Residual = floats.SubTo(pull, pk.shape.Gradient, pull)
	}
	if !p.fewRegions() {
		pk.variance = uncertainty.RegionVariance(score.Slopes)
	}
	if mle.adaptation != nil && mle.adaptation.information != nil {
		pk.shape.Assume(mle.adaptation.information)
		return pk, nil
	}

	if mle.space.genome.HasClasses() {
		// These differences are one-sided, and some so short that single precision would move a standard error by a tenth.
		data, err := p.composite(byRegion, mle.grid)
		if err != nil {
			return peak{}, err
		}
		pk.shape.Assume(mle.nuisances.curvature)
		return pk, pk.shape.Sharpen(ctx, p.opts.Remember(data.logLikelihood(mle.space)))
	}

	t := p.thresholds
	axes := pk.variance.Matrix
	if p.fewRegions() || p.regions().count < t.regionsPerParameter.count()*len(mle.space.free) {
		axes, err = p.varianceOfPieces(ctx, mle)
		if err != nil {
			return peak{}, err
		}
		if !p.fewRegions() {
			pk.applied = pk.applied.with(t.regionsPerParameter)
		}
	}
	data, err := p.composite(forCurvature, p.inSingle(mle.grid))
	if err != nil {
		return peak{}, err
	}
	if slices.ContainsFunc(data.components, func(c component) bool { return c.share < 1 }) {
		pk.applied = pk.applied.with(t.thinningGaps)
	}
	if len(pk.shape.Free()) > t.mostAxes.count() {
		pk.applied = pk.applied.with(t.mostAxes)
	}
	err = pk.shape.Measure(ctx, p.opts.Remember(data.logLikelihood(mle.space)), axes, t.mostAxes.count())
	return pk, err
}

// isNarrow reports whether the data fix every coordinate of a peak well.
func (p *problem) isNarrow(pk peak) bool {
	return !slices.Contains(p.weakCoordinates(pk, pk.shape.Covariance(pk.variance.Matrix)), true)
}

func (m maximum) peakShape() *uncertainty.Peak {
	s, point := m.space, m.point()
	shape := &uncertainty.Peak{Point: point, Feasible: func(point []float64) bool {
		_, err := s.model.Resolve(s.values(point))
		return err == nil
	}}
	for k, unit := range point {
		shape.Held = append(shape.Held, onBound(unit))
		shape.LogUnit = append(shape.LogUnit, 1/s.logSpan(k))
	}
	if m.adaptation != nil {
		shape.PenaltyHessian, shape.Dependence = s.stiffness(point, m.adaptation.dependence), m.adaptation.dependence
	} else if len(s.model.Penalty) > 0 {
		_, shape.PenaltyHessian = s.penaltyDerivatives(point)
	}
	for _, i := range s.free {
		shape.Nuisance = append(shape.Nuisance, s.parameters[i].Kind == demography.OfGenome)
	}
	return shape
}

var errInfeasible = errors.New("the best point lies on the edge of what the model allows")

// scoreAt gives the log-likelihood and its gradient at a maximum, and the share of the data that they cover.
func (p *problem) scoreAt(
	ctx context.Context, mle maximum, scope scope, grid likelihood.Options,
) (search.Score, float64, error) {
	data, err := p.composite(scope, grid)
	if err != nil {
		return search.Score{}, 0, err
	}
	score, err := p.slopesAt(ctx, mle, data)
	return score, data.share, err
}

func (p *problem) slopesAt(ctx context.Context, mle maximum, data composite) (search.Score, error) {
	batch := search.Batch{Points: [][]float64{mle.point()}, WantSlopes: true}
	scores, err := p.opts.Remember(data.logLikelihood(mle.space))(ctx, batch)
	if err != nil {
		return search.Score{}, err
	}
	if !scores[0].Feasible {
		return search.Score{}, errInfeasible
	}
	return scores[0], nil
}

// varianceOfPieces stands in for the variance of the score where regions are few.
func (p *problem) varianceOfPieces(ctx context.Context, mle maximum) (*mat.SymDense, error) {
	score, share, err := p.scoreAt(ctx, mle, largeSample, p.inSingle(mle.grid))
	if err != nil {
		return nil, err
	}
	variance := newton.Scatter(score.Slopes)
	variance.ScaleSym(1/share, variance)
	return variance, nil
}
