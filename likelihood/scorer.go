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
	pairs     sync.Map // align.Kind to func() (pairModel, error)
}

type pairModel struct {
	*hmm.Model
	gradient *hmm.Gradient
}

// NewScorer checks a query and prepares to score it.
func NewScorer(q Query, opts Options) (*Scorer, error) {
	kernel, unusable := hmm.DefaultKernel()
	_, invalid := Directions(q)
	if err := errors.Join(unusable, invalid, opts.Validate()); err != nil {
		return nil, err
	}
	opts.States = opts.StatesFor(q.History)
	symmetric := isSymmetric(q.History) && !slices.ContainsFunc(q.Directions, func(d Direction) bool { return !isSymmetric(d.Toward) })
	return &Scorer{query: q, options: opts, kernel: kernel, symmetric: symmetric}, nil
}

// Directions is the number of slopes that Score writes for each block.
func (s *Scorer) Directions() int { return len(s.query.Directions) }

// Score writes the log-likelihood of each of the chunk's blocks to perBlock, and
// its row of slopes to slopes. A history is infeasible if the pair may never
// coalesce in it. A block's value does not depend on its chunk or on the kernel.
func (s *Scorer) Score(c *Chunk, perBlock, slopes []float64) (feasible bool, err error) {
	model, err := s.model(c.kind)
	if errors.Is(err, ctmc.ErrNoAncestor) {
		return false, nil
	}
	for i := 0; i < len(c.programs) && err == nil; i++ {
		p := c.programs[i]
		if model.gradient == nil {
			err = model.LogLikelihoods(p, perBlock)
		} else {
			err = model.gradient.Slopes(p, perBlock, slopes)
		}
		perBlock, slopes = perBlock[p.Chains():], slopes[p.Chains()*s.Directions():]
	}
	return err == nil, err
}

func (s *Scorer) model(kind align.Kind) (pairModel, error) {
	kind, err := kindWithin(kind, s.query.History)
	if err != nil {
		return pairModel{}, err
	}
	if s.symmetric && kind.Populations == [2]int{1, 1} {
		kind.Populations = [2]int{0, 0}
	}
	load, known := s.pairs.Load(kind)
	if !known {
		load, _ = s.pairs.LoadOrStore(kind, sync.OnceValues(func() (pairModel, error) { return s.buildAll(kind) }))
	}
	return load.(func() (pairModel, error))()
}

func (s *Scorer) buildAll(kind align.Kind) (m pairModel, err error) {
	matrices, err := s.options.matrices(s.query.History, kind)
	if err == nil {
		m.Model, err = hmm.New(matrices.Joint, matrices.PDifferent, s.kernel)
	}
	var directions []hmm.Direction
	for i := 0; i < s.Directions() && err == nil; i++ {
		matrices, err = s.options.matrices(s.query.Directions[i].Toward, kind)
		directions = append(directions, hmm.Direction{Joint: matrices.Joint, PDifferent: matrices.PDifferent, Step: s.query.Directions[i].Step})
	}
	if err == nil && directions != nil {
		m.gradient = m.Gradient(directions)
	}
	return m, err
}
