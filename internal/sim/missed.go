package sim

import "slices"

// missHets calls some heterozygotes homozygous, for one of their alleles. Among so many first haplotypes,
// 2i and 2i+1 of a population are a diploid. It reports whether any haplotypes still differ.
func (s *Simulator) missHets(v *Variant, haplotypes int) (segregates bool) {
	for first := 0; first+1 < haplotypes; first++ {
		if s.populations[first] != s.populations[first+1] {
			continue // the odd one of its population
		}
		if v.change(first) != v.change(first+1) && s.artefacts.rng.uniform() < s.genome.MissedHets {
			kept := s.artefacts.rng.below(2)
			v.setChange(first+1-kept, v.change(first+kept))
		}
		first++
	}
	for haplotype := range s.populations {
		if v.change(haplotype) != v.change(0) {
			return true
		}
	}
	return false
}

// missDifferences drops the missed ones from the positions at which a diploid is heterozygous.
func (s *Simulator) missDifferences(positions []int64) []int64 {
	return slices.DeleteFunc(positions, func(int64) bool { return s.artefacts.rng.uniform() < s.genome.MissedHets })
}
