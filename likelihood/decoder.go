package likelihood

import (
	"errors"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// Decoder finds the posterior distribution of the time interval in which one
// kind of pair coalesces at a site, or of a triple's state. It is safe for concurrent use.
//
// Times are at the genome's mean mutation rate, whatever the class. An outlying stretch says
// nothing of the time, and so has the prior. In a pair, an identical one has the most recent interval.
type Decoder struct {
	// Starts is the recent end of each interval. The last never ends.
	Starts []float64
	// Trees has those that make up each state of a triple, which has no Starts.
	Trees [][]Tree
	// Populations are the pair's, in order, or 0 and 0 if the history has only one.
	Populations [2]int

	open func([]hmm.Chain) reader
	// artefacts holds the distribution of the interval in each state that is none.
	artefacts [][]float64
}

// Tree is a genealogy of a triple.
type Tree struct {
	// Odd is the population whose haplotype coalesces last.
	Odd int
	// Joined is when the other two do.
	Joined float64
	// Share is the tree's prior probability, given its state.
	Share float64
}

// States is the number of probabilities that a site has.
func (d *Decoder) States() int { return max(len(d.Starts), len(d.Trees)) }

// reader is the posterior of a model or of a mixture.
type reader interface {
	At(chain int, sites []int64, out []float64) error
	Means(chain int, sites []int64, values, out []float64) error
	Close()
}

// NewDecoder builds the HMM that scores blocks of the given one's kind.
func NewDecoder(history demography.Demography, opts Options, like *align.Block) (*Decoder, error) {
	kernel, unusable := hmm.DefaultKernel()
	if err := errors.Join(unusable, history.Validate(), opts.Validate()); err != nil {
		return nil, err
	}
	kind, err := kindWithin(like.Kind(), history)
	if err != nil {
		return nil, err
	}
	builder := hmmBuilder{Options: opts, kind: kind, sharedGrid: true}
	classes, err := builder.classes(history)
	if err != nil {
		return nil, err
	}
	models, err := builder.models(classes, kernel)
	if err != nil {
		return nil, err
	}

	middle := classes[len(classes)/2]
	d := &Decoder{Starts: middle.Starts, Populations: kind.Populations}
	if kind.IsTriple() {
		if d.Trees, err = builder.treesByState(history); err != nil {
			return nil, err
		}
	}
	for _, a := range artefactsOf(history.Genome) {
		times := stationary(middle)[:d.States()]
		if a.excess == 0 && !kind.IsTriple() {
			clear(times[1:])
		}
		floats.Scale(1/numeric.Sum(times), times)
		d.artefacts = append(d.artefacts, times)
	}
	if len(models) == 1 {
		decoder := models[0].Decoder()
		d.open = func(chains []hmm.Chain) reader { return decoder.Open(chains) }
		return d, nil
	}
	decoder, err := hmm.NewMixture(models, switchingOf(history.Genome, kind)).Decoder(kind.Window)
	d.open = func(chains []hmm.Chain) reader { return decoder.Open(chains) }
	return d, err
}
