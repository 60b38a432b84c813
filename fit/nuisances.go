package fit

import (
	"context"
	"fmt"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// nuisanceFit is what fitting the nuisances did to a maximum.
type nuisanceFit struct {
	// before holds the estimates of the first search, and gain how far the log-likelihood has risen since.
	before []Estimate
	gain   float64
	// curvature is the search's own estimate.
	curvature *mat.SymDense
}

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
	g.MutationSpread, g.SizeSpread, g.RecombSpread = 0, 0, 0
	return g
}

// feature is a part of a real genome whose nuisances are fitted together, if the data show it.
type feature struct {
	nuisances []string
	// trials are guesses, of which the best is the start.
	trials []func(*demography.Genome)
}

func (p *problem) features() (artefacts []feature, classes feature) {
	outliers := feature{[]string{"outlier_share", "outlier_length", "outlier_excess"}, []func(*demography.Genome){
		func(g *demography.Genome) { g.OutlierShare = 1e-3 },
		func(g *demography.Genome) { g.OutlierShare, g.OutlierLength = 1e-3, 500 },
	}}
	identical := feature{[]string{"identical_share", "identical_length"}, []func(*demography.Genome){
		func(g *demography.Genome) { g.IdenticalShare = 0.01 },
	}}
	classes = feature{[]string{"mutation_spread", "size_spread", "class_length"}, []func(*demography.Genome){
		func(g *demography.Genome) { g.MutationSpread, g.SizeSpread = envFloat("SM", 0.1), envFloat("SB", 0.15) },
	}}
	return []feature{outliers, identical}, classes
}

// fitNuisances tries each feature at a maximum, frees those that gain enough, and climbs on. It
// returns the problem in which the maximum then lies, which is p unless the data need the classes.
func (p *problem) fitNuisances(ctx context.Context, mle maximum) (*problem, maximum, error) {
	if p.opts.Genome.Ideal {
		return p, mle, nil
	}
	p.announce(mle, StageGenome, 0, 0)
	artefacts, classes := p.features()
	genome, free, last := mle.space.genome, []string(nil), p
	for _, f := range artefacts {
		best, gain, err := p.try(ctx, mle, genome, f)
		if err != nil {
			return nil, mle, err
		}
		if os.Getenv("DEBUG") != "" {
			fmt.Fprintln(os.Stderr, "TRY", f.nuisances[0], gain, p.data.Counts().Different)
		}
		if gain > envFloat("TA", 5)*p.overcount() {
			genome, free = best, append(free, f.nuisances...)
		}
	}
	start := p.asStated(genome)
	classes.trials[0](&start)
	if start = p.asStated(start); start.HasClasses() {
		windowed := p.inGenome(start)
		scores, err := windowed.valuesIn(ctx, mle, start)
		if err != nil {
			windowed.close()
			return nil, mle, err
		}
		without, err := p.valuesIn(ctx, mle, genome)
		if err != nil {
			windowed.close()
			return nil, mle, err
		}
		gain := scores[0] - without[0]
		if os.Getenv("DEBUG") != "" {
			fmt.Fprintln(os.Stderr, "TRY classes", gain, 1000*gain/float64(p.data.Counts().Different))
		}
		if gain > envFloat("TC", 5)*p.overcount() {
			p.close()
			last, genome, free = windowed, start, append(free, classes.nuisances...)
			if envFloat("HOT", 0) > 0 {
				genome.HotspotShare, free = 0.4, append(free, "hotspot_share", "hotspot_heat")
			}
			if envFloat("REC", 0) > 0 {
				genome.RecombSpread, free = 0.2, append(free, "recomb_spread")
			}
		} else {
			windowed.close()
		}
	}
	free = slices.DeleteFunc(free, p.isStated)
	if genome == mle.space.genome && len(free) == 0 || os.Getenv("TRYONLY") != "" {
		return p, mle, nil
	}
	best, err := last.climbWith(ctx, mle, genome, free)
	if err != nil {
		last.close()
	}
	return last, best, err
}

// try returns the best of a feature's trials, and its gain over a genome.
func (p *problem) try(ctx context.Context, mle maximum, genome demography.Genome, f feature) (demography.Genome, float64, error) {
	genomes := []demography.Genome{genome}
	for _, trial := range f.trials {
		g := genome
		trial(&g)
		genomes = append(genomes, p.asStated(g))
	}
	values, err := p.valuesIn(ctx, mle, genomes...)
	if err != nil {
		return genome, 0, err
	}
	best := slices.Index(values, slices.Max(values))
	return genomes[best], values[best] - values[0], nil
}

// valuesIn scores the history of a maximum in each genome.
func (p *problem) valuesIn(ctx context.Context, mle maximum, genomes ...demography.Genome) (values []float64, err error) {
	data, err := p.composite(allData, mle.grid)
	if err != nil {
		return nil, err
	}
	for _, genome := range genomes {
		scores, err := p.opts.Remember(data.logLikelihood(mle.space.inGenome(genome, nil)))(ctx, search.Batch{Points: [][]float64{mle.point()}})
		if err != nil {
			return nil, err
		}
		if !scores[0].Feasible {
			return nil, errInfeasible
		}
		values = append(values, scores[0].Value)
	}
	return values, nil
}

// climbWith goes on from a maximum, in a genome of which some numbers are free.
func (p *problem) climbWith(ctx context.Context, from maximum, genome demography.Genome, free []string) (maximum, error) {
	s := &searcher{problem: p, found: from}
	s.found.trace = slices.Clip(from.trace)
	space := from.space
	plan := ascent{stage: StageGenome, scope: allData, dependence: p.overcount(), leastGain: envFloat("LG", 0.5) * p.finalGain()}
	smooths := from.adaptation != nil && from.adaptation.information != nil
	if smooths {
		space = space.with(space.genome, nil)
		space.model.Penalty = p.space.model.Penalty
		plan.dependence, plan.absolute, plan.leastGain = from.adaptation.dependence, true, p.finalGain()
	}
	plan.space = space.inGenome(genome, free)
	start := plan.space.start()
	copy(start, from.point())
	top, err := s.scoreUp(ctx, plan, start)
	if err != nil {
		return from, err
	}
	if !smooths {
		s.found.adaptation = from.adaptation
	}
	before := from.best.LogLikelihood + from.space.penaltyAt(from.point())
	s.found.nuisances = &nuisanceFit{before: estimatesAt(from), gain: top.logLikelihood - before, curvature: top.curvature}
	return s.found, nil
}

// genomeFit describes what a maximum allows for. It is nil for an ideal genome.
func (p *problem) genomeFit(mle maximum) *GenomeFit {
	if p.opts.Genome.Ideal {
		return nil
	}
	treatment := p.data.Blocks()[0].Treatment
	g := &GenomeFit{DeadTime: treatment.DeadTime, Window: treatment.Window}
	if mle.nuisances == nil {
		return g
	}
	g.Gain, g.Without = mle.nuisances.gain, map[string]float64{}
	for _, e := range without(mle.nuisances.before, mle.space.model.Unused) {
		g.Without[e.Name] = e.MLE
	}
	estimates := estimatesAt(mle)
	for _, i := range mle.space.nuisances() {
		g.Nuisances = append(g.Nuisances, NuisanceEstimate{estimates[i].Name, estimates[i].MLE, estimates[i].AtBound})
	}
	return g
}

// at returns a copy with the values of a genome, or nil for nil.
func (g *GenomeFit) at(genome demography.Genome) *GenomeFit {
	if g == nil {
		return nil
	}
	moved := *g
	moved.Nuisances = slices.Clone(g.Nuisances)
	for i, n := range moved.Nuisances {
		moved.Nuisances[i].Value = *field(&genome, n.Name)
	}
	return &moved
}
