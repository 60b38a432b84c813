package fit

import (
	"context"
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// Refit is [Maximize] made cheap enough to repeat on many data sets. If simpler,
// which may be nil, is a fit of a smaller model to the same data, the parameters
// that the two models share start from it. Absolute differences are taken as squares,
// with weights that depend only on the number of pairs, so that all such fits have one smoothing.
// It fits no nuisance: the genome is as Options state it, with the dead time and the rare artefacts that every search assumes.
func Refit(ctx context.Context, data *align.Dataset, model *demography.Model, opts Options, simpler *Result) (*Result, error) {
	return searchOnly(data, model, opts, func(p *problem) (*problem, maximum, error) {
		stated := p.inGenome(p.assumedGenome())
		mle, err := stated.refit(ctx, simpler)
		if err != nil {
			stated.close()
		}
		return stated, mle, err
	})
}

func (p *problem) refit(ctx context.Context, simpler *Result) (maximum, error) {
	s, space := p.newSearcher(), p.space
	if adapts(space.model) {
		err := s.refitSmooth(ctx, simpler)
		return s.found, err
	}
	starts := space.startsNear(simpler)
	few := len(space.free) <= p.thresholds.refitParameters.count() || simpler != nil && len(starts) == 1
	// Gene flow makes for several peaks, which guesses alone often miss.
	if few && (simpler != nil || !slices.ContainsFunc(space.free, space.isFlow)) {
		err := s.race(ctx, starts...)
		if !errors.Is(err, search.ErrNoFeasiblePoint) {
			s.found.applied = s.found.applied.with(p.thresholds.refitParameters)
			return s.found, err
		}
	}
	err := s.searchAll(ctx)
	return s.found, err
}

func (s *space) isFlow(parameter int) bool {
	kind := s.parameters[parameter].Kind
	return kind == demography.MigrationRate || kind == demography.Proportion
}

// startsNear takes what it can from a simpler fit, if there is one. For the rest
// it makes two guesses: weak gene flow until lately, and strong gene flow long
// ago. One or the other leads to nearly every peak that a whole search finds.
// If all the rest have a given start, it needs no guess.
func (s *space) startsNear(simpler *Result) [][]float64 {
	const (
		timeFactor = 4
		flowFactor = 10
	)
	if simpler == nil {
		return [][]float64{s.start()}
	}
	recent, ancient, given := s.values(s.start()), s.values(s.start()), s.values(s.start())
	first, allGiven := true, true
	for _, i := range s.free {
		p := s.parameters[i]
		known := simpler.Estimate(p.Name)
		shared := known != nil && !known.Fixed && !known.Derived
		allGiven = allGiven && (shared || p.HasValue)
		switch {
		case shared:
			recent[i], ancient[i], given[i] = known.MLE, known.MLE, known.MLE
		case p.Kind == demography.Time && first:
			recent[i] /= timeFactor
			first = false
		case p.Kind == demography.Time:
			ancient[i] *= timeFactor
		case s.isFlow(i):
			recent[i], ancient[i] = recent[i]/flowFactor, ancient[i]*flowFactor
		}
	}
	if allGiven {
		return [][]float64{s.point(given)}
	}
	starts := [][]float64{s.point(recent), s.point(ancient)}
	if s.started {
		starts = append(starts, s.start())
	}
	return starts
}
