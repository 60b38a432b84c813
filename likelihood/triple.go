package likelihood

import (
	"cmp"
	"errors"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// A triple's HMM has a symbol for each pattern but Alike.
const patternSymbols = align.Patterns - 1

// TripleStatesFor is [Options.StatesFor] for triples. It counts intervals of time, and a hidden state is a tree over two of them.
func (o Options) TripleStatesFor(d demography.Demography) int {
	return cmp.Or(o.States, ctmc.TripleIntervals(d))
}

// trees builds the hidden states of one class of a history.
func (b *hmmBuilder) trees(mean demography.Demography, class demography.Class) (genealogy, error) {
	if b.Grid != "" && b.Grid != GridAuto {
		return genealogy{}, errors.New("three populations with an outgroup have only the grid auto")
	}
	return b.remembered(mean.InClass(class), func(d demography.Demography) (g genealogy, err error) {
		guide := d
		if b.sharedGrid {
			guide = mean
		}
		g.grid = ctmc.NewTripleGrid(guide, b.TripleStatesFor(d))
		g.triple, err = ctmc.BuildTriple(d.Stepped(), g.grid)
		return g, err
	})
}

// treesByState are those of the middle class.
func (b *hmmBuilder) treesByState(d demography.Demography) ([][]Tree, error) {
	classes := d.Genome.ClassesInUse()
	g, err := b.trees(b.perSite(d), classes[len(classes)/2])
	if err != nil {
		return nil, err
	}
	trees, shares := make([][]Tree, g.triple.States), g.triple.Shares()
	for _, tree := range g.triple.Trees {
		trees[tree.State] = append(trees[tree.State], Tree{tree.Topology.Odd(), tree.Times[0], tree.Share / shares[tree.State]})
	}
	return trees, nil
}

// tripleClasses gives each class its joint distribution, and a row of emissions for each symbol.
func (b *hmmBuilder) tripleClasses(d demography.Demography) (all []ctmc.HMM, err error) {
	branches := d.Genome.Branches(b.kind.OutgroupDistance())
	for _, class := range d.Genome.ClassesInUse() {
		g, err := b.trees(d, class)
		if err != nil {
			return nil, err
		}
		if len(all) > 0 && len(g.triple.Joint) != len(all[0].Joint) {
			return nil, errUnlikeClasses
		}
		all = append(all, ctmc.HMM{Joint: g.triple.Joint, PDifferent: emissionsOf(&g.triple, d.Genome.SiteKinds(), branches, class.Mutation)})
	}
	return all, nil
}

// errUnlikeClasses means that a tree is too rare to represent in one class, and not in another.
var errUnlikeClasses = errors.New("the classes have different trees")

// emissionsOf averages over the trees of each state, and over the kinds of site. The class multiplies the mutation rate.
func emissionsOf(h *ctmc.TripleHMM, kinds []demography.SiteKind, branches demography.Branches, rate float64) []float64 {
	emissions, shares := make([]float64, patternSymbols*h.States), h.Shares()
	for _, tree := range h.Trees {
		for _, kind := range kinds {
			changes := func(length float64) [4]float64 { return kind.Changes(rate * length) }
			chances := patternChances(tree, branches, changes)
			for symbol, chance := range chances[1:] {
				emissions[symbol*h.States+tree.State] += kind.Share * tree.Share / shares[tree.State] * chance
			}
		}
	}
	return emissions
}

// patternsByTopology has the pattern of the bases of the two that join first, of the odd one and of the outgroup.
var patternsByTopology = func() (table [ctmc.Topologies][4][4][4][4]align.Pattern) {
	for topology := range ctmc.Topology(ctmc.Topologies) {
		first, second := topology.Sisters()
		for number := range 256 {
			code := byte(number)
			var bases [3]byte
			bases[first], bases[second], bases[topology.Odd()] = code&3, code>>2&3, code>>4&3
			table[topology][code&3][code>>2&3][code>>4&3][code>>6] = align.PatternOf(bases[0], bases[1], bases[2], code>>6)
		}
	}
	return table
}()

// patternChances prunes a tree of four. Each base is taken as its change from the ancestor of the two that join first.
func patternChances(
	tree ctmc.Tree, branches demography.Branches, changes func(length float64) [4]float64,
) (chances [align.Patterns]float64) {
	first, second := tree.Topology.Sisters()
	joined, root := tree.Times[0], tree.Times[1]
	toOdd, toOutgroup := changes(branches.Tip(tree.Topology.Odd(), root)), changes(branches.Outgroup(root))
	var beyond [4][4]float64
	for atRoot, chance := range changes(root - joined) {
		for odd := range beyond {
			for outgroup := range beyond[odd] {
				beyond[odd][outgroup] += chance * toOdd[atRoot^odd] * toOutgroup[atRoot^outgroup]
			}
		}
	}
	toSecond := changes(branches.Tip(second, joined))
	for a, toFirst := range changes(branches.Tip(first, joined)) {
		for b, patterns := range &patternsByTopology[tree.Topology][a] {
			for odd := range patterns {
				for outgroup, pattern := range patterns[odd] {
					chances[pattern] += toFirst * toSecond[b] * beyond[odd][outgroup]
				}
			}
		}
	}
	return chances
}
