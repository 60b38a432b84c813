package sim

import (
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// tripleMutator drops mutations on the genealogies of a triple, under the genome's kinds of site and lengths
// of tips. The outgroup has no genealogy: its base is drawn wherever the three differ.
type tripleMutator struct {
	*Simulator
	branches demography.Branches
	kinds    []demography.SiteKind
	// nextFast is the next fast site, and fastGap the scale of the distance to the one after.
	nextFast, fastGap float64

	// The open site has a change for each haplotype, and the outgroup's path in average sites.
	site     int64
	isFast   bool
	changes  [3]byte
	outgroup float64

	positions []int64
	patterns  []align.Pattern
}

// appendPatterns simulates three haplotypes, and appends each site at which they differ to both lists.
func (s *Simulator) appendPatterns(
	positions []int64, patterns []align.Pattern, length int64, outgroupDistance float64, seed uint64,
) ([]int64, []align.Pattern, error) {
	m := tripleMutator{
		Simulator: s, branches: s.genome.Branches(outgroupDistance), kinds: s.genome.SiteKinds(),
		site: -1, positions: positions, patterns: patterns, nextFast: math.Inf(1),
	}
	s.artefacts.begin(&s.genome, &s.landscape, len(m.changes), float64(length), seed)
	if len(m.kinds) > 1 {
		m.nextFast, m.fastGap = -1, -1/math.Log1p(-m.kinds[1].Share)
		m.passFastSite()
	}
	// A base has the genealogy of its left edge.
	err := s.genealogies(float64(length), alwaysWindow, seed, func(from, to float64) error {
		m.mutateStretch(math.Ceil(from), math.Ceil(to))
		return nil
	})
	m.closeSite()
	return m.positions, m.patterns, err
}

func (m *tripleMutator) passFastSite() {
	m.nextFast += 1 + math.Floor(m.fastGap*m.artefacts.rng.exponential())
}

// mutateStretch gives every site the ordinary mutations, and a fast site its further ones too.
func (m *tripleMutator) mutateStretch(from, to float64) {
	if from == to {
		return
	}
	lengths, total := m.branchLengths()
	ordinary, fast := m.kinds[0], m.kinds[len(m.kinds)-1]
	further := demography.SiteKind{Transition: fast.Transition - ordinary.Transition, Transversion: fast.Transversion - ordinary.Transversion}
	for at := m.after(from, ordinary.Rate()*total, to); ; {
		switch next := min(m.nextFast, at, m.artefacts.next); {
		case next >= to:
			return
		case next == m.nextFast:
			m.openSite(next)
			m.isFast = true
			for left := float64(further.Rate()*total*m.localRate()) - m.rng.exponential(); left > 0; left -= m.rng.exponential() {
				m.mutate(next, m.carriersOn(lengths, total), m.changeOf(further))
			}
			m.passFastSite()
		case next == at:
			carriers := m.carriersOn(lengths, total)
			m.mutate(at, carriers, m.changeOf(ordinary))
			if m.artefacts.clustered > 0 {
				m.artefacts.accompany(at, carriers)
			}
			at = m.after(at, ordinary.Rate()*total, to)
		default:
			_, carriers := m.artefacts.take()
			m.mutate(next, carriers, byte(1+m.rng.below(3)))
		}
	}
}

func (m *tripleMutator) changeOf(kind demography.SiteKind) byte {
	if m.rng.uniform()*kind.Rate() < kind.Transition {
		return 1
	}
	return byte(2 + m.rng.below(2))
}

// branchLengths has 0 for the root's.
func (m *tripleMutator) branchLengths() (lengths [5]float64, total float64) {
	nodes := m.tree.nodes
	for i := range lengths {
		switch {
		case i < len(m.changes):
			lengths[i] = m.branches.Tip(i, nodes[nodes[i].parent].time)
		case int32(i) != m.tree.root:
			lengths[i] = nodes[nodes[i].parent].time - nodes[i].time
		}
		total += lengths[i]
	}
	return lengths, total
}

func (m *tripleMutator) carriersOn(lengths [5]float64, total float64) Set {
	point, branch := float64(m.rng.uniform()*total), 0
	for i, length := range lengths {
		if point >= 0 && length > 0 {
			point, branch = point-length, i
		}
	}
	return m.tree.carriers(int32(branch))
}

func (m *tripleMutator) localRate() float64 {
	if m.realistic {
		return m.mutationMap.rate
	}
	return 1
}

func (m *tripleMutator) mutate(at float64, carriers Set, change byte) {
	m.openSite(at)
	for haplotype := range m.changes {
		m.changes[haplotype] ^= change * byte(carriers[0]>>haplotype&1)
	}
}

func (m *tripleMutator) openSite(at float64) {
	if int64(at) > m.site {
		m.closeSite()
		m.site, m.isFast, m.changes = int64(at), false, [3]byte{}
		m.outgroup = m.localRate() * m.branches.Outgroup(m.tree.nodes[m.tree.root].time)
	}
}

func (m *tripleMutator) closeSite() {
	a, b, c := m.changes[0], m.changes[1], m.changes[2]
	if a == b && b == c {
		return
	}
	chances, outgroup := m.kinds[oneIf(m.isFast)].Changes(m.outgroup), byte(0)
	for left := m.rng.uniform() - chances[0]; left > 0 && outgroup < 3; left -= chances[outgroup] {
		outgroup++
	}
	m.positions, m.patterns = append(m.positions, m.site), append(m.patterns, align.PatternOf(a, b, c, outgroup))
}
