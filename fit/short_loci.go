package fit

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// A rate that differs between short loci looks much like ancestral polymorphism, and a guess at the
// classes gains nothing once the history has made up for it. So such data are fitted both ways.

// typicalSpread is that of the log mutation rate in apes.
const typicalSpread = 0.2

// hasShortLoci is true if a class of the usual length holds fewer differences than a window
// should, and the history has a split so old that uneven rates would move it.
func (p *problem) hasShortLoci(mle maximum) bool {
	old := slices.ContainsFunc(estimatesAt(mle), func(e Estimate) bool {
		return e.Kind == demography.Time && !e.Fixed && e.MLE > p.space.meanTime/4
	})
	if !old || adapts(p.space.model) || p.isStated("mutation_spread") || p.data.Maps.Mutation {
		return false
	}
	var inReach, differences float64
	for _, block := range p.data.Blocks() {
		own := float64(block.Counts().Different)
		inReach += own * own * min(usualClassLength/float64(block.Bases()), 1)
		differences += own
	}
	return inReach/differences < windowDifferences
}

// fitShortLoci finds the best history under a typical variation of the mutation rate. If that gains
// enough, it goes on from there with the classes and the other nuisances free. If not, it is another optimum.
func (p *problem) fitShortLoci(ctx context.Context, mle maximum, others []string) (*problem, maximum, error) {
	genome := mle.space.history(mle.point()).Genome
	genome.MutationSpread = typicalSpread
	uneven := p.inGenome(genome)
	values := slices.Clone(mle.best.Values[:len(p.space.parameters)])
	for i, parameter := range p.space.parameters {
		if parameter.Kind == demography.RecombRate { // a low one may have stood in for the classes
			values[i] = parameter.Value
		}
	}
	from := maximum{space: uneven.space, grid: mle.grid, best: Round{Values: values}, evaluations: mle.evaluations, trace: mle.trace}
	rival, err := uneven.climbWith(ctx, from, genome, nil)
	gain := rival.best.LogLikelihood - mle.best.LogLikelihood
	if err == nil && p.gainsEnough(gain) {
		genome.SizeSpread = p.asStated(demography.Genome{SizeSpread: guessedSizeSpread}).SizeSpread
		best, err := uneven.climbWith(ctx, rival, genome, slices.Concat(others, classNuisances))
		if err == nil {
			best.nuisances.before, best.nuisances.gain = estimatesAt(mle), best.nuisances.gain+gain
			return uneven, best, nil
		}
		uneven.close()
		return p, mle, err
	}
	uneven.close()
	if err != nil {
		return p, mle, err
	}
	mle.shortLoci = true
	return p, mle.withRival(rival), nil
}
