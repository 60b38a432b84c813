package fit

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
	"github.com/coalswarm/coalswarm/search/newton"
)

// summit is a fit whose search has ended, with the shape of its best peak.
type summit struct {
	*fitter
	*regions
	// byRegion scores the layout's blocks.
	byRegion likelihood.Evaluator
	peak     *uncertainty.Peak
	// variance is that of the gradient. It is empty until known.
	variance uncertainty.Variance
}

// survey measures the peak at the best point. A finer grid hardly changes the
// curvature, so that is kept from the summit on a coarser one, if there was one.
func (f *fitter) survey(ctx context.Context, g *regions, coarser *summit) (*summit, error) {
	f.announce("curvature", 0, 1)
	all, err := f.level(auto.AllData)
	if err != nil {
		return nil, err
	}
	s := &summit{fitter: f, regions: g, byRegion: all.evaluator, peak: f.peakAt(f.point(f.best.Values))}
	if len(g.layout.Blocks) != len(f.blocks) { // long blocks were cut
		if s.byRegion, err = f.Backend(g.layout.Blocks, f.grid); err != nil {
			return nil, err
		}
	}
	logLikelihood := f.Remember(f.logLikelihood(s.byRegion, g.blocks))
	slopes, err := s.slopesAtPeak(ctx, logLikelihood)
	if err != nil {
		return nil, err
	}
	if s.peak.Gradient = slopes.Gradient(); !g.tooFew() {
		s.variance = uncertainty.RegionVariance(slopes.Slopes)
	}
	if coarser != nil && slices.Equal(coarser.peak.Fold, s.peak.Fold) {
		s.peak.Inherit(coarser.peak)
		return s, nil
	}
	scatter := s.variance.Matrix
	if g.tooFew() || g.blocks.count < 5*len(f.free) {
		if scatter, err = s.scatterOfPieces(ctx); err != nil {
			return nil, err
		}
	}
	if logLikelihood, err = f.thinned(logLikelihood); err != nil {
		return nil, err
	}
	return s, s.peak.Measure(ctx, logLikelihood, scatter)
}

// thinned replaces the slopes of large data by those of a sample, scaled up. Its
// gradient is off by nearly a constant, which leaves the curvature as it is.
func (f *fitter) thinned(all search.Objective) (search.Objective, error) {
	const enoughGaps, leastShare = 1_500_000, 4
	gaps := countGaps(f.blocks)
	if gaps < 2*enoughGaps {
		return all, nil
	}
	every := min(gaps/enoughGaps, leastShare)
	var blocks []align.Block
	for i := 0; i < len(f.blocks); i += every {
		blocks = append(blocks, f.blocks[i])
	}
	if len(blocks) < mostRegions { // too few to stand for the rest
		return all, nil
	}
	part, err := f.newLevel(blocks, f.grid)
	part.terms.weights = slices.Repeat([]float64{1 / part.share}, part.terms.count)
	return f.Remember(f.logLikelihood(part.evaluator, part.terms)), err
}

func (s *space) peakAt(point []float64) *uncertainty.Peak {
	p := &uncertainty.Peak{Point: point, Feasible: func(point []float64) bool {
		_, err := s.model.Resolve(s.values(point))
		return err == nil
	}}
	for k, unit := range point {
		p.Held, p.Fold = append(p.Held, onBound(unit)), append(p.Fold, 1/s.folds(k))
	}
	if s.model.Penalty != nil {
		_, p.Stiffness = s.penaltyDerivatives(point)
	}
	return p
}

func (s *summit) slopesAtPeak(ctx context.Context, objective search.Objective) (search.Score, error) {
	scores, err := objective(ctx, search.Batch{Points: [][]float64{s.peak.Point}, WantSlopes: true})
	if err != nil {
		return search.Score{}, err
	} else if !scores[0].Feasible {
		return search.Score{}, errors.New("the best point lies on the edge of what the model allows")
	}
	return scores[0], nil
}

// scatterOfPieces stands in for the variance of the gradient where regions are few.
func (s *summit) scatterOfPieces(ctx context.Context) (*mat.SymDense, error) {
	pieces, err := s.level(auto.LargeSample)
	if err != nil {
		return nil, err
	}
	score, err := s.slopesAtPeak(ctx, s.Remember(s.logLikelihood(pieces.evaluator, pieces.terms)))
	if err != nil {
		return nil, err
	}
	scatter := newton.Scatter(score.Slopes)
	scatter.ScaleSym(1/pieces.share, scatter)
	return scatter, nil
}
