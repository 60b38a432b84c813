package fit

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// The spectrum takes linked sites for independent ones, and so would count for too much beside the HMMs. Its
// weight makes each term overstate its own information alike, along the directions that the data fix.

// guessWeight follows the weights that are measured, which grow as the diploids repeat each other.
func guessWeight(data *align.Dataset) float64 {
	return toDigits(0.05*math.Sqrt(float64(len(data.Tracks))), 2)
}

func (o Options) checkSpectrumWeight() error {
	const most = 1e6
	if !(o.SpectrumWeight >= 0 && o.SpectrumWeight <= most) {
		return &OptionError{"SpectrumWeight", fmt.Errorf("it must be 0, to have it measured, or up to %g", float64(most))}
	}
	return nil
}

// weighed returns the problem with the weight that a rough fit shows, if it has a spectrum without a stated one.
// If ctx ends or nothing is feasible, it leaves that for the search to report.
func (p *problem) weighed(ctx context.Context) (*problem, error) {
	if p.spectrum == nil || p.opts.SpectrumWeight > 0 || p.fewRegions() {
		return p, nil
	}
	factor, err := p.measureWeight(ctx)
	if ctx.Err() != nil || errors.Is(err, search.ErrNoFeasiblePoint) || errors.Is(err, errInfeasible) {
		return p, nil //nolint:nilerr // the search meets the same, and reports it
	}
	term := p.spectrum.Term
	term.Weight = toDigits(term.Weight*factor, 2) // so that every processor finds the same
	return p.withSpectrum(term, p.spectrum.observed), err
}

// termShape is the curvature of one term, and the variance of its score.
type termShape struct{ information, variance mat.Matrix }

// measureWeight gives the factor by which to change it.
func (p *problem) measureWeight(ctx context.Context) (float64, error) {
	const rounds, mostFactor = 4, 30
	rough, err := p.newSearcher().climbSample(ctx, p.roughStarts())
	if err != nil {
		return 1, err
	}
	at := maximum{space: rough.space, grid: p.grid, best: Round{Values: rough.space.values(rough.point)}}
	pairs, err := p.shapeOf(ctx, p.pairs, at)
	if err != nil {
		return 1, err
	}
	sites, err := p.shapeOf(ctx, p.spectrum, at)
	if err != nil {
		return 1, err
	}
	factor := 1.0
	for range rounds {
		var both mat.Dense
		both.Scale(factor, sites.information)
		both.Add(&both, pairs.information)
		covariance := rough.space.laplace(rough.point, &both, p.overcount())
		next := pairs.dependence(covariance) / sites.dependence(covariance)
		if math.IsNaN(next) { // one term bears on no free parameter
			break
		}
		factor = min(max(next, 1.0/mostFactor), mostFactor)
	}
	return factor, nil
}

func (p *problem) shapeOf(ctx context.Context, t term, at maximum) (termShape, error) {
	scatter := func(scope scope) (search.Score, float64, error) {
		c, err := t.onData(scope, at.grid)
		if err != nil {
			return search.Score{}, 0, err
		}
		score, err := p.slopesAt(ctx, at, composite{components: []component{c}, share: c.share})
		return score, c.share, err
	}
	regions, _, err := scatter(byRegion)
	if err != nil {
		return termShape{}, err
	}
	scope := largeSample
	if t != p.pairs {
		scope = allData
	}
	pieces, share, err := scatter(scope)
	if err != nil {
		return termShape{}, err
	}
	information := newton.Scatter(pieces.Slopes)
	information.ScaleSym(1/share, information)
	return termShape{information, uncertainty.RegionVariance(regions.Slopes).Matrix}, nil
}

// dependence is how many times a term counts the same information, along the directions of a covariance.
func (s termShape) dependence(covariance mat.Matrix) float64 {
	var varied, informed mat.Dense
	varied.Mul(covariance, s.variance)
	informed.Mul(covariance, s.information)
	return mat.Trace(&varied) / mat.Trace(&informed)
}
