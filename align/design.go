package align

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// maxHaplotypes bounds a sample, and maxAllPairs the tracks of a run that asks for every pair.
	maxHaplotypes = 10_000
	maxAllPairs   = 5000
	// maxPairs is the most that any design has.
	maxPairs = 10 * maxHaplotypes

	// Up to fewHaplotypes, every pair is used.
	fewHaplotypes = 8
	// Beyond that, each population's haplotypes lie on a ring. One is paired with the next ringWithin on
	// its own, and with ringBetween on each other. Of 16+16 haplotypes that keeps over 80% of the information.
	ringWithin, ringBetween = 2, 4
)

// member is a chosen haplotype.
type member struct {
	haplotype
	population int
}

// design is what a reader is to make of a file.
type design struct {
	sample []member
	pairs  []pair
	// isSparse means that a packed file lacks most of the pairs between these individuals.
	isSparse bool
}

func pairOf(a, b member) pair {
	return pair{haplotypes: [2]haplotype{a.haplotype, b.haplotype}, populations: [2]int{a.population, b.population}}
}

// needsPhase is false within a diploid, and between haploids.
func (p *pair) needsPhase() bool {
	a, b := p.haplotypes[0], p.haplotypes[1]
	return (a.mate != "" || b.mate != "") && a.mate != b.name
}

// diploidsFirst puts the two haplotypes of each individual side by side, where both are in one population.
func diploidsFirst(sample []member) (ordered []member, diploids int) {
	left := map[string]member{}
	for _, m := range sample {
		left[m.name] = m
	}
	var single []member
	for _, m := range sample {
		if _, waits := left[m.name]; !waits {
			continue
		}
		if mate, chosen := left[m.mate]; chosen && m.mate != "" && mate.population == m.population {
			ordered = append(ordered, m, mate)
			delete(left, m.mate)
		} else {
			single = append(single, m)
		}
	}
	return append(ordered, single...), len(ordered) / 2
}

// isWhole reports whether a sample has no diploid of which it holds only half.
func isWhole(sample []member) bool {
	ordered, diploids := diploidsFirst(sample)
	return !slices.ContainsFunc(ordered[2*diploids:], func(m member) bool { return m.mate != "" })
}

// designFor lists the pairs within and between the populations of a sample: 11, 12, 22 and so on.
func (o *Options) designFor(sample []member, offer catalogue) (design, error) {
	if n := len(sample); n < 2 || n > maxHaplotypes {
		return design{}, fmt.Errorf("the populations have %d haplotypes, but a run takes 2 to %d", n, maxHaplotypes)
	}
	listed := map[string]bool{}
	for _, m := range sample {
		if listed[m.name] {
			return design{}, fmt.Errorf("haplotype %q is listed twice among the populations", m.name)
		}
		listed[m.name] = true
	}
	d := design{sample: sample}
	switch count := len(sample) * (len(sample) - 1) / 2; {
	case !o.AllPairs && len(sample) > fewHaplotypes:
		ordered, _ := diploidsFirst(sample)
		d.pairs = byKind(ordered, ringPairs)
	case count > maxAllPairs:
		return design{}, fmt.Errorf("%d haplotypes make %d pairs, but --all-pairs takes up to %d", len(sample), count, maxAllPairs)
	default:
		d.pairs = byKind(sample, everyPair)
	}
	if offer.stored != nil && !o.AllPairs {
		wanted := countNeedingPhase(d.pairs)
		d.pairs = offer.stored.instead(d)
		d.isSparse = 2*countNeedingPhase(d.pairs) < wanted
	}
	return d, nil
}

func countNeedingPhase(pairs []pair) (count int) {
	for i := range pairs {
		if pairs[i].needsPhase() {
			count++
		}
	}
	return count
}

// byKind pairs each population with itself, for which second is nil, and then with each later one.
func byKind(sample []member, pairsOf func(first, second []member) []pair) (pairs []pair) {
	var populations [][]member
	for _, m := range sample {
		for len(populations) <= m.population {
			populations = append(populations, nil)
		}
		populations[m.population] = append(populations[m.population], m)
	}
	populations = slices.DeleteFunc(populations, func(members []member) bool { return members == nil })
	for i, first := range populations {
		pairs = append(pairs, pairsOf(first, nil)...)
		for _, second := range populations[i+1:] {
			pairs = append(pairs, pairsOf(first, second)...)
		}
	}
	return pairs
}

func everyPair(first, second []member) (pairs []pair) {
	for i, a := range first {
		partners := second
		if second == nil {
			partners = first[i+1:]
		}
		for _, b := range partners {
			pairs = append(pairs, pairOf(a, b))
		}
	}
	return pairs
}

func ringPairs(first, second []member) (pairs []pair) {
	n, m := len(first), len(second)
	switch {
	case second == nil && n <= 2*ringWithin+1, second != nil && min(n, m) <= ringBetween:
		return everyPair(first, second)
	case second == nil:
		for i := range n {
			for step := 1; step <= ringWithin; step++ {
				next := (i + step) % n
				pairs = append(pairs, pairOf(first[min(i, next)], first[max(i, next)]))
			}
		}
		return pairs
	}
	// Each haplotype of the larger population meets those opposite it on the smaller ring.
	for i := range max(n, m) {
		for step := range ringBetween {
			if n >= m {
				pairs = append(pairs, pairOf(first[i], second[(i*m/n+step)%m]))
			} else {
				pairs = append(pairs, pairOf(first[(i*n/m+step)%n], second[i]))
			}
		}
	}
	return pairs
}

// withoutPhase prepares a design for a fit that ignores phase. It adds the other haplotype of
// each diploid that has only one, in a spare pair: that may yet prove to be pseudo-haploid.
func (d design) withoutPhase(offer catalogue) design {
	if isWhole(d.sample) {
		d.pairs = slices.DeleteFunc(d.pairs, func(p pair) bool { return p.needsPhase() })
		return d
	}
	chosen := map[string]bool{}
	for _, m := range d.sample {
		chosen[m.name] = true
	}
	for _, m := range d.sample {
		if m.mate == "" || chosen[m.mate] {
			continue
		}
		if found, err := offer.find(m.mate); err == nil {
			mate := member{found[0], m.population}
			spare := pairOf(m, mate)
			if mate.index < m.index {
				spare = pairOf(mate, m)
			}
			spare.spare = true
			d.sample, d.pairs = append(d.sample, mate), append(d.pairs, spare)
		}
	}
	return d
}

// storedPairs are all that a packed file can give, by the names of their haplotypes.
type storedPairs [][2]string

// instead returns the pairs of a design if all are stored, and otherwise those of its sample that are.
func (stored storedPairs) instead(d design) (pairs []pair) {
	members, held := map[string]member{}, map[[2]string]bool{}
	for _, m := range d.sample {
		members[m.name] = m
	}
	for _, names := range stored {
		held[names], held[[2]string{names[1], names[0]}] = true, true
		a, hasFirst := members[names[0]]
		b, hasSecond := members[names[1]]
		if a.population > b.population {
			a, b = b, a
		}
		if hasFirst && hasSecond {
			pairs = append(pairs, pairOf(a, b))
		}
	}
	lacks := func(p pair) bool { return !held[[2]string{p.haplotypes[0].name, p.haplotypes[1].name}] }
	if pairs == nil || !slices.ContainsFunc(d.pairs, lacks) {
		return d.pairs
	}
	slices.SortStableFunc(pairs, func(p, q pair) int {
		return cmp.Or(p.populations[0]-q.populations[0], p.populations[1]-q.populations[1])
	})
	return pairs
}
