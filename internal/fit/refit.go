package fit

import (
	"context"
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// fewParameters is the most for which ascents from guesses can stand in for the whole search.
const fewParameters = 6

// Check refuses what Run would refuse at once, and returns the history at which a search starts.
func (j Job) Check() (demography.Demography, error) {
	f, err := j.prepare()
	if err != nil {
		return demography.Demography{}, err
	}
	return f.Model.Build(f.values(f.start())), nil
}

// Refit is the search alone, made cheap enough to repeat on many data sets. If
// simpler is a fit of a smaller model to the same data, parameters of the same
// name start from it. Unlike Run, Refit has no result if ctx ends.
func (j Job) Refit(ctx context.Context, simpler *Result) (*Result, error) {
	j.SearchOnly = true
	f, err := j.newFitter()
	if err != nil {
		return nil, err
	}
	// Gene flow makes for several peaks, which guesses alone often miss.
	easy := len(f.free) <= fewParameters && (simpler != nil || !slices.ContainsFunc(f.free, f.isFlow))
	if easy {
		err = f.race(ctx, f.startsNear(simpler))
	}
	if !easy || errors.Is(err, search.ErrNoFeasiblePoint) {
		err = f.search(ctx)
	}
	if err != nil {
		return nil, err
	}
	return f.result(), nil
}

func (s *space) isFlow(parameter int) bool {
	kind := s.parameters[parameter].Kind
	return kind == demography.MigrationRate || kind == demography.Proportion
}

func (f *fitter) race(ctx context.Context, starts [][]float64) error {
	optimum, err := auto.Climb(ctx, f.runStage, starts[0], f.Settings.Optimizers.Auto, starts[1:]...)
	if err != nil {
		return err
	}
	return f.follow(ctx, optimum)
}

// startsNear takes what it can from a simpler fit, if there is one. For the rest
// it makes two guesses: weak gene flow until lately, and strong gene flow long
// ago. One or the other leads to nearly every peak that a whole search finds.
func (s *space) startsNear(simpler *Result) [][]float64 {
	const timeFactor, flowFactor = 4, 10
	if simpler == nil {
		return [][]float64{s.start()}
	}
	recent, ancient, first := s.values(s.start()), s.values(s.start()), true
	for _, i := range s.free {
		p := s.parameters[i]
		switch known, shared := simpler.Parameters[p.Name]; {
		case shared && !known.Fixed && !known.Derived:
			recent[i], ancient[i] = known.MLE, known.MLE
		case p.Kind == demography.Time && first:
			recent[i], first = recent[i]/timeFactor, false
		case p.Kind == demography.Time:
			ancient[i] *= timeFactor
		case s.isFlow(i):
			recent[i], ancient[i] = recent[i]/flowFactor, ancient[i]*flowFactor
		}
	}
	starts := [][]float64{s.point(recent), s.point(ancient)}
	if s.started {
		starts = append(starts, s.start())
	}
	return starts
}
