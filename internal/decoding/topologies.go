package decoding

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/likelihood"
)

// topologies turns probabilities of a triple's states into those of its topologies.
type topologies struct {
	// ofState holds a state's topology.
	ofState    []int
	afterSplit []float64
}

// newTopologies takes, for each topology, when the populations of the two that coalesce first merge.
func newTopologies(states [][]likelihood.Tree, splits [ctmc.Topologies]float64) *topologies {
	t := &topologies{make([]int, len(states)), make([]float64, len(states))}
	for state, trees := range states {
		for _, tree := range trees {
			t.ofState[state] = int(ctmc.TopologyWithOdd(tree.Odd))
			if tree.Joined < splits[t.ofState[state]] {
				t.afterSplit[state] += tree.Share
			}
		}
	}
	return t
}

func (t *topologies) Summarise(weights []float64, total float64) (s Summary) {
	for state, weight := range weights {
		s.Topologies[t.ofState[state]] += weight / total
	}
	s.AfterSplit = min(max(floats.Dot(weights, t.afterSplit)/total, 0), 1)
	return s
}

func (t *topologies) CanFollowSplit() bool { return slices.Max(t.afterSplit) > 0 }
