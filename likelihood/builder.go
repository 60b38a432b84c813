package likelihood

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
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
		alike := e.Populations() == 2 && e.CoalRates[0] == e.CoalRates[1] &&
			e.MigrationRate(0, 1) == e.MigrationRate(1, 0) && e.GrowthRates == nil
		return e.Origins != nil || e.Populations() > 1 && !alike
	})
}

// errNoWindows means that a history with classes met blocks that cannot change class.
var errNoWindows = errors.New("a history whose rates vary among classes needs blocks with a Window")

// hmmBuilder builds the HMMs of one kind of pair or triple, for a history and for others near it.
type hmmBuilder struct {
	Options
	kind align.Kind
	// sharedGrid gives every class the time grid of the mean one.
	sharedGrid bool
	// known holds the genealogies of the first history's classes, and then the latest. Most nuisances change none.
	known []knownGenealogy
}

// genealogy is the HMM of a history whose genome is ideal. A triple has the last two fields in place of the first.
type genealogy struct {
	ctmc.HMM
	triple ctmc.TripleHMM
	grid   ctmc.TripleGrid
}

type knownGenealogy struct {
	history demography.Demography
	genealogy
}

// perSite is a history in the sites of the builder's kind.
func (b *hmmBuilder) perSite(d demography.Demography) demography.Demography {
	return d.PerSite(b.kind.Scale() * float64(b.kind.BinSize) / float64(max(b.kind.Dilation, 1)))
}

// classes builds the matrices of each class.
func (b *hmmBuilder) classes(d demography.Demography) ([]ctmc.HMM, error) {
	if d.Genome.HasClasses() && b.kind.Window == 0 {
		return nil, errNoWindows
	}
	d = b.perSite(d)
	build := b.pairClasses
	if b.kind.IsTriple() {
		build = b.tripleClasses
	}
	all, err := build(d)
	for k := 0; k < len(all) && err == nil; k++ {
		if d.Genome.HotspotShare > 0 {
			all[k], err = withHotspots(all[k], d.Genome.HotspotShare, d.Genome.HotspotHeat)
		}
		all[k] = withArtefacts(all[k], artefactsOf(d.Genome))
		observe(all[k], d.Genome, b.kind)
	}
	return all, err
}

// pairClasses leaves room in the time grid for the states of artefacts.
func (b *hmmBuilder) pairClasses(d demography.Demography) ([]ctmc.HMM, error) {
	classes, states := d.Genome.ClassesInUse(), max(b.StatesFor(d)-len(artefactsOf(d.Genome)), MinStates)
	d = d.Stepped()
	all, fewest := make([]ctmc.HMM, len(classes)), states
	for k, class := range classes {
		g, err := b.intervals(d, class, states)
		if err != nil {
			return nil, err
		}
		all[k], fewest = g.HMM, min(fewest, len(g.Starts))
	}
	for k, class := range classes {
		all[k] = withMutation(firstStates(all[k], fewest), class.Mutation)
	}
	return all, nil
}

// intervals builds the hidden states of a pair in one class of a history.
func (b *hmmBuilder) intervals(mean demography.Demography, class demography.Class, states int) (genealogy, error) {
	return b.remembered(mean.InClass(class), func(d demography.Demography) (g genealogy, err error) {
		cut, guide := ctmc.AutoGrid, d
		switch b.Grid {
		case GridEpochs:
			cut = ctmc.EpochGrid
		case GridPaper:
			cut = ctmc.PaperGrid
		}
		if b.sharedGrid {
			guide = mean
		}
		g.HMM, err = ctmc.Build(d, b.kind.Populations, cut(guide, b.kind.Populations, states))
		return g, err
	})
}

// remembered builds a genealogy unless it is known.
func (b *hmmBuilder) remembered(d demography.Demography, build func(demography.Demography) (genealogy, error)) (genealogy, error) {
	for _, known := range b.known {
		if known.history.RecombRate == d.RecombRate && reflect.DeepEqual(known.history.Epochs, d.Epochs) {
			return known.genealogy, nil
		}
	}
	built, err := build(d)
	if err == nil {
		b.known = append(b.known[:min(len(b.known), demography.ClassSwitches+1)], knownGenealogy{d, built})
	}
	return built, err
}

// models prepares the classes for a kernel.
func (b *hmmBuilder) models(classes []ctmc.HMM, kernel *hmm.Kernel) (models []*hmm.Model, err error) {
	for _, class := range classes {
		model, err := hmm.New(class.Joint, class.PDifferent, int(b.kind.DeadTime), kernel)
		if err != nil {
			return nil, err
		}
		models = append(models, model)
	}
	return models, nil
}
