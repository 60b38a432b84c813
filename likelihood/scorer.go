package likelihood

import (
	"errors"
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// Scorer scores chunks for one query. It builds the HMM for a kind of pair when
// it first meets one, and is safe for concurrent use.
type Scorer struct {
	query   Query
	options Options
	kernel  *hmm.Kernel
	// symmetric means that pairs within either of two populations share an HMM.
	symmetric bool
	// built maps an align.Kind, or another key of Shared, to what makes its value once.
	built sync.Map
}

// kindModel scores the programs of one kind of pair or triple, which are all plain or all windowed.
type kindModel struct {
	plain    func(p *hmm.Program, out, slopes []float64) error
	windowed func(p *hmm.Windowed, out, slopes []float64) error
}

// NewScorer checks a query and prepares to score it.
func NewScorer(q Query, opts Options) (*Scorer, error) {
	kernel, unusable := hmm.DefaultKernel()
	_, invalid := Directions(q)
	if err := errors.Join(unusable, invalid, opts.Validate()); err != nil {
		return nil, err
	}
	symmetric := isSymmetric(q.History) && !slices.ContainsFunc(q.Directions, func(d Direction) bool { return !isSymmetric(d.Toward) })
	return &Scorer{query: q, options: opts, kernel: kernel, symmetric: symmetric}, nil
}

// Directions is the number of slopes that Score writes for each block.
func (s *Scorer) Directions() int { return len(s.query.Directions) }

// Score writes the log-likelihood of each of the chunk's blocks to perBlock, and
// its row of slopes to slopes. A history is infeasible if the pair may never
// coalesce in it, a triple recombines too often, or its classes lie beyond the range of the arithmetic.
// A block's value does not depend on its chunk or on the kernel.
func (s *Scorer) Score(c *Chunk, perBlock, slopes []float64) (feasible bool, err error) {
	model, err := s.model(c.kind)
	if errors.Is(err, ctmc.ErrNoAncestor) || errors.Is(err, ctmc.ErrLooseLinkage) || errors.Is(err, errUnlikeClasses) {
		return false, nil
	}
	pass := func(chains int) {
		perBlock, slopes = perBlock[chains:], slopes[chains*s.Directions():]
	}
	for i := 0; i < len(c.programs) && err == nil; i++ {
		err = model.plain(c.programs[i], perBlock, slopes)
		pass(c.programs[i].Chains())
	}
	for i := 0; i < len(c.windowed) && err == nil; i++ {
		err = model.windowed(c.windowed[i], perBlock, slopes)
		pass(c.windowed[i].Chains())
	}
	if errors.Is(err, hmm.ErrOutOfRange) {
		return false, nil
	}
	return err == nil, err
}

func (s *Scorer) model(kind align.Kind) (kindModel, error) {
	kind, err := kindWithin(kind, s.query.History)
	if err != nil {
		return kindModel{}, err
	}
	if s.symmetric && kind.Populations == [2]int{1, 1} {
		kind.Populations = [2]int{0, 0}
	}
	return Shared(s, kind, func(Query) (kindModel, error) { return s.buildAll(kind) })
}

// Shared returns what build makes of a scorer's query. It is made once for each key, and lasts as long as the scorer.
func Shared[K comparable, T any](s *Scorer, key K, build func(Query) (T, error)) (T, error) {
	load, known := s.built.Load(key)
	if !known {
		load, _ = s.built.LoadOrStore(key, sync.OnceValues(func() (T, error) { return build(s.query) }))
	}
	return load.(func() (T, error))()
}

func (s *Scorer) buildAll(kind align.Kind) (m kindModel, err error) {
	builder := hmmBuilder{Options: s.options, kind: kind}
	// Every direction must have the states of the history.
	builder.States = s.options.StatesFor(s.query.History)
	if kind.IsTriple() {
		builder.States = s.options.TripleStatesFor(s.query.History)
	}
	classes, err := builder.classes(s.query.History)
	if err != nil {
		return m, err
	}
	models, err := builder.models(classes, s.kernel)
	if err != nil {
		return m, err
	}
	mixture := hmm.NewMixture(models, switchingOf(s.query.History.Genome, kind))
	if s.Directions() == 0 {
		plain, windowed := models[0].LogLikelihoods, mixture.LogLikelihoods
		if s.options.Single {
			plain, windowed = models[0].SingleLogLikelihoods, mixture.SingleLogLikelihoods
		}
		m.plain = func(p *hmm.Program, out, _ []float64) error { return plain(p, out) }
		m.windowed = func(p *hmm.Windowed, out, _ []float64) error { return windowed(p, out) }
		return m, nil
	}

	directions := make([]hmm.MixtureDirection, s.Directions())
	for i, d := range s.query.Directions {
		moved, err := builder.classes(d.Toward)
		if err != nil {
			return m, err
		}
		directions[i].Switching = switchingOf(d.Toward.Genome, kind)
		for _, class := range moved {
			directions[i].Classes = append(directions[i].Classes, hmm.Direction{Joint: class.Joint, Emissions: class.PDifferent, Step: d.Step})
		}
	}
	gradient := mixture.Gradient(directions)
	if s.options.Single {
		return kindModel{gradient.Class(0).SingleSlopes, gradient.SingleSlopes}, nil
	}
	return kindModel{gradient.Class(0).Slopes, gradient.Slopes}, nil
}
