package fit

import (
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// The nuisances that only triples tell of. The patterns fix two numbers of the fast sites, so their share is that of CpG in apes.
var (
	fastNuisances = []string{"fast_rate", "transition_bias"}
	tipNuisances  = []string{"tip_b", "tip_c"}
)

const usualFastShare = 0.02

// fastSites is an artefact, since a base that has mutated twice passes for a short stretch with another tree.
func fastSites() artefact {
	return artefact{fastNuisances, []func(*demography.Genome){
		func(g *demography.Genome) { g.FastShare, g.FastRate, g.TransitionBias = usualFastShare, 8, 3 },
		func(g *demography.Genome) { g.FastShare, g.FastRate, g.TransitionBias = usualFastShare, 2, 2 },
	}}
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
	isStated := func(name string) bool { return *field(&o.Stated, name) != 0 }
	if !data.HoldsTriples() && slices.ContainsFunc(slices.Concat(fastNuisances, tipNuisances, []string{"fast_share"}), isStated) {
		return errors.New("fast sites, transition_bias and the lengths of tips need three populations and an outgroup")
	}
	return nil
}
