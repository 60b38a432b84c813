package likelihood

import (
	"errors"
	"fmt"
	"sync"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/ctmc"
	"github.com/coalswarm/coalswarm/internal/hmm"
)

// Default numbers of states.
const (
	autoStates = 24
	// IMCoalHMM gives ten states to each epoch in which the pair can meet.
	paperStatesPerEpoch = 10
)

// Scorer scores chunks under one history. It builds the HMM for a kind of
// pair when it first meets one, and is safe for concurrent use.
type Scorer struct {
	history demography.Demography
	options Options
	kernel  *hmm.Kernel
	pairs   [demography.MaxPopulations][demography.MaxPopulations]pairModel
}

type pairModel struct {
	once  sync.Once
	model *hmm.Model
	err   error
}

// NewScorer checks a history and prepares to score it.
func NewScorer(d demography.Demography, opts Options) (*Scorer, error) {
	kernel, err := hmm.DefaultKernel()
	if err := errors.Join(err, d.Validate(), opts.Validate()); err != nil {
		return nil, err
	}
	return &Scorer{history: d, options: opts, kernel: kernel}, nil
}

// Score writes the log-likelihood of each of the chunk's blocks to perBlock.
// A history is infeasible if the pair may never coalesce in it. A block's
// value does not depend on its chunk or on the kernel.
func (s *Scorer) Score(c *Chunk, perBlock []float64) (feasible bool, err error) {
	model, err := s.model(c.populations)
	if errors.Is(err, ctmc.ErrNoAncestor) {
		return false, nil
	}
	for i := 0; i < len(c.programs) && err == nil; i++ {
		err = model.LogLikelihoods(c.programs[i], perBlock)
		perBlock = perBlock[c.programs[i].Chains():]
	}
	return err == nil, err
}

func (s *Scorer) model(populations [2]int) (*hmm.Model, error) {
	a, b := min(populations[0], populations[1]), max(populations[0], populations[1])
	sampled := s.history.Epochs[0].Populations()
	if sampled == 1 {
		a, b = 0, 0
	} else if a < 0 || b >= sampled {
		return nil, fmt.Errorf("the data come from populations %d and %d, but the model has %d", a+1, b+1, sampled)
	}
	pair := &s.pairs[a][b]
	pair.once.Do(func() { pair.model, pair.err = s.build([2]int{a, b}) })
	return pair.model, pair.err
}

func (s *Scorer) build(populations [2]int) (*hmm.Model, error) {
	var grid ctmc.Grid
	states := s.options.StatesFor(s.history)
	if s.options.Grid == GridPaper {
		grid = ctmc.PaperGrid(s.history, populations, states)
	} else {
		grid = ctmc.AutoGrid(s.history, populations, states)
	}
	matrices, err := ctmc.Build(s.history, populations, grid)
	if err != nil {
		return nil, err
	}
	return hmm.New(matrices.Joint, matrices.PDifferent, s.kernel)
}

// StatesFor is the number of states used for histories shaped like d.
func (o Options) StatesFor(d demography.Demography) int {
	switch {
	case o.States != 0:
		return o.States
	case o.Grid == GridPaper:
		return min(paperStatesPerEpoch*max(len(d.Epochs)-1, 1), MaxStates)
	}
	return autoStates
}
