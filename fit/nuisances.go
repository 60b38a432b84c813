package fit

import (
	"context"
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

// fitNuisances frees those that the data show at a maximum, and climbs on. It returns
// the problem in which the maximum then lies, which is p unless the data need the classes or fast sites.
func (p *problem) fitNuisances(ctx context.Context, mle maximum) (*problem, maximum, error) {
	// Away from a maximum, any feature may gain by making up for the history.
	if p.opts.Genome.Ideal || mle.stop != search.Converged {
		return p, mle, nil
	}
	p.announce(mle, StageGenome, 0, 0)
	again, best, err := p.searchWithFastSites(ctx, mle)
	if err != nil {
		again.close()
		return p, mle, err
	}
	last, best, err := again.fitFeatures(ctx, best)
	if err != nil || last != again {
		again.close()
	}
	if best.nuisances != nil && again != p {
		best.nuisances.before = estimatesAt(mle)
		best.nuisances.gain = best.best.LogLikelihood - mle.best.LogLikelihood
	}
	return last, best, err
}

func (p *problem) fitFeatures(ctx context.Context, mle maximum) (*problem, maximum, error) {
	shown, err := p.findFeatures(ctx, mle)
	if err != nil {
		return p, mle, err
	}
	if shown.problem != p {
		p.close() // frees the memory of its evaluators
	}
	best := mle
	if shown.nuisances != nil {
		best, err = shown.problem.climbWith(ctx, mle, shown.genome, shown.nuisances)
	}
	if err == nil {
		best, err = p.orSpectrumsPeak(ctx, mle, best, shown)
	}
	if err == nil && shown.problem == p && p.hasShortLoci(best) {
		return p.fitShortLoci(ctx, best, shown.nuisances)
	}
	if err != nil {
		shown.problem.close()
	}
	return shown.problem, best, err
}

// A climb of the nuisances ends when a step would gain less than this for each parameter, which is a quarter of
// its standard error. What remains lies mostly along their own ridges, and the correction takes that last step.
const nuisanceGain = 0.03

// climbWith goes on from a maximum, in a genome of which some numbers are free. It gets near on a part of large data.
func (p *problem) climbWith(ctx context.Context, from maximum, genome demography.Genome, free []string) (maximum, error) {
	s := &searcher{problem: p, found: from}
	s.found.trace, s.found.applied = slices.Clip(from.trace), from.applied.with(p.thresholds.featureGain)
	if genome.HasClasses() {
		s.found.grid = p.gridOfClasses()
		if err := p.checkSize(s.found.grid.States); err != nil {
			return from, err
		}
	}
	space, plan := from.space, ascent{stage: StageGenome, scope: allData, dependence: p.overcount()}
	if from.adaptation != nil && from.adaptation.information != nil {
		space = space.with(space.genome, nil)
		space.model.Penalty = p.space.model.Penalty
		plan.dependence, plan.absolute = from.adaptation.dependence, true
	}
	plan.space = space.inGenome(genome, p.freed(genome, free))
	plan.leastGain = nuisanceGain * float64(len(plan.space.free)) * p.finalGain() / smoothGain
	start := plan.space.start()
	copy(start, from.point())

	part, err := p.composite(someBlocks, p.inSingle(s.found.grid))
	if err != nil {
		return from, err
	}
	if part.share < 1 {
		rough := plan
		rough.scope, rough.dependence, rough.leastGain = someBlocks, plan.dependence*part.share, plan.leastGain/part.share
		top, err := s.scoreUp(ctx, rough, start)
		if err != nil {
			return from, err
		}
		start = top.point
	}
	top, err := s.scoreUp(ctx, plan, start)
	if err != nil {
		return from, err
	}

	if !plan.absolute {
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
	g := &GenomeFit{DeadTime: treatment.DeadTime, Window: treatment.Window, ShortLoci: mle.shortLoci}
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
