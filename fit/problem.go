package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/likelihood"
)

// problem is what a fit is given. No stage changes it.
type problem struct {
	opts       Options
	thresholds thresholds
	data       *align.Dataset
	// kinds tallies each kind of pair that the data tell of.
	kinds     map[[2]int]align.Counts
	meanTimes demography.MeanTimes
	// space and grid are those in which the search starts.
	space *space
	grid  likelihood.Options
	// The log-likelihood is the sum of these terms. The spectrum is nil unless the data are phase-free.
	pairs    *pairwise
	spectrum *spectrum
	// squeeze is that of the blocks which are scored, in the data and in their replicas.
	squeeze align.Squeeze
	// regions are cut when first needed, which a search alone never does.
	regions func() regions
}

func newProblem(data *align.Dataset, model *demography.Model, opts Options) (*problem, error) {
	if opts.Optimizer != nil && opts.Optimizer.New == nil {
		return nil, &OptionError{"Optimizer", errors.New("it needs New")}
	}
	opts, data = opts.withDefaults(), data.OfTriples()
	kinds := data.KindCounts()
	meanTime, err := meanTimeOf(data, kinds)
	if err != nil {
		return nil, err
	}
	if err := refuseMovingSteps(model, opts); err != nil {
		return nil, err
	}
	meanTimes := meanTimesOf(data, kinds, meanTime)
	if err := cmp.Or(opts.Genome.validate(2*meanTimes.Within), opts.Genome.checkSubstitution(data)); err != nil {
		return nil, &OptionError{"Genome", err}
	}
	model, _ = model.ForMeanTime(meanTime).ForData(meanTimes, nil)
	space, err := newSpace(model, opts.Parameters, meanTime)
	if err != nil {
		return nil, err
	}
	space.separations = listSeparations(space, data)
	p := &problem{opts: opts, thresholds: standardThresholds(), data: data, kinds: kinds, meanTimes: meanTimes, space: space}
	p.grid = GridFor(model, space.history(space.start()), opts.Grid)
	if data.HoldsTriples() {
		if p.grid, err = tripleGrid(model, space.history(space.start()), opts.Grid); err != nil {
			return nil, err
		}
	}
	if err := opts.checkSpectrumWeight(); err != nil {
		return nil, err
	}
	if data.PhaseFree() {
		p.spectrum = &spectrum{Term: opts.spectrumTerm(data, space.history(space.start()))}
	}
	genome := p.assumedGenome()
	if err := genome.Validate(); err != nil {
		return nil, &OptionError{"Genome", err}
	}
	return p.inGenome(withoutClasses(genome)), nil
}

// inGenome returns a problem whose histories have a genome, and whose data are read as that needs. It is to be closed by itself.
func (p *problem) inGenome(genome demography.Genome) *problem {
	q := *p
	q.space, q.data = p.space.inGenome(genome, nil), p.opts.Genome.Treat(p.data, genome)
	ordered := orderByContent(q.data.Treated(func(_ *align.Track, t *align.Treatment) { t.Squeeze = q.squeeze }))
	q.regions = sync.OnceValue(func() regions { return newRegions(ordered, q.thresholds) })
	q.pairs = &pairwise{problem: &q, blocks: ordered.Blocks(), opened: map[componentKey]component{}}
	if p.spectrum != nil {
		return q.withSpectrum(p.spectrum.Term, p.spectrum.observed)
	}
	return &q
}

// refuseMovingSteps refuses to hold or trace a step of a model whose epochs move, or fall out of use, during the fit.
func refuseMovingSteps(model *demography.Model, opts Options) error {
	names := slices.Clone(opts.Profile)
	for _, p := range opts.Parameters {
		if p.Fixed || p.Bound != nil || p.Prior != nil {
			names = append(names, p.Name)
		}
	}
	for _, name := range names {
		if i, err := model.Index(name); err == nil && len(model.Unused) > 0 && model.IsSmoothed(i) {
			return fmt.Errorf("%s cannot be fixed, bounded, profiled or given a prior, since the epochs of model %s move during the fit; "+
				"choose a model with named events, and free its sizes", name, model.Name)
		}
	}
	return nil
}

func (p *problem) terms() []term {
	if p.spectrum == nil {
		return []term{p.pairs}
	}
	return []term{p.pairs, p.spectrum}
}

func (p *problem) close() { p.pairs.close() }

// validate refuses what can be refused before any work is done.
func (p *problem) validate() error {
	s := p.space
	if err := cmp.Or(p.data.Plausible(), CheckPopulations(s.model, s.values(s.start()), p.data), p.checkDrawnPhase()); err != nil {
		return err
	}
	if err := p.checkTree(); err != nil {
		return err
	}
	if _, err := s.coordinates(p.opts.Profile); err != nil {
		return &OptionError{"Profile", err}
	}
	if p.opts.Replicas < 0 {
		return &OptionError{"Replicas", errors.New("it must not be negative")}
	}
	if err := p.validateBootstrap(); err != nil {
		return &OptionError{"Bootstrap", err}
	}
	if p.opts.Posterior < 0 || p.opts.Posterior > MostDraws {
		return &OptionError{"Posterior", fmt.Errorf("it must be from 0 to %d draws, not %d", MostDraws, p.opts.Posterior)}
	}
	if err := p.checkSize(p.grid.States); err != nil {
		return err
	}
	return s.checkInformed(p.kinds)
}

func (p *problem) validateBootstrap() error {
	switch {
	case p.opts.Bootstrap == 0:
		return nil
	case p.opts.Bootstrap < numeric.LeastResamples:
		return fmt.Errorf("it needs %d refits for a 95%% interval, not %d", numeric.LeastResamples, p.opts.Bootstrap)
	case p.fewRegions():
		return fmt.Errorf("it needs %g regions of 1 Mbp, and the data have %d; without it the intervals come from simulation",
			p.thresholds.leastRegions.Value, p.regions().count)
	}
	return nil
}

func (p *problem) checkSize(states int) error {
	size := Size{Data: p.data, FreeParameters: len(p.space.free), States: states, FinestStates: states, Classes: p.space.genome.HasClasses()}
	if p.checksGrid() {
		size.FinestStates *= 2
	}
	return p.opts.CheckSize(size)
}

// announce tells of work that follows the search.
func (p *problem) announce(mle maximum, stage string, done, limit int) {
	p.opts.Observe(Round{
		Stage: stage, Iteration: done, Limit: limit,
		Evaluations: mle.evaluations, LogLikelihood: mle.best.LogLikelihood, Values: mle.best.Values,
	})
}

// orderByContent keeps the tracks of each kind of pair together. Sums then have
// the same bits, and a search the same course, however populations are numbered.
func orderByContent(data *align.Dataset) *align.Dataset {
	differences := map[[2]int]int64{}
	for i := range data.Tracks {
		differences[data.Tracks[i].Populations] += data.Tracks[i].Counts().Different
	}
	ordered := *data
	ordered.Tracks = slices.SortedStableFunc(slices.Values(data.Tracks), func(a, b align.Track) int {
		return cmp.Or(cmp.Compare(differences[a.Populations], differences[b.Populations]),
			slices.Compare(a.Populations[:], b.Populations[:]), cmp.Compare(a.Counts().Different, b.Counts().Different))
	})
	return &ordered
}
