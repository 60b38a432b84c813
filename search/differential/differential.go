// Package differential is differential evolution, as a [search.Strategy].
//
// In each generation, every member of a population is crossed with a mutant: a
// base point plus a multiple of the difference between two other members. The
// child replaces its parent unless it is worse. Differences shrink and turn
// with the population, so the steps adapt to the shape of the optimum.
package differential

import (
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

type population struct {
	settings Settings
	random   *rand.Rand
	stall    searchkit.Stall

	members  []searchkit.Scored // the best first
	children [][]float64        // one for each member; none once converged
}

// New draws a population from the whole cube. If start is not nil, it is a member.
func New(dimensions int, start []float64, seed uint64, settings Settings) (search.Strategy, error) {
	if err := searchkit.CheckArguments(dimensions, start, settings); err != nil {
		return nil, err
	}
	if settings.PopulationSize == 0 {
		settings.PopulationSize = min(max(10*dimensions, 30), 150)
	}
	p := &population{
		settings: settings,
		random:   searchkit.NewRand(seed),
		stall:    searchkit.Stall{Limits: settings.Limits},
		members:  make([]searchkit.Scored, settings.PopulationSize),
	}
	for range p.members {
		p.children = append(p.children, searchkit.UniformPoint(p.random, dimensions))
	}
	copy(p.children[0], start)
	return p, nil
}

func (p *population) Ask() search.Batch { return search.Batch{Points: p.children} }

func (p *population) Tell(scores []search.Score) {
	for i, child := range searchkit.Pair(p.children, scores) {
		// Taking ties lets the population drift off a plateau.
		if !p.members[i].Score.Better(child.Score) {
			p.members[i] = child
		}
	}
	searchkit.Rank(p.members)
	p.children = nil
	// The best member can rest for long while the others close in on it.
	p.stall.Observe(searchkit.MedianScore(p.members))
	if p.stall.Stalled() || searchkit.Spread(searchkit.Points(p.members)) <= p.settings.MinSpread {
		return
	}
	for parent := range p.members {
		p.children = append(p.children, p.child(parent))
	}
}

func (p *population) child(parent int) []float64 {
	own := p.members[parent].Point
	if !p.members[0].Score.Feasible {
		return searchkit.UniformPoint(p.random, len(own))
	}
	weight := p.settings.MinWeight + p.random.Float64()*(p.settings.MaxWeight-p.settings.MinWeight)
	others := p.others(parent)
	base := p.base(own, others[0], weight)
	child, certain := slices.Clone(own), p.random.IntN(len(own))
	for i := range child {
		if i != certain && p.random.Float64() >= p.settings.CrossoverRate {
			continue
		}
		child[i] = base[i] + weight*(others[1][i]-others[2][i])
		// Landing on the bound would erase the differences along it.
		if bound := searchkit.Clamp(child[i]); bound != child[i] {
			child[i] = (own[i] + bound) / 2
		}
	}
	return child
}

// others draws three members that differ from the parent and from each other.
func (p *population) others(parent int) (points [3][]float64) {
	taken := []int{parent}
	for len(taken) <= len(points) {
		if i := p.random.IntN(len(p.members)); !slices.Contains(taken, i) {
			points[len(taken)-1], taken = p.members[i].Point, append(taken, i)
		}
	}
	return points
}

func (p *population) base(own, other []float64, weight float64) []float64 {
	if p.settings.Base == RandomMember {
		return other
	}
	leaders := max(int(p.settings.LeaderRatio*float64(len(p.members))), 1)
	leader := p.members[p.random.IntN(leaders)].Point
	if p.settings.Base == Leader {
		return leader
	}
	return searchkit.Towards(own, weight, leader)
}
