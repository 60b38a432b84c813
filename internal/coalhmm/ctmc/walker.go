package ctmc

import "github.com/coalswarm/coalswarm/demography"

// walker follows one process back through the epochs of a demography.
type walker struct {
	*chain
	process      process
	distribution []float64
}

func newWalker(p process, d demography.Demography, populations [2]int) *walker {
	w := &walker{chain: newChain(p, &d.Epochs[0], d.RecombRate), process: p}
	w.distribution = make([]float64, len(w.states))
	w.distribution[w.index[p.start(populations)]] = 1
	return w
}

// enterEpoch crosses into an epoch. It does nothing for the first.
func (w *walker) enterEpoch(d demography.Demography, epoch int) {
	if epoch > 0 {
		next := newChain(w.process, &d.Epochs[epoch], d.RecombRate)
		w.distribution = w.enter(&d.Epochs[epoch], next.space, w.distribution)
		w.chain = next
	}
}

func (w *walker) walk(time float64) { w.advance(w.distribution, time) }

// take removes and returns the mass of one state.
func take(distribution []float64, state int) float64 {
	mass := distribution[state]
	distribution[state] = 0
	return mass
}
