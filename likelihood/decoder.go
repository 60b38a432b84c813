package likelihood

import (
	"errors"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// Decoder finds the posterior distribution of the time interval in which one
// kind of pair coalesces at a site. It is safe for concurrent use.
type Decoder struct {
	// Starts is the recent end of each interval. The last never ends.
	Starts []float64
	// Populations are the pair's, in order, or 0 and 0 if the history has only one.
	Populations [2]int

	decoder *hmm.Decoder
}

// NewDecoder builds the HMM that scores blocks with the populations and bin size of the given one.
func NewDecoder(history demography.Demography, opts Options, like *align.Block) (*Decoder, error) {
	kernel, unusable := hmm.DefaultKernel()
	if err := errors.Join(unusable, history.Validate(), opts.Validate()); err != nil {
		return nil, err
	}
	kind, err := kindWithin(like.Kind(), history)
	if err != nil {
		return nil, err
	}
	matrices, err := opts.matrices(history, kind)
	if err != nil {
		return nil, err
	}
	model, err := hmm.New(matrices.Joint, matrices.PDifferent, kernel)
	if err != nil {
		return nil, err
	}
	return &Decoder{matrices.Starts, kind.Populations, model.Decoder()}, nil
}

// Posterior reads along some blocks, from the first site to the last.
type Posterior struct{ posterior *hmm.Posterior }

// Open starts to read along blocks of the decoder's kind. As in the likelihood, each is a chain of its own.
func (d *Decoder) Open(blocks []align.Block) Posterior {
	chains := make([]hmm.Chain, len(blocks))
	for i := range blocks {
		chains[i] = chainOf(&blocks[i])
	}
	return Posterior{d.decoder.Open(chains)}
}

// At writes a row of probabilities, one for each interval, for each of some
// sites of a block. Sites count the block's called sites only, from 0. Neither
// block nor site may be before one that was asked for earlier.
func (p Posterior) At(block int, sites []int64, out []float64) error {
	return p.posterior.At(block, sites, out)
}

// Close lets the decoder use the memory again.
func (p Posterior) Close() { p.posterior.Close() }

func chainOf(block *align.Block) hmm.Chain {
	return hmm.Chain{GapCount: block.GapCount(), Tail: block.Tail(), Gaps: func(yield func(int64, int64) bool) {
		for gap := range block.Gaps() {
			if !yield(gap.Same, gap.Missing) {
				return
			}
		}
	}}
}
