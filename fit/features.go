package fit

import (
	"context"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// assumedGenome has what is stated, and artefacts so rare that they only keep a gross one from dragging the search.
func (p *problem) assumedGenome() demography.Genome {
	const rare = 1e-4
	if p.opts.Genome.Ideal {
		return p.opts.Genome.Stated
	}
	divergence := 2 * p.space.meanTime
	return p.asStated(demography.Genome{
		ClassLength: 1e5, HotspotHeat: 2e4,
		OutlierShare: rare, OutlierLength: 3000, OutlierExcess: min(6*divergence, 0.4),
		IdenticalShare: rare, IdenticalLength: min(500/divergence, 1e8),
	})
}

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

func withoutClasses(g demography.Genome) demography.Genome {
	g.MutationSpread, g.SizeSpread = 0, 0
	return g
}

// artefact is a kind of stretch, whose nuisances are fitted together.
type artefact struct {
	nuisances []string
	// guesses are mild, since the history has already bent to make up for what it lacks. The best is the start.
	guesses []func(*demography.Genome)
}

var artefacts = []artefact{
	{[]string{"identical_share", "identical_length"}, []func(*demography.Genome){
		func(g *demography.Genome) { g.IdenticalShare = 0.01 },
	}},
	{[]string{"outlier_share", "outlier_length", "outlier_excess"}, []func(*demography.Genome){
		func(g *demography.Genome) { g.OutlierShare = 1e-3 },
		func(g *demography.Genome) { g.OutlierShare, g.OutlierLength = 1e-3, 700 },
	}},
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
	for _, a := range artefacts {
		best := features{problem: p, nuisances: slices.Concat(found.nuisances, a.nuisances), value: math.Inf(-1)}
		for _, guess := range a.guesses {
			genome := found.genome
			guess(&genome)
			genome = withoutClasses(p.asStated(genome))
			value, err := p.valueIn(ctx, mle, genome)
			if err != nil {
				return found, err
			}
			if value > best.value {
				best.genome, best.value = genome, value
			}
		}
		if p.gainsEnough(found, best) {
			found = best
		}
	}
	return p.withClasses(ctx, mle, found)
}

func (p *problem) gainsEnough(without, with features) bool {
	return with.value-without.value > p.thresholds.featureGain.Value*p.overcount()
}

// withClasses adds them, in a problem of their own, if they are stated or gain enough.
func (p *problem) withClasses(ctx context.Context, mle maximum, found features) (with features, err error) {
	with.genome, with.nuisances = found.genome, append(found.nuisances, "mutation_spread", "size_spread", "class_length")
	with.genome.MutationSpread, with.genome.SizeSpread = 0.06, 0.1
	if with.genome = p.asStated(with.genome); !with.genome.HasClasses() {
		return found, nil
	}
	with.problem = p.inGenome(with.genome)
	with.value, err = with.problem.valueIn(ctx, mle, with.genome)
	if err != nil || !p.gainsEnough(found, with) && !p.opts.Genome.Stated.HasClasses() {
		with.problem.close()
		return found, err
	}
	// Sizes that are free to bend take hotspots for a part of the history. Other models lose nothing without them.
	if adapts(p.space.model) && !p.data.Maps.Recombination && !p.isStated("hotspot_share") {
		with.genome.HotspotShare, with.nuisances = 0.3, append(with.nuisances, "hotspot_share")
	}
	return with, nil
}

// valueIn scores the history of a maximum in another genome. It is minus infinity if that is infeasible.
func (p *problem) valueIn(ctx context.Context, mle maximum, genome demography.Genome) (float64, error) {
	data, err := p.composite(allData, mle.grid)
	if err != nil {
		return 0, err
	}
	objective := p.opts.Remember(data.logLikelihood(mle.space.inGenome(genome, nil)))
	scores, err := objective(ctx, search.Batch{Points: [][]float64{mle.point()}})
	if err != nil || !scores[0].Feasible {
		return math.Inf(-1), err
	}
	return scores[0].Value, nil
}
