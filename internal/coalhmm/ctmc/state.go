package ctmc

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// The loci for which a lineage is ancestral to the sample.
const (
	left uint8 = 1 << iota
	right
	linked = left | right
)

// lineage packs loci into its low two bits and a population above them.
type lineage uint8

func newLineage(loci uint8, population int) lineage { return lineage(uint8(population)<<2 | loci) }
func (l lineage) loci() uint8                       { return uint8(l) & linked }
func (l lineage) population() int                   { return int(l >> 2) }

// state is a multiset of lineages. Which haplotype a lineage came from does
// not matter once it has its population, which keeps the chain small. A locus
// that has coalesced is forgotten, so no lineages means that all have.
type state struct {
	lineages [4]lineage // sorted; only the first count are used
	count    uint8
	mutated  bool
}

func newState(mutated bool, lineages ...lineage) state {
	s := state{mutated: mutated, count: uint8(len(lineages))}
	copy(s.lineages[:], lineages)
	slices.Sort(s.lineages[:s.count])
	return s
}

// pairState is two lineages that carry the same loci.
func pairState(loci uint8, populations [2]int) state {
	return newState(false, newLineage(loci, populations[0]), newLineage(loci, populations[1]))
}

func (s state) members() []lineage { return s.lineages[:s.count] }

// Indices into the rates of an epoch.
const (
	recombination = iota
	mutation
	firstCoalescence
	firstMigration = firstCoalescence + demography.MaxPopulations
	rateCount      = firstMigration + demography.MaxPopulations*demography.MaxPopulations
)

func migration(from, to int) int { return firstMigration + from*demography.MaxPopulations + to }

// successors reports each event that can happen in s, with the index of its rate.
func (s state) successors(populations int, mutating bool, report func(next state, rate int)) {
	members := s.members()
	if mutating && !s.mutated && s.count > 0 {
		report(newState(true, members...), mutation)
	}
	for i, a := range members {
		others := slices.Delete(slices.Clone(members), i, i+1)
		replaced := func(by ...lineage) state { return newState(s.mutated, slices.Concat(others, by)...) }
		home := a.population()
		if a.loci() == linked {
			report(replaced(newLineage(left, home), newLineage(right, home)), recombination)
		}
		for to := range populations {
			if to != home {
				report(replaced(newLineage(a.loci(), to)), migration(home, to))
			}
		}
		for j, b := range others[:i] {
			if b.population() == home {
				rest := slices.Concat(others[:j], others[j+1:], []lineage{a | b})
				report(newState(s.mutated, forget(rest, a.loci()&b.loci())...), firstCoalescence+home)
			}
		}
	}
}

// forget drops coalesced loci. The two loci are alike, so the one that
// remains is always called the right one.
func forget(lineages []lineage, coalesced uint8) []lineage {
	if coalesced == 0 {
		return lineages
	}
	var kept []lineage
	for _, l := range lineages {
		if l.loci()&^coalesced != 0 {
			kept = append(kept, newLineage(right, l.population()))
		}
	}
	return kept
}
