package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// To the HMM of one diploid, lasting structure looks like uneven rates. So before the classes come in, a
// phase-free search can prefer populations that never split, and a climb of the nuisances does not leave
// that peak. The spectrum is not misled. If it points elsewhere, the nuisances are climbed from there too.

// orSpectrumsPeak takes the first maximum, and the best that was reached from it with some features.
func (p *problem) orSpectrumsPeak(ctx context.Context, first, best maximum, shown features) (maximum, error) {
	const lead, far = 10, 3
	if p.spectrum == nil || adapts(p.space.model) || !shown.genome.HasClasses() {
		return best, nil
	}
	term := p.spectrum.Term
	term.Weight *= lead
	led := p.withSpectrum(term, p.spectrum.observed)
	defer led.close()
	top, err := led.newSearcher().climbSample(ctx, p.roughStarts())
	if errors.Is(err, search.ErrNoFeasiblePoint) {
		return best, nil
	} else if err != nil {
		return best, err
	}
	values := top.space.values(top.point)
	isFar := func(i int) bool {
		return p.space.parameters[i].Kind == demography.Time && math.Abs(math.Log(values[i]/best.best.Values[i])) > math.Log(far)
	}
	if !slices.ContainsFunc(p.space.free, isFar) {
		return best, nil
	}
	from := first
	from.best.Values, from.evaluations, from.trace = values, best.evaluations, best.trace
	other, err := shown.problem.climbWith(ctx, from, shown.genome, shown.nuisances)
	if errors.Is(err, errInfeasible) {
		return best, nil
	} else if err != nil {
		return best, err
	}
	if other.best.LogLikelihood > best.best.LogLikelihood {
		other.nuisances.before = best.nuisances.before
		best, other = other, best
	}
	return best.withRival(other), nil
}
