package likelihood

import (
	"fmt"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// Default numbers of states.
const (
	autoStates  = 24
	epochStates = 32
	// IMCoalHMM gives ten states to each epoch in which the pair can meet.
	paperStatesPerEpoch = 10
)

// StatesFor is the number of states used for histories shaped like d.
func (o Options) StatesFor(d demography.Demography) int {
	switch {
	case o.States != 0:
		return o.States
	case o.Grid == GridEpochs:
		return min(max(epochStates, (len(d.Epochs)+8)/8*8), MaxStates/2)
	case o.Grid == GridPaper:
		return min(paperStatesPerEpoch*max(len(d.Epochs)-1, 1), MaxStates)
	}
	// Each epoch needs an interval, and vectors hold eight.
	return min(max(autoStates, (len(d.Epochs)*5/4+7)/8*8), MaxStates/2)
}

// kindWithin orders a kind's populations, and pools them if the history has only one.
func kindWithin(k align.Kind, d demography.Demography) (align.Kind, error) {
	a, b := min(k.Populations[0], k.Populations[1]), max(k.Populations[0], k.Populations[1])
	sampled := d.Epochs[0].Populations()
	if sampled == 1 {
		a, b = 0, 0
	} else if a < 0 || b >= sampled {
		return k, fmt.Errorf("the data come from populations %d and %d, but the model has %d", a+1, b+1, sampled)
	}
	k.Populations = [2]int{a, b}
	return k, nil
}

// isSymmetric reports whether two populations could trade places in every epoch.
func isSymmetric(d demography.Demography) bool {
	return !slices.ContainsFunc(d.Epochs, func(e demography.Epoch) bool {
		alike := e.Populations() == 2 && e.CoalRates[0] == e.CoalRates[1] && e.MigrationRate(0, 1) == e.MigrationRate(1, 0) && e.GrowthRates == nil
		return e.Origins != nil || e.Populations() > 1 && !alike
	})
}

// matrices builds the HMM of one kind of pair. Adjacent bins lie a bin's
// length apart, and a bin differs unless all its bases agree.
func (o Options) matrices(d demography.Demography, kind align.Kind) (ctmc.HMM, error) {
	cut, states := ctmc.AutoGrid, o.StatesFor(d)
	switch o.Grid {
	case GridEpochs:
		cut = ctmc.EpochGrid
	case GridPaper:
		cut = ctmc.PaperGrid
	}
	d = d.Stepped()
	d.RecombRate *= float64(kind.BinSize)
	matrices, err := ctmc.Build(d, kind.Populations, cut(d, kind.Populations, states))
	if kind.BinSize > 1 {
		const nearlyCertain = 1 - 1e-9
		for i, p := range matrices.PDifferent {
			matrices.PDifferent[i] = min(-math.Expm1(float64(kind.BinSize)*math.Log1p(-p)), nearlyCertain)
		}
	}
	return matrices, err
}
