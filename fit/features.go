package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// rare is the share of an artefact that only keeps a gross one from dragging the search.
const rare = 1e-4

// A search whose sizes can bend explains inbreeding by a recent collapse, and no guess at identical stretches
// gains after that. So where more than inbredShare of the windows are identical, they are assumed from the start.
// A population of constant size leaves about 0.2% so.
const inbredShare = 0.02

const usualOutlierShare = 1e-3

// usualClassLength is in bases.
const usualClassLength = 1e5

// assumedGenome has what is stated, rare artefacts, and any identical stretches or unequal tips that are plain to see.
func (p *problem) assumedGenome() demography.Genome {
	if p.opts.Genome.Ideal {
		return p.opts.Genome.Stated
	}
	divergence := 2 * p.space.meanTime
	genome := demography.Genome{
		ClassLength: usualClassLength * sparseness(p.data), HotspotHeat: 2e4,
		OutlierShare: rare, OutlierLength: 3000, OutlierExcess: min(6*divergence, 0.4),
		IdenticalShare: rare, IdenticalLength: min(500/divergence, 1e8), IdenticalResidue: 0.01,
	}
	if !p.isStated("identical_share") || !p.isStated("identical_residue") { // a refit has both, and so saves a pass
		if share, residue := p.data.IdenticalWindows(); share > inbredShare {
			genome.IdenticalShare, genome.IdenticalResidue = min(share, 0.5), max(residue, 1e-3)
		}
	}
	if p.assumesOutliers() {
		genome.OutlierShare = usualOutlierShare
	}
	if p.data.HoldsTriples() {
		genome = withUnequalTips(genome, p.data)
	}
	return p.asStated(genome)
}

// assumesOutliers is true if only the HMMs of single diploids could tell paralogues from tracts of a distant population.
func (p *problem) assumesOutliers() bool { return p.spectrum != nil && p.spectrum.SkipsMiddle }

// asStated puts in a genome what the options state of it.
func (p *problem) asStated(g demography.Genome) demography.Genome {
	for _, n := range demography.Nuisances() {
		if p.isStated(n.Name) {
			*n.In(&g) = *n.In(&p.opts.Genome.Stated)
		}
	}
	return g
}

func (p *problem) isStated(name string) bool {
	return *field(&p.opts.Genome.Stated, name) != 0 || slices.Contains(p.opts.Genome.Absent, name)
}

// withoutTraces drops the artefacts that were only assumed. The data showed none, and so nor may their replicas.
func withoutTraces(g demography.Genome) demography.Genome {
	if g.OutlierShare == rare {
		g.OutlierShare = 0
	}
	if g.IdenticalShare == rare {
		g.IdenticalShare = 0
	}
	return g
}

func withoutClasses(g demography.Genome) demography.Genome {
	g.MutationSpread, g.SizeSpread = 0, 0
	return g
}

// artefact is a feature that needs no classes, and whose nuisances are fitted together.
type artefact struct {
	nuisances []string
	// guesses are mild, since the history has already bent to make up for what it lacks. The best is the start.
	guesses []func(*demography.Genome)
}

var (
	identicalNuisances = []string{"identical_share", "identical_length", "identical_residue"}
	outlierNuisances   = []string{"outlier_share", "outlier_length", "outlier_excess"}
	classNuisances     = []string{"mutation_spread", "size_spread", "class_length"}
)

// The guess at the classes.
const guessedMutationSpread, guessedSizeSpread = 0.06, 0.1

// artefacts lists those that a genome does not have yet.
func (p *problem) artefacts(genome demography.Genome) (all []artefact) {
	type guesses = []func(*demography.Genome)
	if genome.IdenticalShare <= rare || p.isStated("identical_share") {
		all = append(all, artefact{identicalNuisances, guesses{
			func(g *demography.Genome) {
				g.IdenticalShare, g.IdenticalLength, g.IdenticalResidue = 0.005, 3*p.shortestIdentical(), 1e-3
			},
			func(g *demography.Genome) { g.IdenticalShare, g.IdenticalResidue = 0.1, 1e-3 },
		}})
	}
	if p.holdsRecombination() && p.mayFitHotspots() {
		all = append(all, artefact{[]string{"hotspot_share"}, guesses{func(g *demography.Genome) { g.HotspotShare = 0.3 }}})
	}
	if p.assumesOutliers() {
		return all
	}
	return append(all, artefact{outlierNuisances, guesses{
		func(g *demography.Genome) { g.OutlierShare = usualOutlierShare },
		func(g *demography.Genome) { g.OutlierShare, g.OutlierLength = usualOutlierShare, 700 },
	}})
}

// holdsRecombination is true if the caller fixed or bounded its rate, which is then the species' own and no effective one.
func (p *problem) holdsRecombination() bool {
	return slices.ContainsFunc(p.space.parameters, func(q Parameter) bool { return q.Kind == demography.RecombRate && (q.Fixed || q.Bound != nil) })
}

func (p *problem) mayFitHotspots() bool {
	return !p.data.Maps.Recombination && !p.isStated("hotspot_share")
}

// features is a genome from which to climb, the nuisances to free in it, and a problem that can score it.
type features struct {
	problem   *problem
	genome    demography.Genome
	nuisances []string
	// value is the log-likelihood of the history so far, in that genome.
	value float64
}

// findFeatures adds each that gains enough to the genome of a maximum. It scores no gradient.
func (p *problem) findFeatures(ctx context.Context, mle maximum) (features, error) {
	found := features{problem: p, genome: mle.space.genome, value: mle.best.LogLikelihood + mle.space.penaltyAt(mle.point())}
	if found.genome.IdenticalShare > rare && !p.isStated("identical_share") {
		found.nuisances = identicalNuisances
	}
	if p.assumesOutliers() && !p.isStated("outlier_share") {
		found.nuisances = slices.Concat(found.nuisances, outlierNuisances)
	}
	if found.genome.FastShare > 0 {
		found.nuisances = slices.Concat(found.nuisances, fastNuisances)
	}
	if found.genome.TipB != 0 || found.genome.TipC != 0 {
		found.genome.TipB, found.genome.TipC = cmp.Or(found.genome.TipB, 1), cmp.Or(found.genome.TipC, 1)
		found.nuisances = slices.Concat(found.nuisances, tipNuisances)
	}
	for _, a := range p.artefacts(found.genome) {
		best := features{problem: p, nuisances: slices.Concat(found.nuisances, a.nuisances), value: math.Inf(-1)}
		for _, guess := range a.guesses {
			genome := found.genome
			guess(&genome)
			genome = withoutClasses(p.asStated(genome))
			value, err := p.valueIn(ctx, mle, genome, allData)
			if err != nil {
				return found, err
			}
			if value > best.value {
				best.genome, best.value = genome, value
			}
		}
		if p.gainsEnough(best.value - found.value) {
			found = best
		}
	}
	return p.withClasses(ctx, mle, found)
}

func (p *problem) gainsEnough(gain float64) bool {
	return gain > p.thresholds.featureGain.Value*p.overcount()
}

// withClasses adds them, in a problem of their own, if they are stated or gain enough.
func (p *problem) withClasses(ctx context.Context, mle maximum, found features) (with features, err error) {
	with.genome, with.nuisances = found.genome, slices.Concat(found.nuisances, classNuisances)
	with.genome.MutationSpread, with.genome.SizeSpread = guessedMutationSpread, guessedSizeSpread
	if with.genome = p.asStated(with.genome); !with.genome.HasClasses() {
		return found, nil
	}
	with.problem = p.inGenome(with.genome)
	shown, err := with.problem.showsClasses(ctx, mle, with.genome, found)
	if err != nil || !shown && !p.opts.Genome.Stated.HasClasses() {
		with.problem.close()
		return found, err
	}
	// Sizes that are free to bend take hotspots for a part of the history, and without pairs between populations they move a split.
	// In other fits a free recomb_rate makes up for them.
	if (adapts(p.space.model) || p.holdsRecombination() || p.spectrum != nil) && p.mayFitHotspots() && with.genome.HotspotShare == 0 {
		with.genome.HotspotShare, with.nuisances = 0.3, append(with.nuisances, "hotspot_share")
	}
	if p.mayFitFalseHets() {
		with.genome.FalseHets, with.nuisances = guessedFalseShare*2*p.meanTimes.Within, append(with.nuisances, "false_hets")
	}
	return with, nil
}

// guessedFalseShare is the part of the heterozygotes that a search first takes for false.
const guessedFalseShare = 0.003

// mayFitFalseHets is true if the spectrum of several diploids a population can show them,
// as singletons that the history does not explain. Free sizes would explain any.
func (p *problem) mayFitFalseHets() bool {
	return p.spectrum != nil && p.spectrum.Diploids > len(p.spectrum.Haplotypes) && !adapts(p.space.model) && !p.isStated("false_hets")
}

// showsClasses reports whether a guess at them gains enough over some features. The coalescent has linkage that a
// Markov chain lacks, and so even ideal data may gain a little from short classes. A small gain must hold for longer ones too.
// Classes lie all along a genome, so large data are judged by their thinned blocks.
func (p *problem) showsClasses(ctx context.Context, mle maximum, guess demography.Genome, without features) (_ bool, err error) {
	const (
		// For each difference, ideal data with gene flow gained up to 2e-5, and realistic ones 2e-4 or more.
		clearGain = 6e-5
		longer    = 3
	)
	scope, thinning := allData, float64(p.pairs.thinning())
	if thinning > 1 {
		scope = forCurvature
		if without.value, err = without.problem.valueIn(ctx, mle, without.genome, scope); err != nil {
			return false, err
		}
	}
	gainsOver := func(least, value float64) bool { return p.gainsEnough((value - without.value - least) / thinning) }
	value, err := p.valueIn(ctx, mle, guess, scope)
	if err != nil || !gainsOver(0, value) {
		return false, err
	}
	if gainsOver(clearGain*float64(p.data.Counts().Different), value) {
		return true, nil
	}
	guess.ClassLength *= longer
	value, err = p.valueIn(ctx, mle, guess, scope)
	return gainsOver(0, value), err
}

// valueIn scores the history of a maximum in another genome. It is minus infinity if that is infeasible.
func (p *problem) valueIn(ctx context.Context, mle maximum, genome demography.Genome, scope scope) (float64, error) {
	value, err := p.valueOf(ctx, mle.space.inGenome(genome, nil), scope, mle.grid, mle.point())
	if errors.Is(err, errInfeasible) {
		return math.Inf(-1), nil
	}
	return value, err
}
