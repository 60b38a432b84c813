package moments

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// Tangent is the slope of a history's numbers in one direction.
type Tangent struct {
	epochs []epoch
	// factors has the slopes of each class's factors. It is nil if they are all 0.
	factors []rates
	// oldest is the oldest epoch that changes, or -1. Before it the moments have no slope.
	oldest int
}

// NewTangent is the difference between two histories without growth, over the step between them.
// There is none if they differ in their numbers of epochs or populations.
func NewTangent(from, toward demography.Demography, step float64) (t Tangent, ok bool) {
	alike := func(a, b demography.Epoch) bool { return a.Populations() == b.Populations() }
	if !slices.EqualFunc(from.Epochs, toward.Epochs, alike) {
		return t, false
	}
	t = Tangent{epochs: make([]epoch, len(from.Epochs)), oldest: -1}
	for i := range t.epochs {
		if a, b := epochOf(from, i), epochOf(toward, i); a != b {
			t.epochs[i], t.oldest = slopeBetween(&a, &b, step), i
		}
	}
	t.factors = factorSlopes(from.Genome, toward.Genome, step)
	if t.factors != nil {
		t.oldest = len(t.epochs) - 1
	}
	return t, true
}

func slopeBetween(from, toward *epoch, step float64) (slope epoch) {
	slope.duration = (toward.duration - from.duration) / step
	for kind := range kinds {
		slope.rates[kind] = (toward.rates[kind] - from.rates[kind]) / step
	}
	for p := range maxPopulations {
		for q := range maxPopulations {
			slope.origins[p][q] = (toward.origins[p][q] - from.origins[p][q]) / step
		}
	}
	return slope
}

// factorSlopes is nil for a genome without classes, since the spectrum is even in the spreads.
func factorSlopes(from, toward demography.Genome, step float64) []rates {
	mutationSlope := (toward.MutationSpread - from.MutationSpread) / step
	sizeSlope := (toward.SizeSpread - from.SizeSpread) / step
	if !from.HasClasses() || mutationSlope == 0 && sizeSlope == 0 {
		return nil
	}
	// Each factor depends on one spread, so one central difference serves both. Its error is about 1e-10.
	const delta = 1e-5
	above := demography.Genome{MutationSpread: from.MutationSpread + delta, SizeSpread: from.SizeSpread + delta}.Classes()
	below := demography.Genome{MutationSpread: from.MutationSpread - delta, SizeSpread: from.SizeSpread - delta}.Classes()
	slopes := make([]rates, len(above))
	for c := range slopes {
		high, low := factorsOf(above[c]), factorsOf(below[c])
		slopes[c][mutation] = mutationSlope * (high[mutation] - low[mutation]) / (2 * delta)
		for kind := firstCoalescence; kind < firstMigration; kind++ {
			slopes[c][kind] = sizeSlope * (high[kind] - low[kind]) / (2 * delta)
		}
	}
	return slopes
}

// amountSlopes is the slope of [epoch.amounts] in epoch i and class c.
func (p *Plan) amountSlopes(t *Tangent, i, c int) (slopes rates) {
	e, slope := &p.epochs[i], &t.epochs[i]
	for kind, rate := range e.rates {
		slopes[kind] = (slope.duration*rate + e.duration*slope.rates[kind]) * p.classes[c].factors[kind]
		if t.factors != nil {
			slopes[kind] += e.duration * rate * t.factors[c][kind]
		}
	}
	return slopes
}
