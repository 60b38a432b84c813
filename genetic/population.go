package genetic

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

// maxBarrenGenerations is how many generations in a row may bring no new
// individual before diversity counts as lost.
const maxBarrenGenerations = 100

type population struct {
	settings Settings
	random   *rand.Rand
	centre   []float64
	stall    searchkit.Stall

	members  [][]float64
	known    map[string]search.Score // by genotype
	unscored [][]float64             // empty once converged
}

// New draws the first generation. If start is not nil, it is one of the members.
func New(dimensions int, start []float64, seed uint64, settings Settings) (search.Strategy, error) {
	if err := searchkit.CheckArguments(dimensions, start, settings); err != nil {
		return nil, err
	}
	p := &population{
		settings: settings,
		random:   searchkit.NewRand(seed),
		centre:   searchkit.StartOrCentre(dimensions, start),
		stall:    searchkit.Stall{Limits: settings.Limits},
	}
	founders := settings.founders(p.random, p.centre)
	copy(founders[0], start)
	p.replace(nil, founders)
	return p, nil
}

func (p *population) Ask() search.Batch { return search.Batch{Points: p.unscored} }

func (p *population) Tell(scores []search.Score) {
	for i, point := range p.unscored {
		p.known[genotype(point)] = scores[i]
	}
	p.unscored = nil
	p.stall.Observe(p.ranked()[0].Score)
	if p.stall.Stalled() || searchkit.Spread(p.members) <= p.settings.MinSpread {
		return
	}
	for barren := 0; barren < maxBarrenGenerations && len(p.unscored) == 0; barren++ {
		parents := p.ranked()
		p.replace(parents, p.offspring(parents))
	}
}

// ranked returns the members with their scores, the best first.
func (p *population) ranked() []searchkit.Scored {
	ranked := make([]searchkit.Scored, len(p.members))
	for i, member := range p.members {
		ranked[i] = searchkit.Scored{Point: member, Score: p.known[genotype(member)]}
	}
	searchkit.Rank(ranked)
	return ranked
}

func (p *population) offspring(ranked []searchkit.Scored) [][]float64 {
	feasible := slices.DeleteFunc(slices.Clone(ranked), func(s searchkit.Scored) bool { return !s.Score.Feasible })
	if len(feasible) == 0 {
		return p.settings.founders(p.random, p.centre)
	}
	breeders := p.settings.selectBreeders(p.random, feasible)
	parent := func() []float64 { return feasible[breeders[p.random.IntN(len(breeders))]].Point }

	next := searchkit.Points(ranked[:p.settings.EliteCount])
	for len(next) < p.settings.PopulationSize {
		child := p.settings.Crossover.child(p.random, parent(), parent())
		p.settings.mutate(p.random, child)
		next = append(next, child)
	}
	return next
}

// replace installs the next generation and lists the genotypes that are new in it.
func (p *population) replace(parents []searchkit.Scored, next [][]float64) {
	p.members = next
	p.known = make(map[string]search.Score, len(parents)+len(next))
	for _, parent := range parents {
		p.known[genotype(parent.Point)] = parent.Score
	}
	for _, member := range next {
		key := genotype(member)
		if _, seen := p.known[key]; !seen {
			p.known[key] = search.Score{}
			p.unscored = append(p.unscored, member)
		}
	}
}

func genotype(genes []float64) string {
	key := make([]byte, 0, 8*len(genes))
	for _, gene := range genes {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(gene))
	}
	return string(key)
}
