package ctmc

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// ErrLooseLinkage means that adjacent sites recombine too often for a triple's HMM, which allows them one recombination.
var ErrLooseLinkage = errors.New("the recombination rate is too high for three haplotypes")

// Tree is a genealogy of a triple, known to within the intervals of its two coalescences.
type Tree struct {
	Topology  Topology
	Intervals [2]int
	Share     float64
	// Times are those of a single tree whose pairs would differ as often, under Jukes-Cantor.
	Times [2]float64
	// State is the hidden state that it belongs to.
	State int
}

// TripleHMM describes the hidden states of a triple.
type TripleHMM struct {
	Trees  []Tree
	States int
	// Joint is as in [HMM].
	Joint []float64
}

// BuildTriple makes the HMM of one haplotype from each of a history's three populations.
// It is of the first order in the recombination rate, which is the SMC'.
func BuildTriple(d demography.Demography, grid TripleGrid) (TripleHMM, error) {
	// The chain never subtracts, so a rate this low gives the derivative at 0 to the last digit.
	const tinyRate = 0x1p-60
	h, err := newTripleHMM(d, grid)
	if err != nil {
		return h, err
	}
	scale := d.RecombRate / tinyRate
	d.RecombRate = tinyRate
	if err := h.addAdjacent(tripleProcess{twoSites: true, once: true}, d, grid); err != nil {
		return h, err
	}
	for i, share := range h.Shares() {
		row := h.Joint[i*h.States:][:h.States]
		row[i] = 0
		for j := range row {
			row[j] *= scale
		}
		row[i] = share - numeric.Sum(row)
		if row[i] < share/2 { // an eigenvalue could then be negative
			return h, ErrLooseLinkage
		}
	}
	return h, nil
}

// Shares is the distribution of the states.
func (h *TripleHMM) Shares() []float64 {
	shares := make([]float64, h.States)
	for _, tree := range h.Trees {
		shares[tree.State] += tree.Share
	}
	return shares
}

// TopologyShares is the distribution of a triple's topology.
func TopologyShares(d demography.Demography) (shares [Topologies]float64, err error) {
	h, err := newTripleHMM(d, TripleGrid{Starts: []float64{0}})
	for _, tree := range h.Trees {
		shares[tree.Topology] += tree.Share
	}
	return shares, err
}

// newTripleHMM lists the trees in order, and numbers their states. It leaves out Joint.
func newTripleHMM(d demography.Demography, grid TripleGrid) (h TripleHMM, err error) {
	if d.Epochs[0].Populations() != demography.MaxPopulations {
		return h, errors.New("three haplotypes and an outgroup need a model of three populations")
	}
	courses, states, err := walkTriple(tripleProcess{}, d, TripleGrid{Starts: grid.Starts, Merged: len(grid.Starts)})
	for _, c := range courses {
		var byMark [Topologies][1 + lastCoalescence]float64
		for i, mass := range c.distribution {
			byMark[states[i].topologies[0]][states[i].mark] += mass
		}
		for topology, masses := range byMark {
			tree := Tree{Topology: Topology(topology), Share: numeric.Sum(masses[:])}
			for k := range tree.Times {
				tree.Intervals[k] = int(c.stamps[0][k])
				tree.Times[k] = math.Log1p(numeric.Sum(masses[1:k+2])/(masses[0]+numeric.Sum(masses[k+2:]))) / jukesCantorRate
			}
			if tree.Share > leastProbability {
				h.Trees = append(h.Trees, tree)
			}
		}
	}
	slices.SortFunc(h.Trees, func(a, b Tree) int {
		return cmp.Or(cmp.Compare(a.Topology, b.Topology), slices.Compare(a.Intervals[:], b.Intervals[:]))
	})
	numbers := map[stateKey]int{}
	for i := range h.Trees {
		key := grid.keyOf(h.Trees[i])
		if _, known := numbers[key]; !known {
			numbers[key] = len(numbers)
		}
		h.Trees[i].State = numbers[key]
	}
	h.States = len(numbers)
	return h, err
}

type stateKey struct {
	topology Topology
	stamps   [lastCoalescence]int16
}

func (g TripleGrid) keyOf(tree Tree) stateKey {
	return stateKey{tree.Topology, [...]int16{int16(g.firstStamp(tree.Intervals[0])), int16(tree.Intervals[1])}}
}

// addAdjacent fills Joint from a process of two sites.
func (h *TripleHMM) addAdjacent(p tripleProcess, d demography.Demography, grid TripleGrid) error {
	numbers := map[stateKey]int{}
	for _, tree := range h.Trees {
		numbers[grid.keyOf(tree)] = tree.State
	}
	h.Joint = make([]float64, h.States*h.States)
	courses, states, err := walkTriple(p, d, grid)
	for _, c := range courses {
		for k, mass := range c.distribution {
			if mass == 0 {
				continue
			}
			i, hasLeft := numbers[stateKey{states[k].topologies[0], c.stamps[0]}]
			j, hasRight := numbers[stateKey{states[k].topologies[1], c.stamps[1]}]
			if hasLeft && hasRight {
				h.Joint[i*h.States+j] += mass / 2
				h.Joint[j*h.States+i] += mass / 2
			}
		}
	}
	return err
}
