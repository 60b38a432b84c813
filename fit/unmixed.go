package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// Two small populations that mix fast look like one large one, so gene flow can stand in for an ancestor. Such a
// history also makes up for some of the Markov chain's error, and beats a true split by an amount that grows with the data.
// So a fit whose populations mix before they merge is repeated from a clean split, and must win by more than that.

// isMixed reports whether some populations share their ancestry by the time that they merge.
func isMixed(history demography.Demography) bool {
	return len(history.SeenSplits()) < len(history.Splits())
}

func (m maximum) isMixed() bool { return isMixed(m.space.history(m.point())) }

// sharedByFlow adds up the ancestry that each two populations share just before the first split.
func sharedByFlow(history demography.Demography) (sum float64) {
	splits := history.Splits()
	for a := 0; a < history.Epochs[0].Populations() && len(splits) > 0; a++ {
		for b := range a {
			sum += history.SharedAncestry(b, a, math.Nextafter(splits[0], 0))
		}
	}
	return sum
}

// preferUnmixed returns a maximum whose splits are seen, with a mixed one among its optima, unless that is clearly
// better. Only a corrected fit by the default search does so, since the others promise the maximum itself.
func (p *problem) preferUnmixed(ctx context.Context, mle maximum) (maximum, error) {
	if p.opts.Uncorrected || p.opts.Optimizer != nil || mle.stop != search.Converged || !mle.isMixed() {
		return mle, nil
	}
	p.announce(mle, StageCleanSplit, 0, 0)
	clean, err := p.cleanSplit(ctx, mle, mle.best.LogLikelihood-p.spuriousLead())
	if clean.point == nil || err != nil {
		return mle, err
	}
	var unmixed maximum
	if mle.nuisances == nil {
		unmixed, err = p.searchOn(ctx, mle, mle.grid.States, clean.point)
	} else {
		unmixed, err = p.scoreOn(ctx, mle, clean.point, nuisanceGain*float64(len(clean.point)))
	}
	if err == nil && (unmixed.isMixed() || unmixed.stop != search.Converged) {
		const noStep = math.MaxFloat32 // nothing stopped it on the way back, so it stays clean
		unmixed, err = p.scoreOn(ctx, unmixed, clean.point, noStep)
	}
	if err != nil || unmixed.isMixed() {
		return mle, err
	}
	return p.preferring(unmixed, mle), nil
}

// ownError is the most log-likelihood that the likelihood's own errors may give to gene flow, or take from it.
func (p *problem) ownError() float64 {
	return p.thresholds.flowGain.Value * float64(p.data.Counts().Different)
}

// spuriousLead is the most log-likelihood that gene flow may gain on a clean split, by the likelihood's own errors and by chance.
func (p *problem) spuriousLead() float64 {
	// The root of twice a lead is about normal.
	root := math.Sqrt(2*p.ownError()) + criticalRoot*math.Sqrt(p.overcount())
	return root * root / 2
}

// scoreOn climbs by Fisher scoring from another start in the space of a maximum, until a step would gain too little.
func (p *problem) scoreOn(ctx context.Context, from maximum, start []float64, leastGain float64) (maximum, error) {
	s := &searcher{problem: p, found: from}
	s.found.trace = slices.Clip(from.trace)
	plan := ascent{stage: StageCleanSplit, scope: allData, space: from.space, dependence: p.overcount(), leastGain: leastGain}
	top, err := s.scoreUp(ctx, plan, start)
	s.found.adaptation = from.adaptation
	if from.nuisances != nil {
		gain := from.nuisances.gain + top.logLikelihood - from.best.LogLikelihood
		s.found.nuisances = &nuisanceFit{before: from.nuisances.before, gain: gain, curvature: top.curvature}
	}
	return s.found, err
}

// preferring lists a mixed maximum, and the optima that were found beside it, as those of an unmixed one.
func (p *problem) preferring(unmixed, mixed maximum) maximum {
	unmixed.optima = append([]Optimum{{Parameters: mixed.space.named(mixed.best.Values)}}, mixed.optima...)
	for i := range unmixed.optima {
		unmixed.optima[i].Behind += unmixed.best.LogLikelihood - mixed.best.LogLikelihood
	}
	unmixed.applied = unmixed.applied.with(p.thresholds.flowGain)
	return unmixed
}

// cleanSplit climbs with all gene flow at its least. It has no point if the model has none to hold, or if the climb stays below a level.
func (p *problem) cleanSplit(ctx context.Context, mle maximum, level float64) (origin, error) {
	const roughly = 0.1 // in log-likelihood
	s := mle.space
	start, flows := mle.asCleanSplit()
	if flows == nil || len(s.model.Penalty) > 0 {
		return origin{}, nil
	}
	objective, err := p.mixedPrecision(s, mle.grid)
	if err != nil {
		return origin{}, err
	}
	top, err := objective.within(roughly).ascendFromLeast(ctx, start, flows, func(start []float64) search.Strategy {
		return untilOutOfReach(newton.New(start, roughly), level)
	})
	if errors.Is(err, search.ErrNoFeasiblePoint) || err == nil && top.Score.Value < level {
		return origin{}, nil
	}
	return origin{top.Best, top.Score.Value}, err
}

// asCleanSplit guesses a history whose first split is where the maximum's closest populations came apart. It also lists the coordinates of gene flow.
func (m maximum) asCleanSplit() (start []float64, flows []int) {
	s, fitted := m.space, m.space.history(m.point())
	values, guessed := s.values(s.start()), s.history(s.start()).Splits()
	apart := math.Inf(1)
	for a := range fitted.Epochs[0].Populations() {
		for b := range a {
			apart = min(apart, fitted.SeparationTime(b, a, 0.5))
		}
	}
	if len(guessed) == 0 || math.IsInf(apart, 1) {
		return nil, nil
	}
	mixed, stretch := m.isMixed(), apart/guessed[0]
	for k, i := range s.free {
		switch kind := s.parameters[i].Kind; {
		case s.isFlow(i):
			flows = append(flows, k)
		case kind == demography.Time:
			values[i] *= stretch
		case !mixed || kind == demography.OfGenome: // mixing takes the rates far from those of a split
			values[i] = m.best.Values[i]
		}
	}
	return s.point(values), flows
}
