package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// move is a way to replace the worst vertex.
type move int

const (
	reflection move = iota
	expansion
	outsideContraction
	insideContraction
)

type nelderMead struct {
	searchkit.Rounds
	settings NelderMeadSettings

	simplex   []searchkit.Scored // best first
	trials    [][]float64        // by move
	batched   []searchkit.Scored // the trials, if they were scored together
	stall     searchkit.Stall
	builtFrom search.Score
	restarts  int
}

// NewNelderMead returns the Nelder-Mead simplex method. The start may be nil.
// The seed matters only if the start is infeasible.
func NewNelderMead(dimensions int, start []float64, seed uint64, settings NelderMeadSettings) (search.Strategy, error) {
	if err := searchkit.CheckArguments(dimensions, start, settings); err != nil {
		return nil, err
	}
	n := &nelderMead{settings: settings}
	n.Begin(searchkit.NewRand(seed), searchkit.StartOrCentre(dimensions, start), n.build)
	return n, nil
}

func (n *nelderMead) Tell(scores []search.Score) {
	// The best vertex can rest for long while the others close in on it.
	if len(n.simplex) > 0 {
		n.stall.Observe(n.worst().Score)
	}
	n.Rounds.Tell(scores)
}

func (n *nelderMead) worst() searchkit.Scored { return n.simplex[len(n.simplex)-1] }

// build makes a fresh simplex whose edges point from corner into the cube.
func (n *nelderMead) build(corner searchkit.Scored) {
	corner.Point = searchkit.Mapped(searchkit.Mapped(corner.Point, searchkit.Fold), searchkit.Unfold)
	n.simplex, n.builtFrom = nil, corner.Score
	n.stall = searchkit.Stall{Limits: n.settings.Limits}
	others := make([][]float64, len(corner.Point))
	for i, coordinate := range corner.Point {
		others[i] = slices.Clone(corner.Point)
		others[i][i] += math.Copysign(n.settings.InitialStep, 0.5-coordinate)
	}
	n.replaceAllBut(corner, others)
}

func (n *nelderMead) step() {
	searchkit.Rank(n.simplex)
	if n.stall.Stalled() || searchkit.Spread(searchkit.Points(n.simplex)) <= n.settings.MinSpread {
		n.restartUnlessConfirmed()
		return
	}
	n.trials = n.trialPoints()
	if !n.settings.BatchMoves {
		n.try(reflection, n.afterReflection)
		return
	}
	n.Request(n.trials, func(scored []searchkit.Scored) {
		n.batched = scored
		n.try(reflection, n.afterReflection)
	})
}

// restartUnlessConfirmed distrusts a collapse, since a simplex can also
// collapse on a ridge, far from the optimum.
func (n *nelderMead) restartUnlessConfirmed() {
	best := n.simplex[0]
	confirmed := n.restarts > 0 && !searchkit.Gains(best.Score, n.builtFrom, n.settings.StallTolerance)
	if !confirmed && n.restarts < n.settings.MaxRestarts {
		n.restarts++
		n.build(best)
	}
}

func (n *nelderMead) trialPoints() [][]float64 {
	worst, rest := n.worst().Point, n.simplex[:len(n.simplex)-1]
	centroid := make([]float64, len(worst))
	for _, vertex := range rest {
		floats.AddScaled(centroid, 1/float64(len(rest)), vertex.Point)
	}
	reflected := searchkit.Towards(centroid, -n.settings.Reflection, worst)
	return [][]float64{
		reflection:         reflected,
		expansion:          searchkit.Towards(centroid, n.settings.Expansion, reflected),
		outsideContraction: searchkit.Towards(centroid, n.settings.Contraction, reflected),
		insideContraction:  searchkit.Towards(centroid, n.settings.Contraction, worst),
	}
}

func (n *nelderMead) try(m move, then func(searchkit.Scored)) {
	if n.settings.BatchMoves {
		then(n.batched[m])
		return
	}
	n.Request([][]float64{n.trials[m]}, func(scored []searchkit.Scored) { then(scored[0]) })
}

func (n *nelderMead) afterReflection(reflected searchkit.Scored) {
	switch {
	case reflected.Score.Better(n.simplex[0].Score):
		n.try(expansion, func(expanded searchkit.Scored) {
			n.replaceWorst(searchkit.Best([]searchkit.Scored{reflected, expanded}))
		})
	case reflected.Score.Better(n.simplex[len(n.simplex)-2].Score):
		n.replaceWorst(reflected)
	case reflected.Score.Better(n.worst().Score):
		n.contract(outsideContraction, reflected.Score)
	default:
		n.contract(insideContraction, n.worst().Score)
	}
}

func (n *nelderMead) contract(m move, toBeat search.Score) {
	n.try(m, func(contracted searchkit.Scored) {
		if contracted.Score.Better(toBeat) {
			n.replaceWorst(contracted)
		} else {
			n.shrink()
		}
	})
}

func (n *nelderMead) shrink() {
	best := n.simplex[0]
	var others [][]float64
	for _, vertex := range n.simplex[1:] {
		others = append(others, searchkit.Towards(best.Point, n.settings.Shrinkage, vertex.Point))
	}
	n.replaceAllBut(best, others)
}

func (n *nelderMead) replaceWorst(vertex searchkit.Scored) {
	n.simplex[len(n.simplex)-1] = vertex
	n.step()
}

func (n *nelderMead) replaceAllBut(kept searchkit.Scored, others [][]float64) {
	n.Request(others, func(scored []searchkit.Scored) {
		n.simplex = append([]searchkit.Scored{kept}, scored...)
		n.step()
	})
}
