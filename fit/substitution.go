package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// The nuisances that only triples tell of. The patterns fix two numbers of the fast sites, so their share is that of CpG in apes.
var (
	fastNuisances = []string{"fast_rate", "fast_bias"}
	tipNuisances  = []string{"tip_b", "tip_c"}
)

const usualFastShare = 0.02

// withFastSites has the biases of apes.
func withFastSites(g demography.Genome, rate float64) demography.Genome {
	g.FastShare, g.FastRate, g.TransitionBias, g.FastBias = usualFastShare, rate, 4, 30
	return g
}

// searchWithFastSites starts afresh in a genome that has them, if a guess at them gains at a maximum. A base that
// has mutated twice passes for a short stretch with another tree. To make those, a history shrinks the time
// between its splits and raises recomb_rate, so far that a climb from there does not come back.
func (p *problem) searchWithFastSites(ctx context.Context, mle maximum) (*problem, maximum, error) {
	const apeRate = 16
	if !p.data.HoldsTriples() || p.isStated("fast_share") {
		return p, mle, nil
	}
	// The guesses are mild, since the history has already bent to make up for what it lacks.
	for _, rate := range []float64{apeRate / 2, apeRate / 8} {
		value, err := p.valueIn(ctx, mle, p.asStated(withFastSites(p.space.genome, rate)), allData)
		if err != nil {
			return p, mle, err
		}
		if !p.gainsEnough(value - mle.best.LogLikelihood - mle.space.penaltyAt(mle.point())) {
			continue
		}
		p.close()
		fast := p.inGenome(p.asStated(withFastSites(p.space.genome, apeRate)))
		s := fast.newSearcher()
		s.found.evaluations, s.found.trace = mle.evaluations, slices.Clip(mle.trace)
		err = s.searchAll(ctx)
		return fast, s.found, err
	}
	return p, mle, nil
}

// withUnequalTips gives a genome the tips that the patterns show, if they are clearly unequal.
// No guess could show that after a search, whose times have then moved to their mean.
func withUnequalTips(g demography.Genome, data *align.Dataset) demography.Genome {
	const clearly = 4 // standard errors
	counts, called := data.PatternCounts(), float64(data.Counts().Called())
	height := data.Tracks[0].Blocks[0].OutgroupDistance() / 2
	var ratios []float64
	unequal := false
	for other := align.Pattern(1); other < demography.MaxPopulations; other++ {
		// At these sites only the other haplotype, or only the first, has left the outgroup's base.
		further := float64(counts[align.Private+other] + counts[align.Shared])
		nearer := float64(counts[align.Private] + counts[align.Shared+other])
		unequal = unequal || math.Abs(further-nearer) > clearly*math.Sqrt((further+nearer)*float64(len(data.Tracks)))
		ratios = append(ratios, min(max(1+(further-nearer)/called/height, leastTip), mostTip))
	}
	if unequal {
		g.TipB, g.TipC = ratios[0], ratios[1]
	}
	return g
}

// The bounds of the ratios of tips.
const leastTip, mostTip = 0.5, 2

// checkSubstitution refuses what is stated of triples' sites, for data that have none.
func (o GenomeOptions) checkSubstitution(data *align.Dataset) error {
	if o.Stated.NeedsTriples() && !data.HoldsTriples() {
		return errors.New("fast sites, transition_bias and the lengths of tips need three populations and an outgroup")
	}
	return nil
}
