package ctmc

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// Topology says which two haplotypes of a triple coalesce first: 0 for the
// first and second, 1 for the first and third, and 2 for the second and third.
type Topology uint8

// Topologies is their number.
const Topologies = 3

// Odd is the haplotype that joins last.
func (t Topology) Odd() int { return 2 - int(t) }

// TopologyWithOdd is the inverse of [Topology.Odd].
func TopologyWithOdd(haplotype int) Topology { return Topology(2 - haplotype) }

// Sisters are the two that join first.
func (t Topology) Sisters() (first, second int) { return int(t) / 2, min(int(t)+1, 2) }

// Sets of a triple's haplotypes have a bit for each.
const wholeTriple = 0b111

var topologyOfPair = [wholeTriple]Topology{0b011: 0, 0b101: 1, 0b110: 2}

// tripleLineage is a lineage of a triple. Unlike a pair's, it keeps its labels, since the topology is emitted.
type tripleLineage struct {
	// carries has the haplotypes that descend from it, at each site. A site at which all have coalesced is forgotten.
	carries    [2]uint8
	population uint8
}

func (s tripleLineage) key() int {
	return int(s.population)<<6 | int(s.carries[0])<<3 | int(s.carries[1])
}

// phase counts the coalescences so far at each site.
type phase [2]uint8

const lastCoalescence = 2

var finished = phase{lastCoalescence, lastCoalescence}

const phases = (lastCoalescence + 1) * (lastCoalescence + 1)

// number is greater for any phase that can follow.
func (p phase) number() int { return int(p[0])*(lastCoalescence+1) + int(p[1]) }

// tripleState is the ancestry of a triple at one site, or at two adjacent ones.
type tripleState struct {
	lineages   [6]tripleLineage // sorted; only the first count are used
	count      uint8
	phase      phase
	topologies [2]Topology
	// mark is 0 until the process's one event. For a mutation it is then the coalescence that came next, counted from 1.
	mark uint8
}

// tripleProcess is what is followed of a triple.
type tripleProcess struct {
	// Without a second site, it follows whether a mutation has hit.
	twoSites bool
	// once allows only one recombination, which keeps the chain small.
	once bool
}

func (p tripleProcess) start() tripleState {
	var s tripleState
	var lineages []tripleLineage
	for haplotype := range uint8(demography.MaxPopulations) {
		own := tripleLineage{carries: [2]uint8{1 << haplotype}, population: haplotype}
		if p.twoSites {
			own.carries[1] = own.carries[0]
		}
		lineages = append(lineages, own)
	}
	if !p.twoSites {
		s.phase[1] = lastCoalescence
	}
	return s.with(lineages)
}

func (s tripleState) members() []tripleLineage { return s.lineages[:s.count] }

// with replaces the lineages, but for those that carry nothing.
func (s tripleState) with(lineages []tripleLineage) tripleState {
	lineages = slices.DeleteFunc(slices.Clone(lineages), func(own tripleLineage) bool { return own.carries == [2]uint8{} })
	slices.SortFunc(lineages, func(a, b tripleLineage) int { return a.key() - b.key() })
	s.lineages, s.count = [6]tripleLineage{}, uint8(len(lineages))
	copy(s.lineages[:], lineages)
	return s
}

func (s tripleState) marked(mark uint8) tripleState {
	s.mark = mark
	return s
}

// successors reports each event that can happen in s, with the index of its rate.
func (p tripleProcess) successors(s tripleState, routes routes, report func(next tripleState, rate int)) {
	members := s.members()
	if !p.twoSites && s.mark == 0 && s.phase != finished {
		report(s.marked(s.phase[0]+1), mutation)
	}
	for i, a := range members {
		others := slices.Delete(slices.Clone(members), i, i+1)
		if a.carries[0] != 0 && a.carries[1] != 0 && s.mark == 0 {
			left, right := a, a
			left.carries[1], right.carries[0] = 0, 0
			parted := s.with(append(slices.Clip(others), left, right))
			if p.once {
				parted.mark = 1
			}
			report(parted, recombination)
		}
		for to := range uint8(demography.MaxPopulations) {
			if routes[a.population][to] {
				report(s.with(append(slices.Clip(others), tripleLineage{a.carries, to})), migration(int(a.population), int(to)))
			}
		}
		for j, b := range others[:i] {
			if b.population == a.population {
				report(s.joining(a, b, slices.Concat(others[:j], others[j+1:])), firstCoalescence+int(a.population))
			}
		}
	}
}

// joining is the state after two lineages coalesce.
func (s tripleState) joining(a, b tripleLineage, rest []tripleLineage) tripleState {
	joined := tripleLineage{population: a.population}
	for site := range joined.carries {
		both := a.carries[site] | b.carries[site]
		if a.carries[site] != 0 && b.carries[site] != 0 {
			s.phase[site]++
			if s.phase[site] == 1 {
				s.topologies[site] = topologyOfPair[both]
			}
		}
		joined.carries[site] = both % wholeTriple
	}
	return s.with(append(rest, joined))
}
