package ctmc

import "github.com/coalswarm/coalswarm/demography"

// walker follows one process back through the epochs of a demography.
type walker struct {
	*space
	*chain
	process      process
	distribution []float64
}

func newWalker(p process, d demography.Demography, populations [2]int) *walker {
	w := &walker{process: p}
	w.follow(&d.Epochs[0], d.RecombRate)
	w.distribution = make([]float64, len(w.states))
	w.distribution[w.index[p.start(populations)]] = 1
	return w
}

// enterEpoch crosses into an epoch. It does nothing for the first.
func (w *walker) enterEpoch(d demography.Demography, epoch int) {
	if epoch > 0 {
		recent := w.space
		w.follow(&d.Epochs[epoch], d.RecombRate)
		w.distribution = recent.enter(&d.Epochs[epoch], w.space, w.distribution)
	}
}

func (w *walker) follow(epoch *demography.Epoch, recombRate float64) {
	w.space = spaces[w.process][epoch.Populations()]()
	w.chain = newChain(w.events, len(w.states), epoch, recombRate)
}

func (w *walker) walk(time float64) { w.advance(w.distribution, time) }

// take removes and returns the mass of one state.
func take(distribution []float64, state int) float64 {
	mass := distribution[state]
	distribution[state] = 0
	return mass
}
