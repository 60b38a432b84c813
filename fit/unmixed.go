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

// unevenRatesGain is the most, for each difference, that mixing gains by standing in for uneven rates, before those are fitted.
const unevenRatesGain = 2e-3

// isMixed reports whether some populations share their ancestry by the time that they merge.
func (m maximum) isMixed() bool {
	history := m.space.history(m.point())
	return len(history.SeenSplits()) < len(history.Splits())
}

// fitNuisancesOfBoth is fitNuisances, but ends at a split that is seen if a mixed maximum is not clearly better. That is then one of its optima.
func (p *problem) fitNuisancesOfBoth(ctx context.Context, mle maximum) (*problem, maximum, error) {
	mostGain := unevenRatesGain
	if p.opts.Genome.Ideal {
		mostGain = p.thresholds.mixingGain.Value
	}
	unmixed, found, err := p.searchUnmixed(ctx, mle, mostGain)
	if err != nil {
		return p, mle, err
	}
	if !found {
		return p.fitNuisances(ctx, mle)
	}
	mle.evaluations, mle.trace = unmixed.evaluations, unmixed.trace
	if p.mayBeChainsError(mle, unmixed) {
		return p.fitNuisances(ctx, p.preferring(unmixed, mle))
	}

	ofUnmixed, unmixed, err := p.fitNuisances(ctx, unmixed)
	if err != nil {
		return p, mle, err
	}
	ofUnmixed.close()
	mle.evaluations, mle.trace = unmixed.evaluations, unmixed.trace
	ofMixed, mixed, err := p.fitNuisances(ctx, mle)
	if err != nil || unmixed.isMixed() || !p.mayBeChainsError(mixed, unmixed) {
		return ofMixed, mixed, err
	}
	ofMixed.close()
	unmixed.evaluations, unmixed.trace = mixed.evaluations, mixed.trace
	return ofUnmixed, p.preferring(unmixed, mixed), nil
}

// searchUnmixed climbs from a clean split, unless that is behind a mixed maximum by more than a gain for each difference.
// Only a corrected fit by the default search has one, since the others promise the maximum itself.
func (p *problem) searchUnmixed(ctx context.Context, mle maximum, mostGain float64) (unmixed maximum, found bool, err error) {
	if p.opts.Uncorrected || p.opts.Optimizer != nil || mle.stop != search.Converged || !mle.isMixed() {
		return mle, false, nil
	}
	clean, err := p.cleanSplit(ctx, mle, mle.best.LogLikelihood-p.allowedLead(mostGain))
	if clean == nil || err != nil {
		return mle, false, err
	}
	unmixed, err = p.searchOn(ctx, mle, mle.grid.States, clean)
	unmixed.optima = nil
	return unmixed, err == nil && unmixed.stop == search.Converged && !unmixed.isMixed(), err
}

// allowedLead is the lead in log-likelihood that chance may give a fit which gains so much for each difference on average.
func (p *problem) allowedLead(gain float64) float64 {
	root := math.Sqrt(2*gain*float64(p.data.Counts().Different)) + criticalRoot*math.Sqrt(p.overcount())
	return root * root / 2
}

func (p *problem) mayBeChainsError(mixed, unmixed maximum) bool {
	return mixed.best.LogLikelihood-unmixed.best.LogLikelihood < p.allowedLead(p.thresholds.mixingGain.Value)
}

// preferring lists a mixed maximum, and the optima that were found beside it, as those of an unmixed one.
func (p *problem) preferring(unmixed, mixed maximum) maximum {
	unmixed.optima = append([]Optimum{{Parameters: mixed.space.named(mixed.best.Values)}}, mixed.optima...)
	for i := range unmixed.optima {
		unmixed.optima[i].Behind += unmixed.best.LogLikelihood - mixed.best.LogLikelihood
	}
	unmixed.applied = unmixed.applied.with(p.thresholds.mixingGain)
	return unmixed
}

// cleanSplit climbs with all gene flow at its least. It is nil if the model has none to hold, or if the climb stays below a level.
func (p *problem) cleanSplit(ctx context.Context, mle maximum, level float64) ([]float64, error) {
	const roughly = 0.1 // in log-likelihood
	s := mle.space
	start, flows := mle.asCleanSplit()
	if flows == nil || len(s.model.Penalty) > 0 {
		return nil, nil
	}
	objective, err := p.mixedPrecision(s, mle.grid)
	if err != nil {
		return nil, err
	}
	top, err := objective.within(roughly).ascendFromLeast(ctx, start, flows, func(start []float64) search.Strategy {
		return untilOutOfReach{newton.New(start, roughly), level}
	})
	if errors.Is(err, search.ErrNoFeasiblePoint) || err == nil && top.Score.Value < level {
		return nil, nil
	}
	return top.Best, err
}

// asCleanSplit guesses a history whose first split is where the maximum's populations came apart. It also lists the coordinates of gene flow.
func (m maximum) asCleanSplit() (start []float64, flows []int) {
	s, fitted := m.space, m.space.history(m.point())
	values, guessed := s.values(s.start()), s.history(s.start()).Splits()
	if len(guessed) == 0 {
		return nil, nil
	}
	mixed, stretch := m.isMixed(), fitted.SeparationTime(0, 1, 0.5)/guessed[0]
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

// untilOutOfReach is an ascent that ends once it is too slow to reach a level.
type untilOutOfReach struct {
	*newton.Climber
	level float64
}

func (u untilOutOfReach) Tell(scores []search.Score) {
	if u.Climber.Tell(scores); u.Score().Value+patience*u.Pace() < u.level {
		u.Stop()
	}
}

// ascendFromLeast climbs with some coordinates, given in order, held at their lower bounds. The result has all the coordinates.
func (m mixedPrecision) ascendFromLeast(
	ctx context.Context, start []float64, held []int, climber func(start []float64) search.Strategy,
) (search.Result, error) {
	start = slices.Clone(start)
	for _, k := range slices.Backward(held) {
		m, start = m.holding(k, 0), slices.Delete(start, k, k+1)
	}
	top, err := m.ascend(ctx, climber(start))
	for i := 0; i < len(held) && err == nil; i++ {
		top.Best = slices.Insert(top.Best, held[i], 0)
	}
	return top, err
}
