package fit

import (
	"context"
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// Of the ancestor between two splits, data show well how many lineages met in it, but hardly whether it was
// long-lived and large or brief and tiny. Rates that vary over a few hundred bases favour the second by far more
// than the data can tell. So such a fit is repeated with a large ancestor, and the intervals hold both.

// collapsedAncestor gives the coordinate of the coalescence rate between two splits, if the maximum makes that
// ancestor a brief bottleneck. Collapsed fits of real apes gave it under 2% of the time and 1/25 of the root's size.
func (m maximum) collapsedAncestor() (coordinate int, rootRate float64, found bool) {
	const brief, tiny, someMeet = 0.1, 10, 0.25
	history := m.space.history(m.point())
	splits := history.Splits()
	if history.Epochs[0].Populations() != demography.MaxPopulations || len(splits) != 2 || len(m.space.model.Penalty) > 0 {
		return 0, 0, false
	}
	length, rootRate := splits[1]-splits[0], history.Epochs[len(history.Epochs)-1].CoalRates[0]
	ancestor := history.Epochs[slices.IndexFunc(history.Epochs, func(e demography.Epoch) bool { return e.Start == splits[0] })]
	values := m.space.values(m.point())
	coordinate = slices.IndexFunc(m.space.free, func(i int) bool {
		rate := values[i]
		return m.space.parameters[i].Kind == demography.CoalRate && slices.Contains(ancestor.CoalRates, rate) &&
			rate > tiny*rootRate && rate*length > someMeet
	})
	return coordinate, rootRate, coordinate >= 0 && length < brief*splits[1]
}

// withUncollapsed adds to a collapsed maximum the best fit in which that ancestor has the root's size.
func (p *problem) withUncollapsed(ctx context.Context, mle maximum) (maximum, error) {
	const roughly = 0.5 // in log-likelihood
	k, rootRate, collapsed := mle.collapsedAncestor()
	if !collapsed || mle.stop != search.Converged {
		return mle, nil
	}
	objective, err := p.mixedPrecision(mle.space, mle.grid)
	if err != nil {
		return mle, err
	}
	// The times and the recombination rate have moved far to suit the bottleneck.
	start, guesses := mle.point(), mle.space.start()
	for j, i := range mle.space.free {
		if kind := mle.space.parameters[i].Kind; kind == demography.Time || kind == demography.RecombRate {
			start[j] = guesses[j]
		}
	}
	unit := mle.space.box[k].ToUnit(rootRate)
	top, err := objective.within(roughly).holding(k, unit).ascend(ctx, newton.New(slices.Delete(start, k, k+1), roughly))
	if errors.Is(err, search.ErrNoFeasiblePoint) {
		return mle, nil
	} else if err != nil {
		return mle, err
	}
	mle.evaluations += top.Evaluations
	mle.optima = append(slices.Clip(mle.optima), Optimum{
		Behind:      max(mle.best.LogLikelihood-top.Score.Value, 0),
		Parameters:  mle.space.named(mle.space.values(slices.Insert(top.Best, k, unit))),
		Uncollapsed: mle.space.name(k),
	})
	return mle, nil
}
