package uncertainty

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// Sharpen corrects an assumed curvature where the coordinates of interest depend on it, at one gradient
// for each. It probes the directions in which they move while the nuisances follow them.
func (p *Peak) Sharpen(ctx context.Context, logLikelihood search.Objective) error {
	steps := p.stepsOfInterest()
	var probes [][]float64
	for _, step := range steps {
		probes = append(probes, p.Towards(step, 1))
	}
	if probes == nil {
		return nil
	}
	scores, err := logLikelihood(ctx, search.Batch{Points: probes, WantSlopes: true})
	if err != nil {
		return err
	}
	var secants []newton.Secant
	var measured, assumed float64
	for i, score := range scores {
		if score.Feasible {
			secant := newton.Secant{Step: minus(probes[i], p.Point), Drop: minus(p.Gradient, score.Gradient())}
			measured += floats.Dot(secant.Step, secant.Drop)
			assumed += floats.Dot(secant.Step, times(p.curvature, secant.Step))
			secants = append(secants, secant)
		}
	}
	n := len(p.Point)
	curvature := mat.NewSymDense(n, p.curvature.RawMatrix().Data)
	if measured > 0 && assumed > 0 {
		curvature.ScaleSym(measured/assumed, curvature)
	}
	for i, secant := range secants {
		secant.Update(curvature)
		// An update undoes the earlier ones, unless the steps are conjugate under the true curvature too.
		if along := floats.Dot(secant.Step, secant.Drop); along > 0 {
			for _, later := range secants[i+1:] {
				share := floats.Dot(later.Step, secant.Drop) / along
				floats.AddScaled(later.Step, -share, secant.Step)
				floats.AddScaled(later.Drop, -share, secant.Drop)
			}
		}
	}
	p.Assume(curvature)
	return nil
}

// stepsOfInterest are conjugate, so that what one teaches leaves the others as they are.
func (p *Peak) stepsOfInterest() (steps [][]float64) {
	covariance := p.response(p.Held, 0)
	for _, k := range p.Free() {
		variance := covariance.At(k, k)
		if p.isNuisance(k) || !(variance > 0) {
			continue
		}
		step := mat.Col(nil, k, covariance)
		column := mat.VecDenseCopyOf(covariance.ColView(k))
		covariance.RankOne(covariance, -1/variance, column, column)
		floats.Scale(probeErrors/math.Sqrt(variance), step)
		floats.Scale(min(1, longestProbe/math.Sqrt(p.unitCurvature(step))), step)
		forwards, backwards := p.room(step, 1), p.room(step, -1)
		if forwards < -backwards {
			forwards = backwards
		}
		if forwards != 0 {
			floats.Scale(forwards, step)
			steps = append(steps, step)
		}
	}
	return steps
}
