// Package decoding finds the posterior coalescence times of a pair, or the topologies
// of a triple, in windows along some blocks, and makes pages of output from them. It
// runs in the command's own process or on a worker, and gives the same bytes in both.
package decoding

import (
	"context"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Plan is all that decides the output of one kind of pair, besides its blocks.
type Plan struct {
	History demography.Demography `json:"history"`
	Grid    likelihood.Options    `json:"grid"`
	// Split is 0 if the pair has none.
	Split float64 `json:"split"`
	// Splits has, for each topology of a triple, that of the two which coalesce first.
	Splits [ctmc.Topologies]float64 `json:"splits,omitzero"`
	// Window is a whole number of bins, in bases. Step is the most called sites that one point stands for.
	Window int64 `json:"window"`
	Step   int64 `json:"step"`
	// MinProbability is the least probability of coalescing after the split in a tract.
	MinProbability float64 `json:"min_probability"`
	Layout         Layout  `json:"layout"`
}

// Contig is the sequence that some blocks lie on.
type Contig struct {
	// Name is as it is written.
	Name       string
	Start, End int64
	// Partial means that the blocks may reach beyond those ends. The sites there inform the chain, but are in no window.
	Partial bool `json:",omitempty"`
	// Wanted lists the stretches whose windows are written.
	Wanted []region.Interval
}

// Block is one of the data, with all that places its windows.
type Block struct {
	*align.Block
	Contig *Contig
	// Dropped holds the runs of columns among its sites that count towards positions, but are in no block.
	Dropped []region.Interval
	// Chain is the block as the likelihood reads it. If Coordinates is not nil, a map has given it other sites.
	Chain       *align.Block
	Coordinates *align.Coordinates
}

// Decoder carries out a plan. It is safe for concurrent use.
type Decoder struct {
	*Plan
	summariser
	hmm *likelihood.Decoder
	// means holds each state's mean time, for a pair.
	means   []float64
	binSize int64
}

// summariser turns the weights of states into the values of a window.
type summariser interface {
	Summarise(weights []float64, total float64) Summary
	CanFollowSplit() bool
}

// NewDecoder takes the HMM of blocks with some bin size.
func NewDecoder(plan *Plan, hmm *likelihood.Decoder, binSize int64) *Decoder {
	if hmm.Trees != nil {
		return &Decoder{plan, newTopologies(hmm.Trees, plan.Splits), hmm, nil, binSize}
	}
	clock := NewClock(plan.History, hmm.Populations, hmm.Starts, plan.Split)
	return &Decoder{plan, clock, hmm, clock.means, binSize}
}

// A page is full once it has so many windows. Those with only a mean take far less room and time.
const pageWindows, pageMeans = 2048, 1 << 16

var sparePages = sync.Pool{New: func() any { return new(Page) }}

// Fill decodes a batch into at least one page. Blocks that share a window must be in one batch.
func (d *Decoder) Fill(ctx context.Context, batch []Block, use func(*Page) error) error {
	open := d.Layout.newPage()
	enough := int64(pageWindows)
	if d.Layout.MeansOnly {
		enough = pageMeans
	}
	err := d.Scan(ctx, batch, func(run *Run) error {
		d.add(open, run)
		if open.Windows < enough {
			return nil
		}
		full := open
		open = d.Layout.newPage()
		return use(full)
	})
	if err != nil {
		return err
	}
	return use(open)
}
